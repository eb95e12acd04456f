"""Fantasy leagues: a draft, weekly line-ups, and real statistics scored by a data file."""

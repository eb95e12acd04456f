"""One game's stored record, and what can be read from it or changed in it without opening a new phase."""

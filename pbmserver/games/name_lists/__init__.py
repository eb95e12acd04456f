"""What the contests and the league share: reading lists of names, checking options, and award ballots."""

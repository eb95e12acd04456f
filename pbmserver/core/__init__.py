"""What every game shares: letters, seats, deadlines, press and votes. Knows no game by name."""

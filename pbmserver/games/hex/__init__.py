"""Hex wargames: two sides move and fight in turn, on a board that the server holds."""

"""Creating a game, filling its seats and changing its settings."""

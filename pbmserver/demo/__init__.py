"""Real games on loopback, with a fast clock and bots who answer their mail."""

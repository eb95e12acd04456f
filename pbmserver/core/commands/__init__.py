"""The mail commands of a game, one module for each family."""

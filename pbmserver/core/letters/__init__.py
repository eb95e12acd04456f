"""The way of one letter: where it goes, whether it is obeyed or held, and its receipt."""

"""Finds the commands in a letter."""

"""Receiving mail, and finding the writer's own words in it."""

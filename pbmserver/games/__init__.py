"""One package a ruleset."""

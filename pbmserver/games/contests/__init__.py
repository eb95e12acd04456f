"""Contests, prediction pools and award ballots: one sealed entry a person."""

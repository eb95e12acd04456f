"""Sealed orders, dice, tables and cards for a game whose board the players keep."""

"""Diplomacy, by Allan B. Calhamer."""

"""The SQLite file: its connection, its migrations and all SQL."""

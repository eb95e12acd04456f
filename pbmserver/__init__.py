"""A play-by-mail game server."""

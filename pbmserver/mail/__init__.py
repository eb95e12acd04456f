"""Mail in and mail out. Knows nothing of games."""

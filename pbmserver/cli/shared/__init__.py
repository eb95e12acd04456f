"""What several commands use, besides the options and error handling in `cli.options`."""

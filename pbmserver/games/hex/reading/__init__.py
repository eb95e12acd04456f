"""From a letter to orders on file."""

"""What the pictures of every game are made with."""

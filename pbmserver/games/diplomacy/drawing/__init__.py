"""Pictures of the board. `picture` describes one without Pillow, and `painter` draws it."""

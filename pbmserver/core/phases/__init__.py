"""Opening and playing phases, and what happens as their deadlines pass."""

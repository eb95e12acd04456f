"""The Fall of Civilization, by Bob Olsen. docs/civilization.md has the rules and our rulings."""

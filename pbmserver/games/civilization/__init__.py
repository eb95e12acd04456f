"""The Fall of Civilization, by Bob Olsen. docs/player/games/civilization.md has the rules and our rulings."""

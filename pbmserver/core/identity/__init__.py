"""Who wrote a letter: keys, passwords, proof and held letters, for the games and the club alike."""

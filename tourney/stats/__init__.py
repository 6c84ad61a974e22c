"""Pure mathematics: no input, output or randomness of its own."""

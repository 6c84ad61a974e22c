"""Settings in, results out. The public names are listed in `tourney/__init__.pyi`."""

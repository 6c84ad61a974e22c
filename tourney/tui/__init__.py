"""Showing a run in the terminal. Importing this package does not import Textual."""

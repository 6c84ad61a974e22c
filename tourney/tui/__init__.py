"""Showing a run in the terminal, and asking a person. Importing this package does not import Textual.

Each layer imports only those after it: `app`, `screens`, `panels`, `scenes`, `widgets`, and then the modules
that draw nothing (`sources`, `racing`, `rating`, `recent`, `frame`). Only `tourney.cli` imports from here.
"""

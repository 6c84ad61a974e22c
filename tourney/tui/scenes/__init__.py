"""The pictures that the stage can show, each suited to one shape of algorithm."""

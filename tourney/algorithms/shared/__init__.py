"""Pieces that several families of algorithms use. None of them is an algorithm."""

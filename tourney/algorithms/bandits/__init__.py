"""Dueling-bandit algorithms from other papers."""

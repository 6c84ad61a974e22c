"""Grids of simulated runs, and their reports."""

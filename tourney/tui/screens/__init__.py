"""Whole screens and dialogs: they bind keys, start and steer runs, and give frames to panels.

Keep this file free of imports, so that the home screen is painted before NumPy is loaded.
"""

"""Whole screens and dialogs. Only they start and steer runs, open other screens and give frames to panels."""

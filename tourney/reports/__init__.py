"""Putting results into words and pictures: one document model, written as text or Markdown.

Every sentence about a run is made here, from its record. Nothing here changes a run or a journal.
"""

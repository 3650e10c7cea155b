"""Explains a lost mark: the failing input, the cause and the line.

One part also bears on marks: `diagnosis/known.py` finds the mistakes that an author calls minor.
"""

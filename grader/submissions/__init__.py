"""Finds the students in a download, and the answer in each submission."""

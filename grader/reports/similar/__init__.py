"""Finds likely copies in a class, for a person to judge. Nothing here changes a mark."""

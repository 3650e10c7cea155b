"""Explains a lost mark: the failing input, the cause and the line. It never changes a mark."""

"""Runs the public checks for a student: in a terminal, under pytest and in a notebook."""

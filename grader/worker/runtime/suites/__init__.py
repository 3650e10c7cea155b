"""Runs a course's own tests, inside a worker."""

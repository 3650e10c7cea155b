"""Gives feedback back, as the zip that a course site takes in bulk."""

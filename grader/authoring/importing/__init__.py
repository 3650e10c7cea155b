"""Turns nbgrader and Otter source notebooks into assignments."""

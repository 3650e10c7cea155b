"""Turns folders of tests, and nbgrader and Otter source notebooks, into assignments."""

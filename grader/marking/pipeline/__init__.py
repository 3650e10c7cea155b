"""Runs the stages in order, for a class: in parallel, incrementally and resumably."""

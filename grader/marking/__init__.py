"""Marks a class, a submission and an exercise, in the grader's own process."""

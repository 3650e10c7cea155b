"""Reaches the verdict, in the grader's own process, from the data that workers return."""

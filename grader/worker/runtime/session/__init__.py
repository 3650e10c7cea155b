"""Runs a notebook's own tests in one worker, against a student's code in another."""

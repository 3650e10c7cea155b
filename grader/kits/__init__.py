"""Runs a released assignment away from the instructor: for a student, or on a hosted platform."""

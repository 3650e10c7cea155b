"""Grades one submission inside a hosted platform, and writes that platform's result file."""

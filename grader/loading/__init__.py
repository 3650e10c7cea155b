"""Turns a student's source into one callable exercise. Runs inside the sandbox."""

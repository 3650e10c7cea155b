"""The files that students hand in: their names, their folders and their limits."""

"""A course as its author writes it."""

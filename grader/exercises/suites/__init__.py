"""A course's own tests: their runs, and what the reference shows about them."""

"""The changes that the search tries. They know Python and numpy, and no exercise."""

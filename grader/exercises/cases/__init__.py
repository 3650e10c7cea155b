"""Draws every case and expected value once for an assignment and seed."""

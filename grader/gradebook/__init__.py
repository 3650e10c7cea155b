"""Rosters, late rules and overrides, applied to results on output."""

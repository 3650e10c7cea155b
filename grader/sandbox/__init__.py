"""Runs student code in confined processes. Arguments go in; only data comes out."""

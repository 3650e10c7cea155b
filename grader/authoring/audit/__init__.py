"""Tests the tests: grades right answers, known mistakes and mutants of the reference."""

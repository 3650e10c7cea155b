"""A term: one roster, calendar and grading scheme for the results folders inside it."""

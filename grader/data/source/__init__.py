"""A student's code as text and as statements. Nothing here runs it."""

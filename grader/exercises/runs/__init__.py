"""Makes the calls of one exercise in a student's worker, and holds what came back."""

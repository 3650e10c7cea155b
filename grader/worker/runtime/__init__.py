"""The worker's side of the trust boundary: it loads a student's program and makes calls."""

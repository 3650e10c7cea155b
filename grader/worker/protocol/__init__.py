"""What the grader and a worker send each other."""

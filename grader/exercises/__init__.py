"""What is asked of students: the author's declarations, their cases, and the checks on them."""

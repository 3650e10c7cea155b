"""Self-contained pages: one for each student, one for the class, and a notebook fragment."""

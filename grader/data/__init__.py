"""What the stages hand to each other: source code, values and results."""

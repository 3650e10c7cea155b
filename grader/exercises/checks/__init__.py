"""The kinds of check. Each is plain data, and knows how to judge an answer by its cases."""

"""What is particular to PyTorch, JAX, pandas and other allowed packages. Each is imported late."""

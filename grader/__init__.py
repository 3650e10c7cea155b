"""lossgrade's engine. Course authors import from `grader.author`."""

__version__ = "0.3.0"

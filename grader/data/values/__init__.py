"""Arguments and results as they cross the trust boundary."""

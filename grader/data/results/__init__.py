"""Results as plain data, and their store."""

"""Both sides of the trust boundary, and the messages that cross it."""

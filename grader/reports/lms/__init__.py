"""Files that learning management systems import."""

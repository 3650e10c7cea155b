"""Names a mistake from behaviour alone, and says nothing where the evidence fits nothing."""

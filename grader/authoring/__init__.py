"""What an instructor does before the class starts: write or import, audit and release."""

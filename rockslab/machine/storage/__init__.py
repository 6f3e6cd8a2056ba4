"""What may be done to drives."""

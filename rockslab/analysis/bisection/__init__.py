"""Finding the commit that changed a number."""

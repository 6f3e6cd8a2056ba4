"""What the user asks for: scenarios and variables, read and checked."""

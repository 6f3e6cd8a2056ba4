"""What a host is and has. Nothing here changes it."""

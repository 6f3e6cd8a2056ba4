"""A host's drives, filesystems and volumes."""

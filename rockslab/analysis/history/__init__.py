"""Following each measurement over stored runs, to find where its level changed."""

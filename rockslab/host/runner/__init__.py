"""The detached process that runs a job's steps, and what starts, watches and ends it."""

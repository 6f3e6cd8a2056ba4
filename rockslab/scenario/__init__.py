"""Scenarios, and the settings with which a user runs them: all input, read and checked."""

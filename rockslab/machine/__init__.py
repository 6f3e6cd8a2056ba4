"""Decisions on a host's storage and settings."""

"""A reproducible benchmarking lab for RocksDB. docs/architecture.md is the map."""

from pathlib import Path

VERSION = "0.1.0"
ROOT = Path(__file__).resolve().parent.parent
"""The folder that holds playbooks/, roles/, scenarios/ and templates/."""

"""A reproducible benchmarking lab for RocksDB. CONTRIBUTING.md is the map."""

from pathlib import Path

VERSION = "0.2.0"
COLLECTION = "rockslab.lab"
PACKAGE = Path(__file__).resolve().parent
CHECKOUT = None if (PACKAGE / "data").is_dir() else PACKAGE.parent
"""None where the package was installed from a wheel, which holds the checkout's other folders in data/."""
ROOT = CHECKOUT or PACKAGE / "data"
"""The folder that holds playbooks/, roles/, scenarios/ and templates/."""

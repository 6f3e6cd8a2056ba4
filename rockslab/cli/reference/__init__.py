"""The files that are written from declarations. `make format` runs this package."""

from pathlib import Path

from rockslab.cli.reference.pages import manual_pages
from rockslab.cli.reference.roles import role_files


def generated_files() -> dict[Path, str]:
    """Each with the text that it should have."""
    return role_files() | manual_pages()

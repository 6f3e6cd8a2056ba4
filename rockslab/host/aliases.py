"""Plain names for files whose own paths a file transfer would misread."""

import os
import tempfile


def make(path: str) -> str:
    """Another path to a file, through a link to its folder that has a plain name."""
    link = os.path.join(tempfile.mkdtemp(prefix="rockslab-"), "link")
    os.symlink(os.path.dirname(os.path.abspath(path)), link)
    return os.path.join(link, os.path.basename(path))


def drop(path: str) -> None:
    os.unlink(os.path.dirname(path))
    os.rmdir(os.path.dirname(os.path.dirname(path)))

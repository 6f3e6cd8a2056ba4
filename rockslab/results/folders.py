"""Finding runs' folders. It imports nothing heavy, so that `rockslab list` and completion are quick."""

import json
import os
import re
from pathlib import Path
from unicodedata import normalize
from zlib import crc32

from rockslab import CHECKOUT
from rockslab.errors import LabError, unknown
from rockslab.text import user_path

FORMAT_VERSION = 1
"""Of a stored run. Added keys need no new version; a key that changes its meaning does."""
_OF_A_LAB = ("ansible.cfg", "bench_inmem.yml")


def slug(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9._-]+", "-", text).strip("-.")[:60]


def label_slug(label: str) -> str:
    """A label as part of a run's name. Hosts use that name in paths, so it is ASCII; a checksum stands for the rest."""
    if label.isascii() and len(label) <= 60:
        return slug(label) or "run"
    return f"{slug(label)[:51] or 'run'}-{crc32(normalize('NFC', label).encode(errors='replace')):08x}"


def lab_folder() -> Path:
    """The lab that the user stands in, else the checkout, else where they stand."""
    here = Path.cwd()
    labs = (path for path in (here, *here.parents) if all(os.path.isfile(path / name) for name in _OF_A_LAB))
    return next(labs, CHECKOUT or here)


def results_root(results_dir: str = "") -> Path:
    return user_path(results_dir).resolve() if results_dir else lab_folder() / "results"


def run_paths(root: Path) -> list[Path]:
    """Oldest first. The shipped example is no run of the user's, and is opened by its name."""
    return [path.parent for path in sorted(root.glob("*/run.json")) if path.parent.name != "example"]


def label_of(run_name: str) -> str:
    """A run's name is its time, a dash and its label."""
    return run_name.partition("-")[2]


def stored_label(run: Path) -> str:
    """As the user typed it. A run without a label has the one in its folder's name."""
    try:
        label = json.loads((run / "run.json").read_bytes())["request"]["settings"]["label"]
        return normalize("NFC", label) or label_of(run.name)
    except (OSError, ValueError, KeyError, TypeError):
        return label_of(run.name)


def run_path(name: str, root: Path) -> Path:
    """By path, by folder name, by label, or `latest`. Of several runs with one label, it is the newest."""
    for path in (user_path(name), root / name):
        if os.path.isfile(path / "run.json"):
            return path.resolve()
    runs = run_paths(root)
    if not runs:
        raise LabError(f"There is no run {name!r}: {root} holds none. Give a run's path, or --results-dir.")
    labels: dict[Path, str] = {}
    for run in reversed(runs):
        if name == "latest" or labels.setdefault(run, stored_label(run)) == normalize("NFC", name.strip()):
            return run
    matches = [run for run in runs if label_of(run.name) == "-".join(name.split())]
    if not matches:
        raise unknown("run", name, {"latest", *labels.values(), *(run.name for run in runs)})
    if len(meant := sorted({labels[run] for run in matches})) > 1:
        raise LabError(f"{name!r} fits runs with several labels: {', '.join(map(repr, meant))}. Give the whole label.")
    return matches[-1]


def refuse_links(folder: Path) -> None:
    """A run from elsewhere must not lead the lab to read or write other files."""
    pending = [str(folder)]
    while pending:
        for entry in os.scandir(pending.pop()):
            if entry.is_dir(follow_symlinks=False):
                pending.append(entry.path)
            elif not entry.is_file(follow_symlinks=False) and not (
                entry.is_file() and Path(entry.path).resolve().is_relative_to(folder.resolve())
            ):
                raise LabError(f"{entry.path} is a link out of the run, or no plain file. Put a copy in its place.")

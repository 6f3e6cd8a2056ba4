"""Finding runs' folders. It imports nothing heavy, so that `rockslab list` and completion are quick."""

import os
import re
from pathlib import Path

from rockslab import CHECKOUT
from rockslab.errors import LabError, unknown
from rockslab.text import user_path

_OF_A_LAB = ("ansible.cfg", "bench_inmem.yml")


def slug(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9._-]+", "-", text).strip("-.")[:60]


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


def run_path(name: str, root: Path) -> Path:
    """By path, by folder name, by label, or `latest`."""
    for path in (user_path(name), root / name):
        if (path / "run.json").is_file():
            return path.resolve()
    runs = run_paths(root)
    if not runs:
        raise LabError(f"There is no run {name!r}: {root} holds none. Give a run's path, or --results-dir.")
    matches = [run for run in runs if name == "latest" or label_of(run.name) == slug(name)]
    if not matches:
        raise unknown("run", name, ["latest", *(run.name for run in runs)])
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

"""A pin: the one RocksDB that a value of `rocksdb` means."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import product
from pathlib import Path
from typing import Literal

from pydantic import Field

from rockslab import redaction
from rockslab.build import git, working_tree
from rockslab.build.releases import PACKAGED_PATCHES, Release, releases, version_of
from rockslab.build.source import default_cache
from rockslab.errors import LabError, nearest
from rockslab.findings import Finding
from rockslab.findings.notes import Note
from rockslab.model import Model
from rockslab.phrases import listed
from rockslab.text import user_path

UPSTREAM = "https://github.com/facebook/rocksdb.git"
_MOST_FILES_NAMED = 50
_USUAL = ("jemalloc", "default")


class Pin(Model):
    label: str
    """What results call it: `7.8.3`, `main@1a2b3c4d5e`, `system`."""
    kind: Literal["source", "system", "binary"] = "source"
    commit: str = ""
    release: str = ""
    """The known release that is this very commit, if there is one."""
    path: str = ""
    repo: str = ""
    """`rocksdb_repo`. It may hold credentials, so it is never stored."""
    by_commit: bool = False
    """The user named a commit, a branch or a repository, and not just a release."""
    allocator: str = ""
    compiler: str = ""
    cxxflags: str = ""
    """Each is empty for the usual build. `compiler` is set only where a run has several."""
    finding: Finding | None = None
    diff: str = Field(default="", exclude=True)
    """A working tree's uncommitted changes. The request keeps them once."""


@cache
def known_release(name: str) -> Release | None:
    """`7.10`, `v7.10.2` or a commit of the table. A series means its last patch release."""
    name, known = name.lower(), (*releases(), *PACKAGED_PATCHES)
    if re.fullmatch(r"v?\d{1,3}\.\d{1,3}(\.\d{1,3})?", name):
        version = version_of(name.removeprefix("v"))
        return next((release for release in known if (*release.version, 0)[: len(version)] == version), None)
    return next((release for release in known if len(name) >= 7 and release.commit.startswith(name)), None)


def resolve(name: str, repo: str = "", published: str = "") -> Pin:
    """Only a name that the release table lacks needs the network."""
    if name.lower() == "system":
        return Pin(label="system", kind="system")
    if name.startswith(("/", "~/", ".")) and user_path(name).is_dir():
        return _of_checkout(user_path(name).resolve())
    if name.startswith(("/", "~/")):
        return Pin(label=name, kind="binary", path=name)
    if name.startswith("."):
        raise LabError(f"rocksdb={name} is no checkout here, and a binary needs its absolute path on the host.")
    if name.lower() == "published":
        if not published:
            raise LabError("rocksdb=published: the scenario's source names no RocksDB. Give a release, such as 7.8.3.")
        name = published
    if release := known_release(name):
        by_commit = bool(repo) or "." not in name
        return Pin(label=release.name, commit=release.commit, release=release.name, repo=repo, by_commit=by_commit)
    if re.fullmatch(r"[0-9a-fA-F]{40}", name):
        return Pin(label=name[:10].lower(), commit=name.lower(), repo=repo, by_commit=True)
    return _of_branch_or_tag(name, repo)


def _of_branch_or_tag(name: str, repo: str) -> Pin:
    try:
        commit = git.commit_of(repo or UPSTREAM, name, "v" + name)
    except LabError as error:
        guess = nearest(name, ["system", "published", *(release.name for release in releases())], cutoff=0.5)
        raise LabError(
            f"rocksdb={name} is no release that the lab knows, and {redaction.repository(repo or UPSTREAM)} "
            f"did not resolve it ({error})." + (f" Did you mean {guess}?" if guess else "")
        ) from None
    pin = Pin(label=f"{name}@{commit[:10]}", commit=commit, repo=repo, by_commit=True)
    pin = resolve(commit, repo) if known_release(commit) else pin
    if (local := git.local_path(repo)) and commit == git.commit_of(repo, "HEAD") and working_tree.has_changes(local):
        return pin.but(finding=Note.CHANGES_LEFT_OUT(name=name, path=str(local)))
    return pin


def _of_checkout(path: Path) -> Pin:
    taken = working_tree.snapshot(path, default_cache().with_name("checkouts"))
    label = f"{path.name}@{taken.base[:10]}" + (f"+{taken.commit[:6]}" if taken.diff else "")
    files = listed(taken.untracked, _MOST_FILES_NAMED)
    note = Note.UNTRACKED_FILES(path=str(path), files=files) if files else None
    return Pin(label=label, commit=taken.commit, repo=str(taken.repo), by_commit=True, finding=note, diff=taken.diff)


def variations(pin: Pin, allocators: Sequence[str], compilers: Sequence[str], flag_sets: Sequence[str]) -> list[Pin]:
    """One for each combination. A label names only what varies."""
    axes = {"compiler": compilers if len(compilers) > 1 else (), "cxxflags": flag_sets, "allocator": allocators}
    axes = {name: choices for name, choices in axes.items() if choices}
    if axes and pin.kind != "source":
        raise LabError(
            f"rocksdb={pin.label} is built already, so `{next(iter(axes))}` cannot change it. Give a release."
        )
    varied = []
    for choices in product(*axes.values()):
        chosen = dict(zip(axes, choices, strict=True))
        label = " ".join([pin.label, *(value for name, value in chosen.items() if len(axes[name]) > 1)])
        varied.append(
            pin.but(label=label, **{name: "" if value in _USUAL else value for name, value in chosen.items()})
        )
    return varied

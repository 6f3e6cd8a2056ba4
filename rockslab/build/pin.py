"""A pin: the one RocksDB that a value of `rocksdb` means."""

import re
from typing import Literal

from rockslab.build import git
from rockslab.build.releases import Release, releases, version_of
from rockslab.errors import LabError, nearest
from rockslab.model import Model

UPSTREAM = "https://github.com/facebook/rocksdb.git"


class Pin(Model):
    label: str
    """What results call it: `7.8.3`, `main@1a2b3c4d5e`, `system`."""
    kind: Literal["source", "system", "binary"] = "source"
    commit: str = ""
    release: str = ""
    """The row of the release table that has this very commit, if one does."""
    path: str = ""
    repo: str = ""
    """`rocksdb_repo`. It may hold credentials, so it is never stored."""
    by_commit: bool = False
    """The user named a commit, a branch or a repository, and not just a release."""


def known_release(name: str) -> Release | None:
    """`7.10`, `v7.10.2` or a commit of the table. A series means its last patch release."""
    name = name.lower()
    if re.fullmatch(r"v?\d{1,3}\.\d{1,3}(\.\d{1,3})?", name):
        version = version_of(name.removeprefix("v"))
        return next((release for release in releases() if (*release.version, 0)[: len(version)] == version), None)
    return next((release for release in releases() if len(name) >= 7 and release.commit.startswith(name)), None)


def resolve(name: str, repo: str = "", published: str = "") -> Pin:
    """Only a name that the release table lacks needs the network."""
    if name.lower() == "system":
        return Pin(label="system", kind="system")
    if name.startswith(("/", "~/")):
        return Pin(label=name, kind="binary", path=name)
    if name.startswith("."):
        raise LabError(f"rocksdb={name}: a binary needs its absolute path on the host.")
    if name.lower() == "published":
        if not published:
            raise LabError("rocksdb=published: the scenario's source names no RocksDB. Give a release, such as 7.8.3.")
        name = published
    if release := known_release(name):
        by_commit = bool(repo) or "." not in name
        return Pin(label=release.name, commit=release.commit, release=release.name, repo=repo, by_commit=by_commit)
    if re.fullmatch(r"[0-9a-fA-F]{40}", name):
        return Pin(label=name[:10].lower(), commit=name.lower(), repo=repo, by_commit=True)
    try:
        commit = git.commit_of(repo or UPSTREAM, name, "v" + name)
    except LabError as error:
        guess = nearest(name, ["system", "published", *(release.name for release in releases())], cutoff=0.5)
        raise LabError(
            f"rocksdb={name} is no release that the lab knows, and {git.without_credentials(repo or UPSTREAM)} "
            f"did not resolve it ({error})." + (f" Did you mean {guess}?" if guess else "")
        ) from None
    if known_release(commit):
        return resolve(commit, repo)
    return Pin(label=f"{name}@{commit[:10]}", commit=commit, repo=repo, by_commit=True)

"""The commits between a good commit and a bad commit, as a single sequence."""

from pathlib import Path
from typing import NamedTuple

from rockslab.build import git
from rockslab.build.pin import known_release
from rockslab.errors import LabError


class History(NamedTuple):
    commits: list[str]
    """From the good commit to the bad commit."""
    subjects: dict[str, str]
    base: int
    """The index of the merge base. Before that index, the sequence runs backward along the good commit's branch."""


def _commit(repo: Path, name: str) -> str:
    release = known_release(name)
    try:
        return git.commit_of(str(repo), name, f"v{name}", *([release.commit] if release else []))
    except LabError:
        raise LabError(f"{repo} has no commit, tag or branch {name!r}. Fetch it, or check --repo.") from None


def between(repo: Path, good_name: str, bad_name: str) -> History:
    """Each release has its own branch, so the bad commit does not have to descend from the good commit."""
    good, bad = _commit(repo, good_name), _commit(repo, bad_name)
    if good == bad:
        raise LabError(f"{good_name} and {bad_name} are the same commit. Give two different commits.")
    try:
        base = git.run("-C", str(repo), "merge-base", good, bad)
    except LabError:
        raise LabError(f"{good_name} and {bad_name} share no history. If the clone is shallow, deepen it.") from None
    back, forth = _down_to(repo, good, base), _down_to(repo, bad, base)
    subjects = back | {base: git.run("-C", str(repo), "log", "-1", "--format=%s", base)} | dict(reversed(forth.items()))
    return History(list(subjects), subjects, len(back))


def _down_to(repo: Path, tip: str, base: str) -> dict[str, str]:
    """Commits and their subjects. A merged branch counts as its merge commit, unless no other path reaches `base`."""
    listing = git.run("-C", str(repo), "log", "--ancestry-path", "--format=%H %P%x00%s", f"{base}..{tip}")
    rows = [line.partition("\0") for line in listing.split("\n") if line]
    known = {ids.split()[0]: (ids.split()[1:], subject) for ids, _, subject in rows}
    line = {}
    while tip != base:
        parents, line[tip] = known[tip]
        tip = next(parent for parent in parents if parent == base or parent in known)
    return line

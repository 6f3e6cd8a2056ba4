"""Compiled objects that outlive their build, so that a neighbouring commit compiles only what it changed.

An object is taken only when every file that the compiler read for it has the same hash. Time stamps play no part.
"""

import glob
import os
import shutil
from typing import Dict, Iterator, List

from rockslab.host import Json
from rockslab.host.files import read, read_json, sha256, write_json

_INDEX = "index.json"


def _files(tree: str) -> Iterator[str]:
    for parent, _, names in os.walk(tree):
        for path in (os.path.join(parent, name) for name in names):
            if os.path.isfile(path):
                yield os.path.relpath(path, tree)


def _sources(tree: str, name: str) -> List[str]:
    """As the compiler's -MMD listed them."""
    rule = read(os.path.join(tree, name[:-1] + "d")).replace("\\\n", " ")
    return [os.path.normpath(word) for word in rule.partition(":")[2].split() if not word.endswith(".gch")]


def keep(tree: str, entry: str, lineage: str, common: List[str]) -> None:
    """Move a finished tree's objects into its cache entry. Every one of them also depends on the files in `common`."""
    store = os.path.join(entry, "objects")
    shutil.rmtree(store, ignore_errors=True)
    os.mkdir(store)
    objects: Json = {}
    for name in list(_files(tree)):
        sources = _sources(tree, name) if name.endswith(".o") else []
        if sources:
            objects[name] = {"sha256": sha256(os.path.join(tree, name)), "sources": sources + common}
            os.rename(os.path.join(tree, name), os.path.join(store, objects[name]["sha256"]))
    paths = {source: os.path.join(tree, source) for item in objects.values() for source in item["sources"]}
    hashes = {source: sha256(path) for source, path in paths.items() if os.path.isfile(path)}
    write_json(os.path.join(store, _INDEX), {"lineage": lineage, "objects": objects, "hashes": hashes})


def take(tree: str, builds_dir: str, lineage: str) -> None:
    """Copy into a fresh tree each object that it would compile to the same bytes."""
    ours: Dict[str, str] = {name: sha256(os.path.join(tree, name)) for name in _files(tree)}
    taken = set()
    for path in glob.glob(os.path.join(glob.escape(builds_dir), "*", "objects", _INDEX)):
        index = read_json(path)
        if not index or index["lineage"] != lineage:
            continue
        unchanged = {source for source, digest in index["hashes"].items() if ours.get(source) == digest}
        for name, item in index["objects"].items():
            stored = os.path.join(os.path.dirname(path), item["sha256"])
            fits = name not in taken and unchanged.issuperset(item["sources"])
            if fits and os.path.isfile(stored) and sha256(stored) == item["sha256"]:
                shutil.copyfile(stored, os.path.join(tree, name))
                with open(os.path.join(tree, name[:-1] + "d"), "w", encoding="utf-8") as rule:
                    rule.write(f"{name}: {' '.join(dict.fromkeys(item['sources']))}\n")
                taken.add(name)

"""The build cache. A recipe is a shell script with three verbs: `identify`, `build` and `describe`."""

import contextlib
import fcntl
import glob
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import time
from typing import Dict, Iterator, List, Optional

from rockslab.host import Json, Refusal
from rockslab.host.builder import objects
from rockslab.host.files import read, read_json, sha256, write_json
from rockslab.host.probe.limits import meminfo, memory_limit_bytes
from rockslab.host.runner import jobs

_BYTES_PER_COMPILER = 3 << 29
# Settings that would change a build without being part of its key.
_STRAY = (
    "CC",
    "CXX",
    "CFLAGS",
    "CXXFLAGS",
    "CPPFLAGS",
    "LDFLAGS",
    "MAKEFLAGS",
    "MFLAGS",
    "MAKELEVEL",
    "OPT",
    "LIB_MODE",
    "COLUMNS",
)
_STRAY_PREFIXES = ("COMPILE_WITH_", "DEBUG_LEVEL", "EXTRA_", "OPTIMIZE_", "PORTABLE", "ROCKSDB_", "USE_", "DISABLE_")


def is_stray(name: str) -> bool:
    return name in _STRAY or name.startswith(_STRAY_PREFIXES)


def _environment(recipe: Json, **more: str) -> Dict[str, str]:
    kept = {key: value for key, value in os.environ.items() if not is_stray(key)}
    return dict(kept, LC_ALL="C", COMMIT=recipe["commit"], **recipe["env"], **more)


def _ask(recipe: Json, verb: str, cwd: str, **env: str) -> str:
    done = subprocess.run(
        ["sh", "-c", recipe["script"], recipe["name"], verb],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        cwd=cwd,
        env=_environment(recipe, **env),
    )
    if done.returncode:
        raise Refusal(f"{recipe['title']}: {done.stderr.decode(errors='replace').strip()[-1500:]}")
    return done.stdout.decode(errors="replace")


def _hashes(prefix: str) -> Dict[str, str]:
    paths = [path for part in ("bin", "lib") for path in glob.glob(os.path.join(glob.escape(prefix), part, "*"))]
    return {os.path.relpath(path, prefix): sha256(path) for path in sorted(paths) if os.path.isfile(path)}


def intact_record(entry: str) -> Optional[Json]:
    record = read_json(os.path.join(entry, "record.json"))
    if isinstance(record, dict) and record.get("hashes") == _hashes(os.path.join(entry, "prefix")):
        return record
    return None


@contextlib.contextmanager
def alone_with(entry: str) -> Iterator[None]:
    """Hosts may share a cache."""
    os.makedirs(entry, exist_ok=True)
    with open(os.path.join(entry, "lock"), "w", encoding="utf-8") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _without_comments(name: str, text: str) -> str:
    return re.sub(r"(?m)^[ \t]*(#.*)?\n", "", text) if name.endswith((".sh", ".mk")) else text


def _inputs(recipe: Json) -> Dict[str, str]:
    """Everything but the source that affects what a recipe makes on this host, under names that a user understands."""
    files = dict(recipe["files"], **{recipe["name"] + ".sh": recipe["script"]})
    inputs = {f"the lab's {name}": _digest(_without_comments(name, text)) for name, text in files.items()}
    # `identify` says which compiler CXX is, and two names for one compiler make one build.
    inputs.update((name, value) for name, value in recipe["env"].items() if name != "CXX")
    for line in _ask(recipe, "identify", "/").splitlines():
        name, value = line.split(": ", 1) if ": " in line else ("the host's tools", line)
        inputs[name] = (inputs.get(name, "") + " " + value).strip()
    return inputs


def _key(inputs: Dict[str, str], commit: str) -> str:
    return _digest(json.dumps([inputs, commit], sort_keys=True))


def _differences(then: Dict[str, str], now: Dict[str, str]) -> List[str]:
    differences = []
    for name in sorted(name for name in set(then) | set(now) if then.get(name) != now.get(name)):
        if name not in then or name not in now:
            differences.append(f"{name} is {'new' if name in now else 'gone'}")
        elif re.fullmatch(r"[0-9a-f]{16}", now[name]):
            differences.append(f"{name} changed")
        else:
            differences.append(f"{name} was {then[name]} and is {now[name]}")
    return differences


def _why_not_cached(recipe: Json, entry: str, inputs: Dict[str, str]) -> List[str]:
    """How the most similar cached build of the same source differs from the one that is needed."""
    if os.path.exists(os.path.join(entry, "record.json")):
        return ["its files were changed or damaged"]
    candidates = []
    for path in glob.glob(os.path.join(glob.escape(os.path.dirname(entry)), recipe["name"] + "-*", "record.json")):
        record = read_json(path) or {}
        if record.get("source") == (recipe["commit"] or recipe["title"]):
            candidates.append(_differences(record["inputs"], inputs))
    return min(candidates, key=len, default=[])


def look_up(recipe: Json, cache_dir: str) -> Json:
    """The cache entry for a recipe on this host, with its record if it is built and undamaged."""
    inputs = _inputs(recipe)
    entry = os.path.join(cache_dir, "builds", f"{recipe['name']}-{_key(inputs, recipe['commit'])}")
    record = intact_record(entry)
    return {
        "entry": entry,
        "record": record and {name: value for name, value in record.items() if name not in ("source", "inputs")},
        "unpacked": os.path.isdir(os.path.join(entry, "work")),
        "changes": [] if record else _why_not_cached(recipe, entry, inputs),
    }


def compiler_macros(compiler: str) -> Optional[Dict[str, str]]:
    """The macros in which a C++ compiler states its version, or None if there is no such compiler."""
    if not shutil.which(compiler):
        return None
    command = [compiler, "-dM", "-E", "-x", "c++", os.devnull]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    return dict(re.findall(r"#define (__(?:GNUC|clang)_\w*) (\d+)", done.stdout.decode(errors="replace"))) or None


def inbox(entry: str) -> str:
    """Where the control node puts the source."""
    os.makedirs(entry, exist_ok=True)
    return os.path.join(entry, "source.tar.gz")


def _unpack(entry: str, source_sha256: Optional[str]) -> None:
    part, archive = os.path.join(entry, "work.part"), inbox(entry)
    shutil.rmtree(part, ignore_errors=True)
    os.mkdir(part)
    if source_sha256:
        if sha256(archive) != source_sha256:
            raise Refusal("The source was damaged on its way to the host. Run again.")
        if subprocess.call(["tar", "-xzf", archive, "-C", part, "--strip-components=1", "--no-same-owner", "-m"]):
            raise Refusal(f"The source could not be unpacked in {entry}. Make room there and run again.")
        os.unlink(archive)
    os.rename(part, os.path.join(entry, "work"))


def _compile(recipe: Json, tree: str, prefix: str) -> None:
    memory = min(meminfo()["MemAvailable"], memory_limit_bytes())
    compilers = max(1, min(len(os.sched_getaffinity(0)), memory // _BYTES_PER_COMPILER))
    env = _environment(recipe, PREFIX=prefix, JOBS=str(compilers))
    process = subprocess.Popen(["sh", "-c", recipe["script"], recipe["name"], "build"], cwd=tree, env=env)
    reported = 0
    while True:
        try:
            if process.wait(2):
                raise Refusal(f"The build stopped with status {process.returncode}. Its tree is {tree}.")
            return
        except subprocess.TimeoutExpired:
            # A recipe that writes this file gets a percentage.
            expected = read(os.path.join(tree, "expected-objects"))
            if expected.isdigit():
                done = sum(name.endswith(".o") for _, _, names in os.walk(tree) for name in names)
                if done != reported:
                    print(f"\nobjects {done}/{expected}", flush=True)
                reported = done


def _write_files(recipe: Json, tree: str) -> None:
    """A file that has not changed keeps its time stamp, so an interrupted build goes on from where it stopped."""
    for name, text in recipe["files"].items():
        path = os.path.join(tree, name)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        if read(path) != text.strip() or not os.path.exists(path):
            with open(path, "w", encoding="utf-8") as file:
                file.write(text)


def _described(recipe: Json, tree: str, prefix: str) -> Dict[str, str]:
    facts: Dict[str, str] = {}
    for line in _ask(recipe, "describe", tree, PREFIX=prefix).splitlines():
        name, _, value = line.partition(":")
        facts[name] = (facts.get(name, "") + "\n" + value.strip()).strip()
    return facts


def build(order_path: str) -> None:
    """Run as a step. The source tree outlives an interruption, and goes when the record is written."""
    order = read_json(order_path)
    recipe, entry = order["recipe"], order["entry"]
    tree, prefix, started = os.path.join(entry, "work"), os.path.join(entry, "prefix"), time.monotonic()
    with alone_with(entry):
        if intact_record(entry):
            return
        fresh, common = not os.path.isdir(tree), recipe.get("objects_depend_on")
        if fresh:
            _unpack(entry, order["source_sha256"])
        _write_files(recipe, tree)
        inputs = _inputs(recipe)
        lineage = _key(inputs, commit="")
        if fresh and common:
            objects.take(tree, os.path.dirname(entry), lineage)
        shutil.rmtree(prefix, ignore_errors=True)
        os.mkdir(prefix)
        _compile(recipe, tree, prefix)
        facts = _described(recipe, tree, prefix)
        record: Json = {"hashes": _hashes(prefix), "facts": facts, "build_seconds": round(time.monotonic() - started)}
        record.update(origin=order["origin"], source=recipe["commit"] or recipe["title"], inputs=inputs)
        write_json(os.path.join(entry, "record.json"), record)
        # A tree that has given its objects away must never be taken for an interrupted one.
        shutil.rmtree(tree + ".done", ignore_errors=True)
        os.rename(tree, tree + ".done")
        if common:
            objects.keep(tree + ".done", entry, lineage, common)
        shutil.rmtree(tree + ".done")


def start(folder: str, job: Json, order: Json, hang_limit_seconds: int) -> None:
    """Build as a job of one step: it outlives the connection, and nothing is timed on the host meanwhile."""
    jobs.discard(folder)
    jobs.prepare(folder, [])
    argv = [
        sys.executable,
        "-I",
        "-S",
        os.path.join(folder, "agent.pyz"),
        "builder.cache.build",
        folder + "/order.json",
    ]
    step = {"id": "build", "argv": argv, "hang_limit_seconds": hang_limit_seconds}
    jobs.start(folder, dict(job, series=[{"steps": [step]}]), {"order.json": order})

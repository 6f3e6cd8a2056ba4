"""Reading a LOG, or all those in a database's directory, and saying what a file is that is no LOG."""

import re
from pathlib import Path

from rockslab.engines.rocksdb import options_file
from rockslab.engines.rocksdb.log_summary.model import LogSummary
from rockslab.engines.rocksdb.log_summary.reader import LogReader
from rockslab.errors import LabError
from rockslab.text import open_text

_BLOCK = 1 << 20
_LONGEST_LINE = 1 << 17
_SAMPLE_CHARACTERS = 1 << 22
_SIGNS_OF_A_LOG = re.compile(
    r"EVENT_LOG_v1 \{|-- DUMPING STATS --|\] St(?:all|opp)ing writes because|Options\.(?:comparator|error_if_exists): "
)
_STAMPED_LINE = r"\d{4}/\d\d/\d\d-\d\d:\d\d:\d\d\.\d{6} "
_OTHER_FILES = {
    rb"\A\s*\Z": "is empty. Copy the LOG again.",
    rb"\A(\x1f\x8b|BZh|\xfd7zXZ|\x28\xb5\x2f\xfd|PK\x03\x04)": "is compressed. Unpack it, or pipe it in and give -.",
    rb"\[(DBOptions|CFOptions)": "is an OPTIONS file, which says nothing of what happened. Give the LOG beside it.",
    rb" micros/op|\{\"record\": ": "is the output of a benchmark. `rockslab parse` reads that.",
    rb"\x00\x00|[\x01-\x08]": (
        "is a binary file, such as a table, a MANIFEST or a write-ahead log. Give the text file named LOG beside it."
    ),
    _STAMPED_LINE.encode(): (
        "is a LOG of LevelDB or of an early RocksDB, or a part of a LOG without any flush or compaction. "
        "Give more of a LOG of RocksDB 5.18 or later."
    ),
}
"""By a pattern for the start of the file: what it is."""


def is_log(path: Path, unless: re.Pattern[str] | None = None) -> bool:
    """By its first megabytes, in which `unless` must not be found."""
    with open_text(path) as file:
        sample = file.read(_SAMPLE_CHARACTERS)
    return bool(_SIGNS_OF_A_LOG.search(sample)) and not (unless and unless.search(sample))


def logs_in(folder: Path) -> list[Path]:
    """Oldest first. With `db_log_dir`, RocksDB puts the database's path before the name."""
    current = [path for path in sorted(folder.glob("*LOG")) if path.name == "LOG" or path.name.endswith("_LOG")]
    if len(current) > 1:
        raise LabError(f"{folder} holds the LOGs of {len(current)} databases. Give one, such as {current[0].name}.")
    rolled = sorted(folder.glob("*LOG.old.*[0-9]"), key=lambda path: (len(path.name), path.name))
    return [path for path in (*rolled, *current) if path.is_file()]


def options_beside(place: Path) -> Path | None:
    """The newest OPTIONS file of a database's directory, or of the directory that holds this LOG."""
    return options_file.newest_in(place if place.is_dir() else place.parent)


def log_of_step(raw_folder: Path) -> LogSummary | None:
    """Of its first instance, if it has several. None if it left no LOG that can be read."""
    path = min(raw_folder.glob("LOG"), default=None) or min(raw_folder.glob("*/LOG"), default=None)
    return read_log(path, "", options_beside(path)) if path and is_log(path) else None


def read_log(place: Path, name: str, options: Path | None) -> LogSummary:
    """`place` is a LOG or a database's directory, and `name` is what the user called it."""
    paths = logs_in(place) if place.is_dir() else [place]
    if not paths:
        raise LabError(f"{name} holds no LOG. Give the database's directory, or its db_log_dir if it has one.")
    if not any(map(is_log, reversed(paths))):
        raise LabError(f"{paths[-1] if place.is_dir() else name} {_what_it_is(paths[-1])}")
    reader = LogReader(_read_options(options))
    for path in paths:
        with open_text(path) as file:
            while block := file.read(_BLOCK) + file.readline(_LONGEST_LINE):
                reader.read(block)
    return reader.summary()


def _read_options(path: Path | None) -> options_file.OptionsFile | None:
    """It only fills gaps, so a LOG is read without one that is damaged."""
    try:
        return options_file.read_file(str(path)) if path else None
    except LabError:
        return None


def _what_it_is(path: Path) -> str:
    with path.open("rb") as file:
        start = file.read(_BLOCK)
    for pattern, words in _OTHER_FILES.items():
        if re.search(pattern, start):
            return words
    return "is text, but no LOG of RocksDB. Give the file named LOG from the database's directory."

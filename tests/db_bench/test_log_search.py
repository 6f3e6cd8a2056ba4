import pytest
from hypothesis import given
from hypothesis import strategies as st

from rockslab.engines.db_bench.checks import logged_error
from rockslab.engines.raw import Command, RawStep


@pytest.fixture(scope="module")
def raw(tmp_path_factory):
    folder = tmp_path_factory.mktemp("step")
    (folder / "outcome.json").write_text('{"status": "finished"}')
    return RawStep(Command(step="step", argv=()), folder)


@given(st.text("ab(\n"))
def test_a_search_finds_the_lines_that_a_look_at_each_would(raw, text):
    (raw.folder / "LOG").write_text(text)
    signs = ("ab", "(a")
    assert list(raw.lines_with("LOG", signs)) == [line for line in raw.lines("LOG") if any(s in line for s in signs)]


@pytest.mark.parametrize(
    "line",
    [
        "[ERROR] Waiting after background flush error: IO error: No space left on device",
        "[WARN] Background error: Corruption: block checksum mismatch",
        "put error: Operation aborted",
        "Get returned an error: Busy",
        "fillseq      : skipped (--use_existing_db is true)",
    ],
)
def test_an_error_is_found_where_it_straddles_two_blocks(raw, line):
    (raw.folder / "LOG").write_text("." * (2**20 - 5) + f"\n{line}\nthe next line\n")
    assert logged_error(raw).text == f"RocksDB reported an error in LOG: {line}"

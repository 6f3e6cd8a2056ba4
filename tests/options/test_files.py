"""OPTIONS files as RocksDB and people write them."""

import pytest

from rockslab import ROOT
from rockslab.engines.rocksdb.options_file import read_file, read_given
from rockslab.errors import LabError
from rockslab.plan.request import make_request
from rockslab.plan.variables import settings_from
from tests.planning import planned

BY_ROCKSDB = next(ROOT.glob("results/example/*/raw/*read/OPTIONS")).read_text()
TYPED = """\
[DBOptions]
max_open_files=321
[CFOptions "default"]
write_buffer_size=67108864
max_bytes_for_level_multiplier=10.500000
[TableOptions/BlockBasedTable "default"]
whole_key_filtering=true
"""


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ("\n", "\r\n"),
        ("\n", "  # a remark\n\n"),
        ("=", " = "),
        ('"default"', "“default”"),
        ("67108864", "64MB"),
        ("67108864", "0.0625G"),
        ("67108864", "67,108,864"),
        ("321", "321;"),
        ("321", '"321"'),
        ("max_open_files", "Max_Open_Files"),
        ("10.500000", "10,500000"),
        ("true", "True"),
        ("[DBOptions]\n", ""),
        ("[DBOptions]", "[dboptions]"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_reads_the_same_however_it_was_typed_and_saved(tmp_path, clean, typed, encoding):
    (tmp_path / "mine.ini").write_bytes(TYPED.replace(clean, typed).rstrip().encode(encoding))
    assert read_file(str(tmp_path / "mine.ini")) == read_given(TYPED, "clean")


@pytest.mark.parametrize("last", ["rocksdb_version=7", "max_open_files=-", "  write_buffer_size=4"])
def test_a_file_that_was_cut_off_is_refused(last):
    text = BY_ROCKSDB.replace("=PlainTable", "=BlockBasedTable")
    with pytest.raises(LabError, match="cut off"):
        read_given(text[: text.index(last) + len(last)], "OPTIONS")


def test_a_stray_line_is_refused_with_its_number():
    with pytest.raises(LabError, match="line 2: 'max_open_files 321' is neither"):
        read_given(TYPED.replace("=321", " 321"), "mine.ini")


def test_a_file_names_the_release_unless_the_variable_does(tmp_path):
    (tmp_path / "mine.ini").write_text(f"[Version]\nrocksdb_version=9.10.0\n{TYPED}")
    for given, release in (({}, "9.10.0"), ({"rocksdb": "7.8.3"}, "7.8.3")):
        settings = settings_from(
            {"scenarios": "ycsb-a,standard-fillseq", "options_file": tmp_path / "mine.ini"} | given
        )
        pins = make_request(settings).pins
        assert [pins[scenario][0].release for scenario in ("ycsb-a", "standard-fillseq")] == [release] * 2


@pytest.mark.parametrize("scenario", ["standard-readrandom", "ycsb-c"])
def test_the_lab_asks_for_the_column_family_of_a_file_that_has_several(tmp_path, scenario):
    (tmp_path / "mine.ini").write_text(f'{TYPED}[CFOptions "users"]\nwrite_buffer_size=5M\n')
    given = {"options_file": str(tmp_path / "mine.ini"), "baseline": False}
    with pytest.raises(LabError, match=r"default, users\. Choose the one to measure with `column_family`"):
        planned(scenario, **given)
    with pytest.raises(LabError, match="Did you mean 'users'"):
        planned(scenario, column_family="user", **given)
    (series,) = planned(scenario, column_family="users", **given)
    for command in series.steps.values():
        assert {"write_buffer_size=5242880", "max_open_files=321"} <= set(command.files["OPTIONS.given"].split())

"""The OPTIONS file that the tuner writes is the user's own, and RocksDB loads it."""

import pytest

from rockslab.engines.rocksdb import in_force
from rockslab.engines.rocksdb.option_values import CACHE_CAPACITY, FILTER
from rockslab.engines.rocksdb.options_edit import edited
from tests.paced.driver import Driver

CHANGES = {
    "max_background_jobs": "6",
    "write_buffer_size": "8388608",
    "compaction_options_universal.max_size_amplification_percent": "50",
    FILTER: "bloomfilter:12:false",
    CACHE_CAPACITY: "5242880",
}
TYPED = {
    "no headings": "; ours\nWrite_Buffer_Size = 64MB  # big\nmax_open_files=1,000;\ntarget_file_size_base=2.5M\n",
    "sections out of order": '[tableoptions/BlockBasedTable "default"]\nblock_size=8K\n[CFOptions "default"]\n'
    "target_file_size_base=2560K\n[DBOptions]\nmax_open_files=1000\nuse_fsync=no\n",
}


def loaded(paced_binary, folder, text):
    """The options that RocksDB runs with when it is given this file as it is."""
    (folder / "tuned.ini").write_text(text)
    ran = Driver(paced_binary, folder / "db").run(options_file=folder / "tuned.ini")
    assert ran.status == 0, ran.stderr
    max((folder / "db").glob("OPTIONS-*")).rename(folder / "db/OPTIONS")
    return in_force.recorded(folder / "db")


def test_in_a_file_of_rocksdbs_only_the_changed_lines_of_one_family_differ(stalled, paced_binary, tmp_path):
    text = max(stalled.glob("OPTIONS-*")).read_text()
    assert edited(text, "default", {}, "0.0") == text
    tuned = edited(text, "default", CHANGES, "0.0")
    assert len(set(tuned.splitlines()) - set(text.splitlines())) == len(CHANGES)
    assert len(tuned.splitlines()) == len(text.splitlines()) + 1  # No such file has a line for the cache.
    other_family = '[CFOptions "column_family_name_000001"]'
    assert tuned.partition(other_family)[2] == text.partition(other_family)[2] != ""
    assert CHANGES.items() <= loaded(paced_binary, tmp_path, tuned).items()


@pytest.mark.parametrize("kind", TYPED)
def test_a_typed_file_is_mended_so_that_rocksdb_reads_it_as_the_lab_did(kind, paced_binary, tmp_path):
    tuned = edited(TYPED[kind], "default", CHANGES, "7.8.3")
    meant = CHANGES | {"max_open_files": "1000", "target_file_size_base": "2621440"}
    assert meant.items() <= loaded(paced_binary, tmp_path, tuned).items()
    assert ("# big" in tuned) == ("# big" in TYPED[kind])

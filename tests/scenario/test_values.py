import pytest
from hypothesis import given
from hypothesis import strategies as st

from rockslab import values
from rockslab.errors import LabError
from rockslab.request.flags import read_flags
from rockslab.request.settings import Settings


@pytest.mark.parametrize(
    ("read", "text", "expected"),
    [
        (values.count, "500M", 500_000_000),
        (values.count, "1e9", 10**9),
        (values.count, 5.0e8, 500_000_000),
        (values.count, "1,000,000", 10**6),
        (values.count, " 1.5 k ", 1500),
        (values.count, "0123456", 123456),
        (values.size_bytes, "128M", 128 * 2**20),
        (values.size_bytes, "2 GB", 2 * 10**9),
        (values.seconds, "2h", 7200),
        (values.seconds, "1h 30m", 5400),
        (values.seconds, "90", 90),
        (values.truth, "false", False),
        (values.truth, "No", False),
        (values.truth, True, True),
    ],
)
def test_values_work_as_people_type_them(read, text, expected):
    assert read(text) == expected


@pytest.mark.parametrize("text", ["1,5", "1.5", "-3", "many", "", "5 apples", "1e99", "nan"])
def test_a_count_is_never_guessed(text):
    with pytest.raises(LabError, match="not a whole number"):
        values.count(text)


@given(
    st.text(max_size=30), st.sampled_from([values.count, values.size_bytes, values.seconds, values.truth, read_flags])
)
def test_any_text_gives_a_value_or_a_message(text, read):
    try:
        assert read(text) is not None
    except LabError as error:
        assert str(error).endswith(".")  # noqa: PT017


@pytest.mark.parametrize(
    "given",
    [
        "--sync=0 --benchmarks=a,b --open_files=-1 --histogram",
        "sync=0,benchmarks=a,b,open_files=-1,histogram=1",
        "--sync=1 -sync 0 --benchmarks a,b --open_files -1 \\\n --histogram",
        ["--sync=0", "--benchmarks=a,b", "open-files=-1", "--histogram"],
        {"sync": False, "benchmarks": ["a", "b"], "--open_files": -1, "histogram": 1.0},
    ],
)
def test_flags_read_the_same_in_every_form(given):
    assert read_flags(given) == {"sync": "0", "benchmarks": "a,b", "open_files": "-1", "histogram": "1"}


def test_a_release_that_yaml_may_have_shortened_is_refused():
    with pytest.raises(LabError, match=r'quotes: "7\.10"'):
        Settings.read({"rocksdb": 7.10}, "Variables")
    assert Settings.read({"rocksdb": 7.8}, "Variables").rocksdb == ("7.8",)

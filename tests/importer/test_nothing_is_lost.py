"""The importer's one rule, on real commands that are wrapped, quoted and put in prose, and against a real bash."""

import re
import subprocess
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rockslab import ROOT
from rockslab.errors import LabError
from rockslab.importer.audit import audit
from rockslab.importer.gflags import read_arguments
from rockslab.importer.notes import Notes

PROSE = ("I ran {} on two hosts.", "We don't know why `{}` is slow", "Here's mine:\n\n    {}\n\nIt took an hour.", "{}")


def passed_by_bash(script):
    """The flags of each call."""
    text = 'db_bench() { echo "$@"; }\n' + script.replace("./db_bench", "db_bench")
    printed = subprocess.run(["bash", "-c", text], capture_output=True, text=True, check=True).stdout
    calls = [read_arguments(line.split(), str, []) for line in printed.splitlines()]
    return [{name: value for name, value in flags.items() if name not in ("db", "wal_dir")} for flags in calls]


REAL = [passed_by_bash(path.read_text())[0] for path in sorted(ROOT.glob("tests/*/published/*.txt"))]


def all_flags(scenario):
    return [step.flags for step in scenario.steps_of(scenario.engine).values()]


@st.composite
def written(draw):
    """Some flags of a published command, and one way to write them."""
    whole = draw(st.sampled_from(REAL))
    names = draw(st.lists(st.sampled_from(sorted(whole)), max_size=8, unique=True))
    flags = {name: whole[name] for name in names if name != "duration"} | {"benchmarks": whole["benchmarks"]}
    forms = st.sampled_from(["--{}={}", "-{}={}", '--{}="{}"', "--{}='{}'"])
    return flags, " ".join(
        ["./db_bench", *(draw(forms).format(*pair) for pair in draw(st.permutations([*flags.items()])))]
    )


@given(written(), st.sampled_from(PROSE))
def test_a_command_in_prose_keeps_every_flag(imported, command, prose):
    flags, text = command
    assert all_flags(imported(prose.format(text))) == [flags]


@given(written(), st.integers(30, 120), st.sampled_from(["\n", " \\\n  ", "\n  "]))
def test_a_command_that_is_wrapped_between_words_keeps_every_flag(imported, command, width, joint):
    flags, text = command
    lines = textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)
    assert all_flags(imported(joint.join(lines))) == [flags]


@given(written(), st.integers(20, 120))
def test_a_command_that_a_terminal_wrapped_is_whole_or_the_import_says_so(imported, command, width):
    flags, text = command
    try:
        scenario = imported("\n".join(text[at : at + width] for at in range(0, len(text), width)))
    except LabError as error:
        said = str(error)
    else:
        if all_flags(scenario) == [flags]:
            return
        said = " ".join(note for note in scenario.notes if "which is read as" not in note)
    assert re.search(r"Lines? \d|no db_bench command", said)


@pytest.mark.parametrize(
    "script",
    [
        "n=1; load() { ./db_bench --benchmarks=fillseq --num=$n; }\nn=2\nload\nn=3; load",
        "load() {\n local n=$1\n ./db_bench --benchmarks=fillseq --num=$n\n}\nn=9\nload 5\n"
        "./db_bench --benchmarks=fillseq --num=$n",
        "V=100\nV=4000 ./db_bench --benchmarks=fillseq --value_size=$V\n./db_bench --benchmarks=fillrandom --num=$V",
        "n=1\n(n=2; ./db_bench --benchmarks=fillseq --num=$n)\n./db_bench --benchmarks=fillrandom --num=$n",
        'for b in fillseq fillrandom; do\n./db_bench --benchmarks="$b" --num=$((2**10))\ndone',
    ],
)
def test_a_script_gives_the_flags_that_bash_passes(imported, script):
    assert all_flags(imported(script)) == passed_by_bash(script)


def test_a_loop_of_unknown_length_is_named(imported):
    loop = "n=1\nwhile [ $n -lt 9 ]; do\n./db_bench --benchmarks=fillseq {}\nn=$((n * 2))\ndone"
    assert "Line 3: The importer cannot tell how often this loop runs" in imported(loop.format("")).notes[0]
    with pytest.raises(LabError, match=r"line 3: \$n, which changes in a loop, in --threads"):
        imported(loop.format("--threads=$n"))


@pytest.mark.parametrize(
    ("unseen", "note"),
    [
        ("--value_size=7", "Line 3: --value_size=7 is not in the scenario"),
        ("--num=2000", "Line 3: --num=2000 is not in the scenario"),
        ("fillseq : 5.0 micros/op 200 ops/sec;", "Line 3: This result is not in the scenario"),
        ("fillseq : 10.0 micros/op 100 ops/sec;", "Line 3: This result is not in the scenario"),
    ],
)
def test_the_audit_names_what_a_faulty_parser_would_drop(imported, unseen, note):
    lines = ["db_bench --benchmarks=fillseq --num=1000", "fillseq : 10.0 micros/op 100 ops/sec;"]
    scenario, notes = imported("\n".join(lines)), Notes()
    assert not scenario.notes
    audit([*lines, unseen], scenario, notes)
    assert [text[: len(note)] for text in notes.texts()] == [note]


OTHER_COMMANDS = (
    *("du -sh /srv/kv", "rm -rf db", "sync", "sleep 60", "echo 3 > /proc/sys/vm/drop_caches", "./warm.sh", "ls"),
    *("sed -i 's/a/b; c/' run.flags", "xfs_fsr /srv", "mytool --verbose", "sysctl vm.drop_caches=3", "$CLEAN -f"),
)
ENDINGS = ("--db=/srv/kv", "--compression_type=lz4", "--num=500", "--sync", "--db=/srv/kv \\")


@given(
    st.sampled_from(OTHER_COMMANDS), st.sampled_from(ENDINGS), st.sampled_from(["\n", "\n$ ", "\nsudo ", "; ", " && "])
)
def test_another_command_is_named_and_never_joined(imported, other, ending, joint):
    command = "./db_bench --benchmarks=fillseq " + (ending if "\n" in joint else ending.removesuffix(" \\"))
    scenario = imported(command + joint + other)
    assert all_flags(scenario) == all_flags(imported(command.removesuffix("\\")))
    line = 2 if "\n" in joint else 1
    assert [note for note in scenario.notes if note.startswith(f"Line {line}: `{other}` is not in the scenario")]


def test_prose_output_and_what_the_importer_follows_are_not_called_commands(imported):
    lines = [
        "make sure that the drive is empty first.",
        "export N=1000; size=400",
        "run() { ./db_bench --benchmarks=$1 --num=$N --value_size=$size 2>&1 | tee -a log; }",
        "$ run fillseq",
        "DB path: [/srv/kv]",
        "rocksdb.block.cache.miss COUNT : 0",
        "# rm -rf /srv/kv",
        "for n in 1; do",
        "done",
    ]
    assert not imported("\n".join(lines)).notes

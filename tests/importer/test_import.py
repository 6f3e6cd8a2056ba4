import json
import shlex
import subprocess

import pytest
import yaml
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from rockslab import ROOT, cli
from rockslab.errors import LabError
from rockslab.importer.words import calculate
from rockslab.request.catalog import load
from tests.planning import flags_of, planned

PUBLISHED = sorted(ROOT.glob("tests/*/published/*.txt"))
FILL = {"benchmarks": "fillseq", "num": "1000"}


def all_flags(scenario):
    return [step.flags for step in scenario.steps_of(scenario.engine).values()]


@pytest.mark.parametrize("path", PUBLISHED, ids=lambda path: path.stem)
def test_a_published_command_renders_as_the_flags_that_a_shell_would_pass(lab, path):
    shell = subprocess.run(["sh", "-c", path.read_text().replace("./db_bench", "echo")], capture_output=True, text=True)
    scenario = lab.path / "imported.yml"
    scenario.write_text(CliRunner().invoke(cli.lab, ["import", str(path)]).stdout)
    release = [] if "leveldb" in path.stem else ["--rocksdb", "c90d446"]
    rendered = CliRunner().invoke(cli.lab, ["render", str(scenario), "--size", "published", *release])
    ours, theirs = (
        dict(word[2:].split("=") for word in shlex.split(text) if "=" in word)
        for text in (rendered.stdout, shell.stdout)
    )
    assert ours.pop("db").startswith("/mnt/disk/rockslab-")
    assert ours.pop("wal_dir", "/mnt/disk/").startswith("/mnt/disk/")
    ours.pop("seed", None)
    assert ours == {name: value for name, value in theirs.items() if name not in ("db", "wal_dir")}
    assert load(scenario).engine == ("leveldb" if "leveldb" in path.stem else "db_bench")


@pytest.mark.parametrize(
    "text",
    [
        "$ ./db_bench -benchmarks=fillseq -num 1000",
        "[root@db1 rocksdb]# ./db_bench --benchmarks fillseq --num=5 --num=1000",
        "# ./db_bench --benchmarks=fillseq --num=1000",
        "# ./db_bench --benchmarks=fillrandom\n./db_bench --benchmarks=fillseq --num=1000 # the load",
        "me@db1:~/src$ n=1000\nme@db1:~/src$ sudo time -p ./db_bench \\\n> --benchmarks=fillseq \\ \n\n> --num=${n}",
        "./db_bench --benchmarks=“fillseq” —num=1000",
        "> ./db_bench --benchmarks='fillseq'\n> --num=\"1000\" 2>&1 | tee -a out.log",
        "I'm running `./db_bench --benchmarks=fillseq --num=1000`, and it's slow.",
        "Here's mine: ./db_bench --benchmarks=fillseq --num=1000 >log 2>err &",
        "```sh\nexport K=10; ./db_bench --benchmarks=fillseq --num=$(( K * $K * (30 / 3) ))\n```",
        "n=`expr 10 \\* 100`; ./db_bench --benchmarks=fillseq --num=$n --db=$HOME/$(hostname)",
        'common="\n  --benchmarks=fillseq \\\n  --num=${N:-1000}\n"\n./db_bench $common --seed=$( date +%s )',
        'flags=(--benchmarks=fillseq\n  --num=0x3e8)\n"$DB_BENCH" "${flags[@]}"',
        'cmd="./db_bench --benchmarks=fillseq --num=1000 | tee log"\necho $cmd\neval $cmd',
        "ssh db1 'cd src && ./db_bench --benchmarks=fillseq --num=1000'",
        "cat > flags.txt <<EOF\n# comment\n--num=1000\nEOF\n./db_bench --flagfile=flags.txt --benchmarks=fillseq",
        "--benchmarks=fillseq\n--num=1000\n",
        "2026-03-01T10:00:00.1Z \x1b[36m+ ./db_bench\xa0--benchmarks=fillseq --num=1000\x1b[0m\r\n".encode("utf-16"),
    ],
)
def test_a_command_reads_the_same_however_it_was_written(imported, text):
    assert all_flags(imported(text)) == [FILL]


def test_switches_read_as_gflags_reads_them(imported):
    scenario = imported("db_bench --benchmarks=fillseq --nosync --histogram --disable_wal 0 --open_files -1")
    assert all_flags(scenario) == [
        {"benchmarks": "fillseq", "sync": "0", "histogram": "1", "disable_wal": "1", "open_files": "-1"}
    ]
    assert "ignores the word '0'" in scenario.notes[0]


def test_a_flag_file_is_read_from_beside_the_text_and_from_nowhere_else(imported, tmp_path):
    (imported.folder / "own.flags").write_text("--num=1000\r\n")
    (tmp_path / "other.flags").write_text("--num=7")
    assert all_flags(imported("db_bench --num=5 --flagfile /their/own.flags --benchmarks=fillseq")) == [FILL]
    with pytest.raises(LabError, match="is not here"):
        imported(f"db_bench --flagfile={tmp_path}/other.flags")


def test_nothing_is_run_and_each_unknown_is_named(imported, tmp_path):
    text = (
        f"touch {tmp_path}/ran\nif [ -n x ]; then\nvs=1\nfi\n"
        f"./db_bench --benchmarks=fillseq --num=$(touch {tmp_path}/ran) --threads=$T --value_size=$vs $MORE"
    )
    with pytest.raises(LabError) as error:
        imported(text)
    for named in ("line 5: $(touch", "$T, in --threads", "$vs, which is set under a condition", "$MORE"):
        assert named in str(error.value)
    assert not list(tmp_path.iterdir())
    assert all_flags(imported("db_bench --benchmarks=fillseq --num=$N", variables={"N": "1000"})) == [FILL]


def test_a_loop_becomes_a_sweep(imported):
    imported(
        "db_bench --benchmarks=fillseq\nfor t in 1 100; do\n"
        " db_bench --benchmarks=readrandom --use_existing_db --threads=$t\ndone"
    )
    assert [flags_of(one)["readrandom"]["threads"] for one in planned(imported.folder / "pasted.yml", baseline=0)] == [
        "1",
        "100",
    ]


def test_a_read_without_a_load_is_pointed_out(imported):
    read = "db_bench --benchmarks=readrandom"
    assert "no load before it" in imported(f"{read} --use_existing_db=1").notes[0]
    assert "deletes the load first" in imported(f"db_bench --benchmarks=fillseq\n{read}").notes[0]
    assert not imported(f"db_bench --benchmarks=fillseq\n{read} --use_existing_db=1").notes


def test_pasted_output_becomes_the_published_figures(imported):
    output = (ROOT / "tests/db_bench/samples/histograms-and-statistics.txt").read_text()
    scenario = imported(f"numactl -N0 ./db_bench --benchmarks=fillrandom,readrandom,stats --db=/dev/shm/x\n{output}")
    (step,) = scenario.steps.values()
    assert (
        step.published.items()
        >= {"fillrandom.ops_per_sec": 155860, "readrandom.p99_us": 8.13, "readrandom.hit_rate": 0.633}.items()
    )
    assert (scenario.rocksdb, scenario.source.machine.threads, scenario.storage) == (("7.8.3",), 2, {"data": "tmpfs"})
    assert "ran under numactl" in scenario.notes[0]


@pytest.mark.parametrize("order", ["{a}{b}{one}{two}", "{a}{one}{b}{two}"])
def test_results_go_to_their_own_commands(imported, order):
    a, b = (f"db_bench --benchmarks=fillseq --value_size={size}\n" for size in (1, 2))
    one, two = (f"fillseq : 1.0 micros/op {rate} ops/sec;\n" for rate in (100, 200))
    steps = imported(order.format(a=a, b=b, one=one, two=two)).steps.values()
    assert [step.published for step in steps] == [{"ops_per_sec": 100}, {"ops_per_sec": 200}]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("fillseq : 1.0 micros/op 100 ops/sec;", "no db_bench command"),
        ("db_bench --benchmarks=fillseq --num", "cut off"),
        ("db_bench --benchmarks='fillseq", "never closed"),
        ("a=xxxxxxxxxx\n" + "a=$a$a$a$a\n" * 20, "the limit"),
        ("cat > f <<E\n--flagfile=f\nE\ndb_bench --flagfile=f", "circle"),
        ("x=" + "${a:-" * 1000 + "}" * 1000, "nests deeper"),
    ],
)
def test_bad_text_is_refused_with_its_cause(imported, text, message):
    with pytest.raises(LabError, match=message):
        imported(text)


def test_the_command_prints_a_scenario_that_other_yaml_readers_take(lab):
    done = lab.cli("import", "-", "--name", "a: b", input="db_bench --benchmarks=readrandom --merge_operator='{{ x }}'")
    assert yaml.safe_load(done.stdout)["flags"] == {"merge_operator": "{{ x }}"}
    assert "note: readrandom on line 1" in done.stderr


VALUES = st.text("abc XYZ09$`'\"\\;&|#(){}=-", max_size=8).map(str.strip)


@given(st.dictionaries(st.sampled_from(["merge_operator", "memtablerep", "cache_type"]), VALUES), st.data())
def test_any_quoted_value_arrives_as_it_was(imported, flags, data):
    forms = st.sampled_from(["--{}={}", "-{}={}", "--{} {}"])
    words = [data.draw(forms).format(name, shlex.quote(value)) for name, value in flags.items()]
    text = data.draw(st.sampled_from([" ", " \\\n  ", "\t"])).join(["./db_bench --benchmarks=fillseq", *words])
    assert all_flags(imported(text)) == [flags | {"benchmarks": "fillseq"}], json.dumps(text)


PIECES = [
    "db_bench",
    " ",
    "\n",
    "--num",
    "--benchmarks",
    "=",
    "1",
    "a",
    "$",
    "((",
    "))",
    "${",
    "}",
    '"',
    "'",
    "`",
    "\\",
    ";",
]
PIECES += ["for a in ", "done", "eval ", "<", ">", "(", ")", "#", "--flagfile", "if ", "fillseq", ",", "[", "]", "&"]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_text_gives_a_scenario_or_a_message(imported, text):
    try:
        steps = imported(f"db_bench --num=1 {text}").steps
    except LabError as error:
        steps = str(error)
    assert steps


@pytest.mark.parametrize(
    ("text", "value"),
    [("2**30", 2**30), ("-7/2", -3), ("-7%2", -1), ("010+0x10", 24), ("1<<4", 16), ("del*2", 6)]
    + [(text, None) for text in ("1/0", "9**9**9", "1.5", "unset+1", "2**63", "__import__('os')", "1<<-1")],
)
def test_arithmetic_is_the_shells(text, value):
    assert calculate(text, {"del": "1+2"}) == value

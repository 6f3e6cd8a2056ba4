"""results.json grows linearly with the number of steps. The long series repeat the example's real read step."""

import json
import shutil

import pytest

from rockslab import ROOT
from rockslab.analysis.comparison.works import sameness_key
from rockslab.build.recipe import Build
from rockslab.findings.deviations import Because, Deviation
from rockslab.host.files import sha256
from rockslab.report.publish import write_results
from rockslab.results.derive import derive
from rockslab.results.store import RunFolder, write_json
from rockslab.results.work import work_of
from tests.stored.commands import cli, said


def long_run(path, count):
    folder = RunFolder(shutil.copytree(ROOT / "results/example", path))
    host = folder.host("localhost")
    record = host.record()
    (series,) = record.plan.series
    (load_name, load), (read_name, read) = series.steps.items()
    steps, deviations = {load_name: load}, list(series.deviations)
    for step in (f"read{number}" for number in range(100, 100 + count)):
        steps[step] = read.but(step=step, argv=(*read.argv, f"--report_file={step}"))
        deviations.append(Deviation.of("reads", "1", "2", Because.YOU_SET_IT(), step=step))
        shutil.copytree(host.path / "raw" / read_name, host.path / "raw" / step)
    shutil.rmtree(host.path / "raw" / read_name)
    host.save_record(record.but(plan=record.plan.but(series=(series.but(steps=steps, deviations=tuple(deviations)),))))
    files = [file for file in host.path.glob("raw/**/*") if file.is_file()]
    write_json(host.path / "hashes.json", {str(file.relative_to(host.path)): sha256(file) for file in files})
    (folder.path / "results.json").unlink()
    write_results(folder, derive(folder))
    return folder.path / "results.json"


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return {count: long_run(tmp_path_factory.mktemp("long") / "run", count) for count in (20, 40, 60)}


def test_each_further_step_adds_the_same_number_of_bytes(results):
    short, middle, long = (path.stat().st_size for path in results.values())
    assert long - middle == pytest.approx(middle - short, rel=0.001)


def test_a_change_in_any_earlier_step_makes_other_work(results):
    (series,) = RunFolder(results[20].parent).host("localhost").record().plan.series
    changed = [series.but(steps=series.steps | {name: step.but(flags={})}) for name, step in series.steps.items()]
    works = [work_of({}, found, "read119", Build(title="build")) for found in (series, *changed)]
    assert len({sameness_key(work) for work in works}) == 22


def test_a_late_step_lists_its_load_and_itself_and_counts_the_others(results):
    last = json.loads(results[60].read_text())["measurements"][-1]
    load, own = last["commands"]
    assert ("--benchmarks=filluniquerandom" in load, own[-1], last["commands_left_out"]) == (
        True,
        "--report_file=read159",
        59,
    )
    reads = [found["what"] for found in last["deviations"] if found["what"].startswith("reads (")]
    assert reads == ["reads (read100)", "reads (read159)"]


def test_a_long_series_as_the_first_release_stored_it_is_intact(results, tmp_path):
    run = shutil.copytree(results[20].parent, tmp_path / "run")
    document = json.loads((run / "results.json").read_text())
    commands = document["measurements"][0]["commands"][:1]
    for measurement in document["measurements"]:
        measurement["commands"] = commands = [*commands, measurement["commands"][-1]]
        del measurement["commands_left_out"]
    (run / "results.json").write_text(json.dumps(document))
    assert "is intact" in said("verify", run)
    cli("report", run)
    assert "read100, read101, read102 and 16 more" in (run / "report.html").read_text()

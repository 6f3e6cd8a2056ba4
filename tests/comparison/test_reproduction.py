import pytest

from rockslab.analysis.comparison.reproduction import verdicts
from rockslab.findings.deviations import Because, Deviation
from rockslab.findings.problems import Problem
from rockslab.results.model import Measurement


def reason_for(name, effect):
    return Because.SHARED_TMPFS() if (name, effect) == ("data storage", "minor") else Because.YOU_SET_IT()


def measured(rate, *deviations, valid=True):
    found = [Deviation.of(name, "a", "b", reason_for(name, effect), effect) for name, effect in deviations]
    return Measurement(
        **dict.fromkeys(("host", "scenario", "step", "engine", "rocksdb", "build", "benchmark"), "x"),
        repeat=1,
        valid=valid,
        findings=() if valid else (Problem.NO_RESULT(),),
        metrics={"ops_per_sec": rate},
        published={"ops_per_sec": 100},
        comparable=valid and all(one.effect != "major" for one in found),
        deviations=tuple(found),
    )


@pytest.mark.parametrize(
    ("repeats", "verdict", "reasons"),
    [
        ([measured(50), measured(200), measured(80), measured(1, valid=False)], "reproduced", []),
        (
            [measured(89, ("RocksDB", "minor"), ("seed", "none"), ("machine", "minor"))],
            "differs",
            ["machine", "RocksDB"],
        ),
        (
            [measured(100, ("duration", "major"), ("data storage", "major"))],
            "not comparable",
            ["data storage", "duration"],
        ),
        ([measured(100, valid=False)], "not comparable", ["It printed no result."]),
    ],
)
def test_a_figure_gets_its_verdict_and_the_likeliest_reason_first(repeats, verdict, reasons):
    (found,) = verdicts(repeats)
    assert (found.verdict, [reason.partition(":")[0] for reason in found.reasons]) == (verdict, reasons)


def test_another_kind_of_storage_is_the_likeliest_cause_and_another_tmpfs_the_least():
    def order(effect):
        (found,) = verdicts([measured(50, ("threads", "major"), ("data storage", effect))])
        return [reason.partition(":")[0] for reason in found.reasons]

    assert order("major") == order("minor")[::-1] == ["data storage", "threads"]

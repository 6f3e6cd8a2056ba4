import pytest

from rockslab.analysis.comparison.reproduction import verdicts
from rockslab.findings.deviations import Deviation
from rockslab.results.model import Measurement


def measured(rate, *deviations, valid=True):
    found = [Deviation(what=what, published="a", ours="b", reason="", effect=effect) for what, effect in deviations]
    return Measurement(
        **dict.fromkeys(("host", "scenario", "step", "engine", "rocksdb", "build", "benchmark"), "x"),
        repeat=1,
        valid=valid,
        problems=() if valid else ("It crashed.",),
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
        ([measured(100, valid=False)], "not comparable", ["It crashed."]),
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

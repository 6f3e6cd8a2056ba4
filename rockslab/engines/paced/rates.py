"""The patterns with which the runner reads the driver's results."""

from rockslab.engines.engine import Work
from rockslab.engines.paced.flags import Flags, PacedVariables
from rockslab.engines.rates import RatePatterns
from rockslab.errors import LabError
from rockslab.values import BEST


def patterns(flags: dict[str, str]) -> RatePatterns:
    """A step with a target is compared by its p99, because every host that keeps up has the same rate."""
    latency = r'.*"response_p99_ns": (?P<latency>\d+)' if flags.get("rate", "0") != "0" else ""
    return RatePatterns(
        result=r'\{"record": "finished", "ops_per_sec": (?P<rate>[\d.e+]+)' + latency,
        progress=r"second (?P<seconds>\d+): (?P<rate>\d+) ops/s",
    )


def refuse_rules_on_a_curve(work: Work) -> None:
    settings = work.settings
    for step in work.steps.values():
        limit = (step.flags | settings.of(PacedVariables).flags()).get("p99_limit", 0)
        has_rule = settings.precision or settings.until_steady or step.flags.get("threads") == BEST
        if has_rule and Flags.read({"p99_limit": limit}, "Variables").p99_limit:
            raise LabError(
                f"{work.scenario.name}: a load curve is a search of its own, which `precision`, duration=auto and "
                "threads=best cannot follow. Leave out either those or `p99_limit`."
            )

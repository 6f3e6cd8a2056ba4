"""Whether a stored run may be resumed. That executes its plan, so one from elsewhere is checked first."""

import re

from rockslab import redaction
from rockslab.command_lines import extra_variables
from rockslab.errors import LabError
from rockslab.plan import stored
from rockslab.plan.facts import Facts
from rockslab.plan.model import Plan
from rockslab.plan.planner import make_plan
from rockslab.request.model import BASELINE
from rockslab.request.settings import Settings
from rockslab.results.folders import refuse_links
from rockslab.results.store import HostRecord, RunFolder, is_own


def _effects(plan: Plan) -> list[str]:
    """All that the runner would do. Seeds, the order of the series and the room for a shared load are harmless."""
    effects = [repr(plan.conditions)]
    for series in (*plan.series, *plan.profiled):
        places = [(role, place.path) for role, place in series.places.items()]
        for name, command in series.steps.items():
            does = command.model_dump(include={"argv", "prefix", "env", "files", "keep", "inspections", "conditions"})
            effects.append(re.sub(r"--seed=\d+", "", repr([name.strip("0123456789"), places, series.conditions, does])))
    return effects


def refuse_foreign_storage(folder: RunFolder, record: HostRecord, facts: Facts) -> None:
    """`facts` are the host's now, with the storage that the user's own inventory names."""

    def storage(facts: Facts) -> set[str]:
        drives = [target.drive for target in facts.targets if target.drive]
        return {volume.path for volume in facts.volumes} | {drive["device"] for drive in drives}

    if not is_own(folder) and (unnamed := storage(record.facts) - storage(facts)):
        raise LabError(
            f"That run was not begun here, and uses storage that you have not named: {min(unnamed)}. "
            "Give the inventory and the variables that it began with."
        )


def refuse_foreign(folder: RunFolder, given: Settings) -> None:
    if is_own(folder):
        return
    refuse_links(folder.path)
    run = folder.run()
    named = Settings(rocksdb=given.rocksdb, rocksdb_repo=given.rocksdb_repo)
    named = named.but(compiler=given.compiler, engine_variables=stored.own_files(given))
    request, works = stored.again(run.request, run.works, named)
    baselines = [work for work in run.works if work.scenario.name == BASELINE]
    sources = [
        {
            name: [(pin.kind, pin.commit, pin.path, redaction.repository(pin.repo)) for pin in other.pins[name]]
            for name in run.request.scenarios
        }
        for other in (request, run.request)
    ]
    faithful = sources[0] == sources[1] and bool(re.fullmatch(r"\w[\w.-]*", run.id))
    for record in filter(None, (folder.host(name).record() for name in run.hosts)):
        fresh = make_plan(run.id, run.request, [*baselines, *works], record.facts, record.builds)
        faithful = faithful and set(_effects(record.plan)) <= set(_effects(fresh))
    if not faithful:
        raise LabError(
            f"{folder.path.name} was not begun here, and its plan is not the one that the lab would make. "
            f"Nothing was run. To repeat its work, use {extra_variables(rerun=str(folder.path))}"
        )

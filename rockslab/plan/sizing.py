"""Resolving scenario, size, variant, sweep and variables into works. This happens once, and a run stores them."""

from collections.abc import Sequence

from rockslab import values
from rockslab.engines import engine_named
from rockslab.engines.engine import Needs, Work
from rockslab.errors import LabError
from rockslab.findings.deviations import Deviation
from rockslab.machine.storage import guard
from rockslab.plan import storage
from rockslab.plan.cores import normalised, on_cores_of
from rockslab.plan.facts import Facts
from rockslab.plan.request import OwnSettings, Request
from rockslab.plan.settling import SETTLE, with_settling
from rockslab.plan.sweep import Point, points
from rockslab.plan.targets import spread
from rockslab.plan.variables import applied_by
from rockslab.request.model import Size, Step
from rockslab.request.settings import Settings

_QUICK = Size(keys=1_000_000, duration=10)
"""For a scenario that gives no `quick` size."""


def size_request(request: Request, hosts: Sequence[Facts], stored: Sequence[Work] = ()) -> list[Work]:
    """A rerun keeps the sizes of its `stored` works. Only its disk baseline is sized anew."""
    refuse_drives(hosts)
    works = []
    for scenario in request.with_baseline():
        if request.settings.rerun and scenario is not request.baseline:
            works += [work for work in stored if work.scenario.name == scenario.name]
            continue
        groups = request.by_host or [OwnSettings(hosts=(), settings=request.settings)]
        if scenario is request.baseline:
            groups = [OwnSettings(hosts=(), settings=Settings(size=request.settings.size))]
        try:
            for group in groups:
                applied = applied_by(scenario, group.settings)
                sized = _sized([_Sizer(point, hosts) for point in points(scenario, applied)])
                works += [work.but(hosts=group.hosts) for work in sized]
        except LabError as error:
            raise LabError(f"{scenario.name}: {error}") from None
    return works


def refuse_drives(hosts: Sequence[Facts]) -> None:
    """One refusal stops the fleet: a mistake in a group's variables is a mistake for all its hosts."""
    guard.refuse(list(dict.fromkeys(target.refusal for host in hosts for target in host.targets if target.refusal)))


def _sized(sizers: list["_Sizer"]) -> list[Work]:
    """All points of a sweep get the same keys, unless it is the keys that are swept."""
    keys = [sizer.keys() for sizer in sizers]
    if not sizers[0].sweeps_keys:
        keys = [min(filter(None, keys), default=None)] * len(keys)
    for sizer in sizers if sizers[0].is_fitted and not sizers[0].sweeps_duration else ():
        sizer.limit_duration(min(filter(None, (other.most_duration for other in sizers)), default=None))
    every = [work for sizer, count in zip(sizers, keys, strict=True) for work in sizer.works(count)]
    swept = {
        engine: _swept_axes([work for work in every if work.engine == engine]) for engine in {w.engine for w in every}
    }
    works: dict[str, Work] = {}
    for work in every:
        labels = {
            name: {axis: work.point[axis] for axis in work.point if axis in axes}
            for name, axes in swept[work.engine].items()
        }
        # A sweep of `threads` leaves a load as it is, and one of RocksDB's flags leaves LevelDB.
        works.setdefault(repr([work.engine, work.steps]), work.but(step_points=labels))
    return list(works.values())


def _swept_axes(works: list[Work]) -> dict[str, set[str]]:
    """By step: the chosen variants, and each axis of the sweep that changes its flags or the data that it meets."""
    first, engine = works[0], engine_named(works[0].engine)
    variants = set(first.scenario.variants) if first.engine == first.scenario.engine else set()
    found, inherited = {}, set[str]()
    for name, step in first.steps.items():
        own = set()
        for axis in {axis for work in works for axis in work.point}:
            others = (repr([pair for pair in work.point.items() if pair[0] != axis]) for work in works)
            cases = {(rest, repr(work.steps[name].flags)) for rest, work in zip(others, works, strict=True)}
            own |= {axis} if len(cases) > len(dict(cases)) else set()
        use = engine.data_use(step.flags)
        found[name] = variants | own | (set() if use == "replaces" else inherited)
        inherited = inherited if use == "reads" else found[name]
    return found


def shortages(work: Work, facts: Facts) -> list[str]:
    return [
        shortage
        for other, host in spread([work], facts)
        for shortage in shortages_for(engine_named(other.engine).needs(other), other, host)
    ]


def shortages_for(needs: Needs, work: Work, facts: Facts) -> list[str]:
    choices = {role: storage.choose(role, kind, facts) for role, kind in work.scenario.storage.items()}
    return storage.shortages(needs, {role: choices[role] for role in choices if role in needs.space_bytes}, facts)


class _Sizer:
    def __init__(self, point: Point, hosts: Sequence[Facts]) -> None:
        scenario, settings, self._point, self._notes = point
        if "data" not in scenario.storage:
            scenario = scenario.but(storage={"data": "disk"} | scenario.storage)
        self._scenario, self._settings, self._hosts = with_settling(scenario, settings), settings, hosts
        self._size = scenario.sizes.get(settings.size, _QUICK if settings.size == "quick" else Size())
        self._engine = engine_named(scenario.engine)
        self._overrides = normalised(scenario.engine, settings.flags)
        flag = self._engine.keys_flag
        counts = [step.flags[flag] for step in scenario.steps_of(scenario.engine).values() if flag in step.flags]
        self._written_keys = max(map(values.count, counts), default=None)
        self.sweeps_keys, self.sweeps_duration = flag in self._point, self._engine.duration_flag in self._point
        self.is_fitted = settings.size == "fit"

    def keys(self) -> int | None:
        """None leaves the keys as the scenario has them."""
        if asked := self._settings.keys or self._overrides.get(self._engine.keys_flag or ""):
            return int(asked)
        if not self._written_keys or self.sweeps_keys:
            return None
        if self._settings.size != "fit":
            return min(self._written_keys, self._size.keys or self._written_keys)
        keys, source = self._written_keys, self._scenario.source
        if source and source.machine.memory:
            keys = _rounded(keys * min(host.memory_bytes for host in self._hosts) / source.machine.memory)
        keys = min(keys, self._size.keys or keys)
        # A host that cannot take even a quick run is refused; it must not shrink everyone's work.
        # If no host can, the work shrinks as far as it may, so that the refusal names the least room that would do.
        least = min(keys, self._scenario.sizes.get("quick", _QUICK).keys or keys)
        whole, shortest = self._duration(), self._shortest_duration()
        self.limit_duration(shortest)
        able = [host for host in self._hosts if self._fits(least, [host])] or self._hosts
        # Where writes outgrow the disk, a shorter step may save more room than fewer keys do.
        self.limit_duration(whole)
        while not self._fits(keys, able):
            fewer, shorter = max(least, _rounded(keys * 0.9)), whole and max(shortest or whole, round(whole * 0.9))
            if (fewer, shorter) == (keys, whole):
                break
            with_fewer_keys = self._space(fewer)
            self.limit_duration(shorter)
            if fewer == keys or self._space(keys) < with_fewer_keys:
                whole = shorter
            else:
                keys = fewer
                self.limit_duration(whole)
        return keys

    def _duration(self) -> int | None:
        """The longest of the steps at this size."""
        flag = self._engine.duration_flag or ""
        steps = self._scenario.steps_of(self._scenario.engine).values()
        longest = max((values.seconds(step.flags[flag]) for step in steps if flag in step.flags), default=None)
        return longest and min(longest, self._size.duration or longest)

    def _shortest_duration(self) -> int | None:
        whole = self._duration()
        return whole and min(whole, self._scenario.sizes.get("quick", _QUICK).duration or whole)

    @property
    def most_duration(self) -> int | None:
        return self._size.duration

    def limit_duration(self, seconds: int | None) -> None:
        self._size = self._size.but(duration=seconds)

    def _space(self, keys: int) -> int:
        return sum(sum(engine_named(work.engine).needs(work).space_bytes.values()) for work in self._bound(keys))

    def _bound(self, keys: int) -> list[Work]:
        return [on_cores_of(work, self._hosts[0]) for work in self.works(keys)]

    def _fits(self, keys: int, hosts: Sequence[Facts]) -> bool:
        return not any(shortages(work, host) for work in self.works(keys) for host in hosts)

    def works(self, keys: int | None) -> list[Work]:
        scale = keys / self._written_keys if keys and self._written_keys else 1.0
        works = []
        for engine in self._scenario.engines():
            sized = {
                name: self._step(step, keys, scale, name == SETTLE and not step.timed)
                for name, step in self._scenario.steps_of(engine).items()
            }
            changes = [change for _, changes in sized.values() for change in changes]
            works.append(
                Work(
                    scenario=self._scenario,
                    engine=engine,
                    settings=self._settings,
                    steps={name: step for name, (step, _) in sized.items()},
                    scale=scale,
                    repeats=self._settings.repeats or self._size.repeats,
                    deviations=tuple(dict.fromkeys([*self._scenario.changes, *changes, *self._of_repeats()])),
                    point=self._point,
                    notes=self._notes,
                    shares_load=self._settings.share_loads,
                )
            )
        return works

    def _of_repeats(self) -> list[Deviation]:
        usual, ours = str(self._size.repeats), str(self._settings.repeats)
        change = Deviation(what="repeats", published=usual, ours=ours, reason="you set it", effect="none")
        return [change] if self._settings.repeats else []

    def _step(self, step: Step, keys: int | None, scale: float, settles: bool) -> tuple[Step, list[Deviation]]:
        engine, settings = engine_named(step.engine), self._settings
        written = normalised(step.engine, step.flags)
        flags, reasons, by_size = dict(written), {}, f"size={settings.size}"

        def change(new: dict[str, str], reason: str) -> None:
            reasons.update({name: reason for name, value in new.items() if flags.get(name) != value})
            flags.update(new)

        def bound(flag: str | None, asked: int | str | None, most: int | None, reason: str) -> None:
            if flag and asked:
                change({flag: str(asked)}, "you set it")
            elif flag and most and flags.get(flag, "0").isdigit() and int(flags.get(flag, 0)) > most:
                change({flag: str(most)}, reason)

        is_load = settles or engine.is_load(flags)
        if not is_load:
            smallest = min(self._hosts, key=lambda host: host.usable_threads)
            cpus = None if settings.size == "published" else smallest.usable_threads
            whose = f" of {smallest.name}, the smallest host" if len(self._hosts) > 1 else ""
            bound(engine.duration_flag, settings.duration, self._size.duration, by_size)
            bound(engine.threads_flag, settings.threads, cpus, f"{by_size}: at most one for each CPU{whose}")
        if keys and engine.keys_flag and (scale != 1 or not self._written_keys):
            count = max(1, round(int(flags[engine.keys_flag]) * scale)) if engine.keys_flag in flags else keys
            change(
                {engine.keys_flag: str(count)},
                "you set it" if settings.keys or self._overrides.get(engine.keys_flag) else by_size,
            )
            change(engine.rescale(flags, scale), "scaled with the data")
        if step.engine == self._scenario.engine:
            change(engine.normalise(self._size.flags), by_size)
            # No size may change a value that the scenario sweeps: the results are labelled with it.
            change({name: value for name, value in self._point.items() if written.get(name) == value}, "swept")
            # Like the variables of their names, these two leave loads alone.
            spared = (engine.duration_flag, engine.threads_flag) if is_load else ()
            change({name: value for name, value in self._overrides.items() if name not in spared}, "you set it")
        change(engine.overrides(settings), "you set it")
        limit = step.time_limit
        limit = limit and (settings.time_limit or min(limit, self._size.time_limit or limit))
        return step.but(flags=flags, time_limit=limit), [
            Deviation(what=name, published=written.get(name, "unset"), ours=flags[name], reason=reason)
            for name, reason in reasons.items()
            if written.get(name) != flags[name]
        ]


def _rounded(keys: float) -> int:
    """To three digits, downward."""
    unit: int = 10 ** max(0, len(str(int(keys))) - 3)
    return max(1, int(keys) // unit * unit)

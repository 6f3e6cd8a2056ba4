"""Resolving scenario, size, variant, sweep and variables into works. This happens once, and a run stores them."""

from collections.abc import Sequence

from rockslab import values
from rockslab.engines import engine_named
from rockslab.engines.abilities import Scales, SetsFlags
from rockslab.engines.engine import Engine, Needs, Work
from rockslab.errors import LabError, refuse_for
from rockslab.findings import Finding
from rockslab.findings.deviations import Because, Deviation
from rockslab.plan import storage
from rockslab.plan.facts import Facts
from rockslab.plan.on_host import normalised, on_cores_of, spread
from rockslab.plan.request import OwnSettings, Request
from rockslab.plan.settling import SETTLE, with_settling
from rockslab.plan.sweep import Point, points
from rockslab.plan.variables import applied_by
from rockslab.request.model import Size, Step
from rockslab.request.settings import Settings

_QUICK = Size(keys=1_000_000, duration=10)
"""For a scenario that gives no `quick` size."""
_YOU_SET_IT = Because.YOU_SET_IT()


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
    refuse_for(list(dict.fromkeys(target.refusal for host in hosts for target in host.targets if target.refusal)))


def _sized(sizers: list["_Sizer"]) -> list[Work]:
    """All points of a sweep get the same keys, unless it is the keys that are swept."""
    keys = [sizer.keys() for sizer in sizers]
    if not sizers[0].sweeps_keys:
        keys = [min(filter(None, keys), default=None)] * len(keys)
    if sizers[0].is_fitted and not sizers[0].sweeps_duration:
        shortest = min(filter(None, (sizer.most_duration for sizer in sizers)), default=None)
        for sizer in sizers:
            sizer.limit_duration(shortest)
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
    axes = {axis for work in works for axis in work.point}
    by_step = {}
    of_the_data: set[str] = set()
    for name, step in first.steps.items():
        use = engine.data_use(step.flags)
        by_step[name] = variants | {axis for axis in axes if _changes_step(axis, name, works)}
        if use != "replaces":
            by_step[name] |= of_the_data
        if use != "reads":
            of_the_data = by_step[name]
    return by_step


def _changes_step(axis: str, step: str, works: list[Work]) -> bool:
    """Whether two works that differ only along this axis give the step different flags."""
    flags_by_rest: dict[str, str] = {}
    for work in works:
        rest = repr([pair for pair in work.point.items() if pair[0] != axis])
        flags = repr(work.steps[step].flags)
        if flags_by_rest.setdefault(rest, flags) != flags:
            return True
    return False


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
        self._by_size = Because.SIZE(size=settings.size)
        self.is_fitted = settings.size == "fit"

    def keys(self) -> int | None:
        """None leaves the keys as the scenario has them."""
        if asked := self._settings.keys or self._overrides.get(self._engine.keys_flag or ""):
            return int(asked)
        if not self._written_keys or self.sweeps_keys:
            return None
        if self._settings.size != "fit":
            return min(self._written_keys, self._size.keys or self._written_keys)
        return self._fitted_keys(self._written_keys)

    def _fitted_keys(self, keys: int) -> int:
        source = self._scenario.source
        if source and source.machine.memory:
            keys = _rounded(keys * min(host.memory_bytes for host in self._hosts) / source.machine.memory)
        keys = min(keys, self._size.keys or keys)
        fewest_keys = min(keys, self._scenario.sizes.get("quick", _QUICK).keys or keys)
        seconds, shortest = self._duration(), self._shortest_duration()
        # A host that cannot take even a quick run is refused; it must not shrink everyone's work.
        # If no host can, the work shrinks as far as it may, so that the refusal names the least room that would do.
        self.limit_duration(shortest)
        able = [host for host in self._hosts if self._fits(fewest_keys, [host])] or self._hosts
        self.limit_duration(seconds)
        while not self._fits(keys, able):
            fewer = max(fewest_keys, _rounded(keys * 0.9))
            shorter = max(shortest or seconds, round(seconds * 0.9)) if seconds else None
            if (fewer, shorter) == (keys, seconds):
                break
            # Where writes outgrow the disk, a shorter step may save more room than fewer keys do.
            space_with_fewer_keys = self._space(fewer)
            self.limit_duration(shorter)
            if fewer == keys or self._space(keys) < space_with_fewer_keys:
                seconds = shorter
            else:
                keys = fewer
                self.limit_duration(seconds)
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
                    findings=self._notes,
                    shares_load=self._settings.share_loads,
                )
            )
        return works

    def _of_repeats(self) -> list[Deviation]:
        if not self._settings.repeats:
            return []
        return [Deviation.of("repeats", str(self._size.repeats), str(self._settings.repeats), _YOU_SET_IT, "none")]

    def _step(self, step: Step, keys: int | None, scale: float, settles: bool) -> tuple[Step, list[Deviation]]:
        engine, settings = engine_named(step.engine), self._settings
        flags = _ChangingFlags(normalised(step.engine, step.flags))
        is_load = settles or engine.is_load(flags.now)
        if not is_load:
            flags.bound(engine.duration_flag, settings.duration, self._size.duration, self._by_size)
            flags.bound(engine.threads_flag, settings.threads, *self._most_threads())
        if keys and (scale != 1 or not self._written_keys):
            self._scale(flags, engine, keys, scale)
        if step.engine == self._scenario.engine:
            self._apply_flags(flags, engine, is_load)
        if isinstance(engine, SetsFlags):
            flags.change(engine.overrides(settings), _YOU_SET_IT)
        time_limit = step.time_limit
        if time_limit:
            time_limit = settings.time_limit or min(time_limit, self._size.time_limit or time_limit)
        return step.but(flags=flags.now, time_limit=time_limit), flags.deviations()

    def _most_threads(self) -> tuple[int | None, Finding]:
        smallest = min(self._hosts, key=lambda host: host.usable_threads)
        whose = f" of {smallest.name}, the smallest host" if len(self._hosts) > 1 else ""
        most = None if self._settings.size == "published" else smallest.usable_threads
        return most, Because.SIZE_CPUS(size=self._settings.size, whose=whose)

    def _scale(self, flags: "_ChangingFlags", engine: Engine, keys: int, scale: float) -> None:
        if not (flag := engine.keys_flag):
            return
        count = max(1, round(int(flags.now[flag]) * scale)) if flag in flags.now else keys
        is_asked = self._settings.keys or self._overrides.get(flag)
        flags.change({flag: str(count)}, _YOU_SET_IT if is_asked else self._by_size)
        if isinstance(engine, Scales):
            flags.change(engine.rescale(flags.now, scale), Because.SCALED())

    def _apply_flags(self, flags: "_ChangingFlags", engine: Engine, is_load: bool) -> None:
        """Those of the size, of the sweep and of the user, each over the one before."""
        flags.change(engine.normalise(self._size.flags), self._by_size)
        # No size may change a value that the scenario sweeps: the results are labelled with it.
        swept = {name: value for name, value in self._point.items() if flags.written.get(name) == value}
        flags.change(swept, Because.SWEPT())
        # Like the variables of their names, these two leave loads alone.
        spared = (engine.duration_flag, engine.threads_flag) if is_load else ()
        flags.change({name: value for name, value in self._overrides.items() if name not in spared}, _YOU_SET_IT)


class _ChangingFlags:
    """A step's flags, with the reason for the last change of each."""

    def __init__(self, written: dict[str, str]) -> None:
        self.written, self.now = written, dict(written)
        self._reasons: dict[str, Finding] = {}

    def change(self, flags: dict[str, str], because: Finding) -> None:
        for name, value in flags.items():
            if self.now.get(name) != value:
                self.now[name], self._reasons[name] = value, because

    def bound(self, flag: str | None, asked: int | str | None, most: int | None, because: Finding) -> None:
        """What the user asked for wins. Otherwise the flag is held to `most`."""
        if not flag:
            return
        value = self.now.get(flag, "0")
        if asked:
            self.change({flag: str(asked)}, _YOU_SET_IT)
        elif most and value.isdigit() and int(value) > most:
            self.change({flag: str(most)}, because)

    def deviations(self) -> list[Deviation]:
        return [
            Deviation.of(name, self.written.get(name, "unset"), self.now[name], because)
            for name, because in self._reasons.items()
            if self.written.get(name) != self.now[name]
        ]


def _rounded(keys: float) -> int:
    """To three digits, downward."""
    unit: int = 10 ** max(0, len(str(int(keys))) - 3)
    return max(1, int(keys) // unit * unit)

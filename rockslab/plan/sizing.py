"""Resolving scenario, size, variant, sweep and variables into works. This happens once, and a run stores them."""

from collections.abc import Sequence

from rockslab import values
from rockslab.build.pin import Pin
from rockslab.engines import engine_named
from rockslab.engines.abilities import Scales, SetsFlags
from rockslab.engines.engine import Engine, Needs, Work
from rockslab.errors import LabError, refuse_for
from rockslab.findings import Finding
from rockslab.findings.deviations import Because, Deviation
from rockslab.plan import memory, storage
from rockslab.plan.facts import Facts
from rockslab.plan.instances import needs_of
from rockslab.plan.labels import labelled
from rockslab.plan.on_host import normalised, on_cores_of, spread
from rockslab.plan.preconditioning import baseline_settings
from rockslab.plan.request import OwnSettings, Request
from rockslab.plan.settling import with_settling
from rockslab.plan.sweep import Point, points, swept_variables
from rockslab.plan.variables import applied_by
from rockslab.request.model import Size, Step, fraction
from rockslab.request.settings import Settings

_QUICK = Size(keys=1_000_000, duration=10)
"""For a scenario that gives no `quick` size."""
_QUICK_GROWTH = (1.5, 2, 3, 4, 6, 8, 12, 16)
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
        if scenario is request.baseline and request.preconditions:
            groups = [group.but(settings=baseline_settings(group.settings)) for group in groups]
        elif scenario is request.baseline:
            groups = [OwnSettings(hosts=(), settings=Settings(size=request.settings.size))]
        try:
            for group in groups:
                applied = applied_by(scenario, group.settings)
                sizers = [_Sizer(point, hosts) for point in points(scenario, applied)]
                sized = _sized(sizers, hosts, request.pins[scenario.name])
                sized = labelled(sized, swept_variables(scenario, applied))
                works += [work.but(hosts=group.hosts) for work in sized]
        except LabError as error:
            raise LabError(f"{scenario.name}: {error}") from None
    return works


def refuse_drives(hosts: Sequence[Facts]) -> None:
    """One refusal stops the fleet: a mistake in a group's variables is a mistake for all its hosts."""
    refuse_for(list(dict.fromkeys(target.refusal for host in hosts for target in host.targets if target.refusal)))


def _sized(sizers: list["_Sizer"], hosts: Sequence[Facts], pins: Sequence[Pin]) -> list[Work]:
    """All points of a sweep get the same keys, unless it is the keys that are swept."""
    keys = [sizer.keys() for sizer in sizers]
    if not sizers[0].sweeps_keys:
        keys = [min(filter(None, keys), default=None)] * len(keys)
    if sizers[0].is_fitted and not sizers[0].sweeps_duration:
        shortest = min(filter(None, (sizer.most_duration for sizer in sizers)), default=None)
        for sizer in sizers:
            sizer.limit_duration(shortest)

    def works_with(counts: Sequence[int | None]) -> list[Work]:
        return [work for sizer, count in zip(sizers, counts, strict=True) for work in sizer.works(count)]

    works = works_with(keys)
    # A quick run grows until its share of memory is enough for the program.
    for count in sizers[0].larger_key_counts(keys[0]):
        if not memory.lacks_data(works, hosts, pins):
            break
        larger = works_with([count] * len(keys))
        if any(shortages(work, host) for work in larger for host in hosts):
            break
        works = larger
    return memory.with_caches(works, hosts, pins)


def shortages(work: Work, facts: Facts) -> list[str]:
    return [
        shortage for other, host in spread([work], facts) for shortage in shortages_for(needs_of(other), other, host)
    ]


def shortages_for(needs: Needs, work: Work, facts: Facts) -> list[str]:
    choices = {role: storage.choose(role, kind, facts) for role, kind in work.scenario.storage.items()}
    return storage.shortages(needs, {role: choices[role] for role in choices if role in needs.space_bytes}, facts)


class _Sizer:
    def __init__(self, point: Point, hosts: Sequence[Facts]) -> None:
        scenario, settings, self._point, self._notes, self._chosen_flags = point
        if "data" not in scenario.storage:
            scenario = scenario.but(storage={"data": "disk"} | scenario.storage)
        self._scenario, self._settings, self._hosts = scenario, settings, hosts
        self._size = scenario.sizes.get(settings.size, _QUICK if settings.size == "quick" else Size())
        self._engine = engine_named(scenario.engine)
        self._overrides = normalised(scenario.engine, settings.flags)
        flag = self._engine.keys_flag
        counts = [step.flags[flag] for step in scenario.steps_of(scenario.engine).values() if flag in step.flags]
        self._written_keys = max(map(values.count, counts), default=None)
        self.sweeps_keys, self.sweeps_duration = flag in self._point, self._engine.duration_flag in self._point
        self._by_size = Because.SIZE(size=settings.size)
        self.is_fitted = settings.size == "fit"
        self._fleet_memory = memory.fleet_memory(hosts)

    def keys(self) -> int | None:
        """None leaves the keys as the scenario has them."""
        if asked := self._settings.keys or self._overrides.get(self._engine.keys_flag or ""):
            return int(asked)
        if not self._written_keys or self.sweeps_keys:
            return None
        if self._settings.size != "fit":
            return min(self._written_keys, self._size.keys or self._written_keys)
        return self._fitted_keys(self._written_keys)

    def larger_key_counts(self, keys: int | None) -> list[int]:
        """Those that a quick run may take instead, in rising order. There are none if the user chose the keys."""
        is_open = not (self._settings.keys or self.sweeps_keys or self._engine.keys_flag in self._overrides)
        if not (keys and self._written_keys and is_open and self._settings.size == "quick"):
            return []
        return [count for factor in _QUICK_GROWTH if (count := round(keys * factor)) <= self._written_keys]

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
        return sum(sum(needs_of(work).space_bytes.values()) for work in self._bound(keys))

    def _bound(self, keys: int) -> list[Work]:
        return [on_cores_of(work, self._hosts[0]) for work in self.works(keys)]

    def _fits(self, keys: int, hosts: Sequence[Facts]) -> bool:
        return not any(shortages(work, host) for work in self.works(keys) for host in hosts)

    def works(self, keys: int | None) -> list[Work]:
        scale = keys / self._written_keys if keys and self._written_keys else 1.0
        works = []
        for engine in self._scenario.engines():
            steps, changes = self._steps(engine, keys, scale)
            of_request = [*self._of_repeats(), *self._of_memory()]
            work = Work(
                scenario=self._scenario,
                engine=engine,
                settings=self._settings,
                steps=steps,
                scale=scale,
                repeats=self._settings.repeats or self._size.repeats,
                deviations=tuple(dict.fromkeys([*self._scenario.changes, *changes, *of_request])),
                point=self._point,
                findings=self._notes,
                shares_load=self._settings.share_loads,
                chosen_flags=self._chosen_flags if engine == self._scenario.engine else (),
                fleet_memory=self._fleet_memory,
            )
            works.append(with_settling(work))
        return works

    def _of_memory(self) -> list[Deviation]:
        written, asked = self._scenario.memory_share or "no", "".join(self._settings.memory_share)
        return [Deviation.of("memory_share", written, asked, _YOU_SET_IT)] if asked not in ("", written) else []

    def _of_repeats(self) -> list[Deviation]:
        if not self._settings.repeats:
            return []
        return [Deviation.of("repeats", str(self._size.repeats), str(self._settings.repeats), _YOU_SET_IT, "none")]

    def _steps(self, engine_name: str, keys: int | None, scale: float) -> tuple[dict[str, Step], list[Deviation]]:
        """The steps of one database."""
        engine, settings, written = engine_named(engine_name), self._settings, self._scenario.steps_of(engine_name)
        changing = {name: _ChangingFlags(normalised(engine_name, step.flags)) for name, step in written.items()}
        loads = {name for name, flags in changing.items() if engine.is_load(flags.now)}
        for name, flags in changing.items():
            if name not in loads:
                flags.bound(engine.duration_flag, settings.duration, self._size.duration, self._by_size)
                flags.bound(engine.threads_flag, settings.threads, *self._most_threads())
        if keys and (scale != 1 or not self._written_keys):
            self._scale(list(changing.values()), engine, keys, scale)
        steps, deviations = {}, []
        for name, step in written.items():
            flags = changing[name]
            self._apply_flags(flags, name, step, self._spared(engine, step, name in loads, len(loads) == len(written)))
            time_limit = step.time_limit
            if time_limit:
                time_limit = settings.time_limit or min(time_limit, self._size.time_limit or time_limit)
            steps[name] = step.but(flags=flags.now, time_limit=time_limit)
            deviations += flags.deviations()
        return steps, deviations

    def _most_threads(self) -> tuple[int | None, Finding]:
        """Threads that wait for a drive need no CPU, and their number is the depth of its queue."""
        smallest = min(self._hosts, key=lambda host: host.usable_threads)
        whose = f" of {smallest.name}, the smallest host" if len(self._hosts) > 1 else ""
        is_about_a_drive = fraction("".join(self._settings.memory_share) or self._scenario.memory_share)
        keeps_them = self._settings.size == "published" or is_about_a_drive or "memory_share" in self._point
        return None if keeps_them else smallest.usable_threads, Because.SIZE_CPUS(size=self._settings.size, whose=whose)

    def _scale(self, steps: list["_ChangingFlags"], engine: Engine, keys: int, scale: float) -> None:
        if not (flag := engine.keys_flag):
            return
        is_asked = self._settings.keys or self._overrides.get(flag)
        for flags in steps:
            count = max(1, round(int(flags.now[flag]) * scale)) if flag in flags.now else keys
            flags.change({flag: str(count)}, _YOU_SET_IT if is_asked else self._by_size)
        if isinstance(engine, Scales):
            for flags, scaled in zip(steps, engine.rescale([flags.now for flags in steps], scale), strict=True):
                flags.change(scaled, Because.SCALED())

    @staticmethod
    def _spared(engine: Engine, step: Step, is_load: bool, has_only_loads: bool) -> list[str | None]:
        """The user's flags that are not meant for this step. Where loads are all that is timed, they are meant."""
        spared: list[str | None] = [] if step.timed else list(engine.pacing_flags)
        if is_load and not (step.timed and has_only_loads):
            spared += [engine.duration_flag, engine.threads_flag]
        return spared

    def _apply_flags(self, flags: "_ChangingFlags", name: str, step: Step, spared: list[str | None]) -> None:
        """Those of the size, of the sweep and of the user, each over the one before."""
        engine, settings = engine_named(step.engine), self._settings
        of_step = normalised(step.engine, self._size.steps.get(name, {}))
        asked = {engine.threads_flag: settings.threads, engine.duration_flag: settings.duration}
        for flag, value in of_step.items():
            is_of_a_variant = flag in self._chosen_flags and flag in flags.written
            if not (asked.get(flag) or is_of_a_variant):
                flags.change({flag: value}, self._by_size)
        if step.engine == self._scenario.engine:
            flags.change(engine.normalise(self._size.flags), self._by_size)
            # No size may change a value that the scenario sweeps: the results are labelled with it.
            swept = {flag: value for flag, value in self._point.items() if flags.written.get(flag) == value}
            flags.change(swept, Because.SWEPT())
            flags.change({flag: value for flag, value in self._overrides.items() if flag not in spared}, _YOU_SET_IT)
        if isinstance(engine, SetsFlags):
            flags.change(engine.overrides(settings), _YOU_SET_IT)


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

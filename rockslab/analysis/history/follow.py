"""From stored runs to their history: each track with its levels, and each change with what else changed."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

from rockslab.analysis.comparison.facts import FactReader, changed_facts, metrics_meant, show_fact
from rockslab.analysis.comparison.samples import Pool, Sample, pool_of
from rockslab.analysis.history.levels import FALSE_ALARM_RATE, FEWEST_VALUES, Segment, Segmentation, find_levels
from rockslab.analysis.history.next_command import bisect_command
from rockslab.analysis.history.runs import DatedRun
from rockslab.analysis.history.tracks import RunFigure, Track, Tracker
from rockslab.errors import LabError
from rockslab.findings import Finding, texts
from rockslab.findings.analysis import Compared
from rockslab.phrases import counted, listed
from rockslab.results.work import flag_and_step

_UNSET = "unset"


class Suspect(NamedTuple):
    """Something that changed together with a figure."""

    what: str
    before: str
    after: str


def suspects(before: RunFigure, after: RunFigure) -> list[Suspect]:
    old_options, new_options = _options(before), _options(after)
    # An option that only one release has was not changed.
    in_both = old_options.keys() & new_options
    options = [option for option in _differing(old_options, new_options) if option.what in in_both]
    return [
        *_differing(_of_the_build(before), _of_the_build(after)),
        *_of_the_hosts(before, after),
        *(option._replace(what=f"option {option.what}") for option in options),
        *_other_flags(before, after, options),
        *_differing({"rockslab": before.run.lab_version}, {"rockslab": after.run.lab_version}),
    ]


def _other_flags(before: RunFigure, after: RunFigure, options: Sequence[Suspect]) -> Iterator[Suspect]:
    """The flags that changed, apart from those that the options already show."""
    shown = {option.what.rpartition(".")[2].removeprefix("--") for option in options}
    changed = {suspect.what: suspect for suspect in _differing(before.work.flags, after.work.flags)}
    for key, suspect in changed.items():
        flag, step = flag_and_step(key)
        # `num (load)` says nothing that `num` has not said.
        if flag not in shown and not (step and flag in changed):
            yield suspect._replace(what=f"flag {key}")


def limiter(figure: RunFigure) -> str:
    return Counter(sample.entry.limited_by or "unknown" for sample in figure.samples).most_common(1)[0][0]


def _differing(before: Mapping[str, str], after: Mapping[str, str]) -> list[Suspect]:
    pairs = (Suspect(name, before.get(name, _UNSET), after.get(name, _UNSET)) for name in {**before, **after})
    return [suspect for suspect in pairs if suspect.before != suspect.after]


def _of_the_build(figure: RunFigure) -> dict[str, str]:
    return figure.work.build | figure.work.made_with


def _options(figure: RunFigure) -> dict[str, str]:
    return figure.run.digest.options.get(figure.samples[0].entry.work, {})


def _of_the_hosts(before: RunFigure, after: RunFigure) -> list[Suspect]:
    """Each host is compared with itself. If no host is in both runs, the first hosts are compared."""
    old, new = ({sample.host: sample.facts for sample in side.samples} for side in (before, after))
    pairs = {host: (old[host], new[host]) for host in old if host in new}
    pairs = pairs or {"": (before.samples[0].facts, after.samples[0].facts)}
    hosts: dict[Suspect, list[str]] = {}
    for host, (earlier, later) in pairs.items():
        for fact in changed_facts(earlier, later):
            if fact not in ("groups", "compiler"):
                hosts.setdefault(Suspect(fact, show_fact(earlier[fact]), show_fact(later[fact])), []).append(host)
    of_facts = [
        suspect if len(names) == len(pairs) else suspect._replace(what=f"{suspect.what} on {listed(names, 3)}")
        for suspect, names in hosts.items()
    ]
    if old.keys() == new.keys():
        return of_facts
    # The hosts that came or went are named first, so that a shortened list still shows them.
    names_of_hosts = [listed(sorted(side, key=pairs.__contains__)) for side in (old, new)]
    return [Suspect("hosts", *names_of_hosts), *of_facts]


_FALSE_ALARM_RATE_OF_ALL_TRACKS = 0.05


class LevelChange(NamedTuple):
    track: Track
    before: float
    after: float
    """The two levels."""
    first: RunFigure
    """The first run at the new level."""
    surely_before: RunFigure
    surely_after: RunFigure
    """The level changed between these runs. They are neighbours unless the noise hides the exact run."""
    is_drift: bool
    suspects: list[Suspect]
    bisect: str

    @property
    def ratio(self) -> float:
        return self.after / self.before

    @property
    def loss(self) -> float:
        return self.track.direction.loss(self.ratio)

    @property
    def limiters(self) -> tuple[str, str]:
        return limiter(self.surely_before), limiter(self.surely_after)


class TrackHistory(NamedTuple):
    track: Track
    levels: Segmentation
    changes: list[LevelChange]

    @property
    def is_long_enough(self) -> bool:
        return self.levels.noise is not None

    @property
    def newest_stands_apart(self) -> bool:
        return len(self.track.figures) - 1 in self.levels.outliers

    @property
    def best(self) -> Segment:
        return min(self.levels.segments, key=lambda segment: self.track.direction.loss(segment.level))

    def loss_at(self, value: float) -> float:
        """Against the best level."""
        return self.track.direction.loss(value / self.best.level)


class RunHistory(NamedTuple):
    runs: list[DatedRun]
    tracks: list[TrackHistory]
    notes: list[Finding]

    def with_notes(self, first: Sequence[Finding]) -> "RunHistory":
        return self._replace(notes=[*first, *self.notes])

    @property
    def changes(self) -> list[LevelChange]:
        """Steps and drifts, in date order."""
        changes = (change for history in self.tracks for change in history.changes)
        return sorted(changes, key=lambda change: (change.first.run.started, change.first.run.name))


def follow(
    runs: Sequence[DatedRun], metrics: Sequence[str] = (), only: Sequence[str] = (), named: Path | None = None
) -> RunHistory:
    """`runs` are in date order. With `named`, only the tracks that go through that run are followed."""
    pool = pool_of([run.digest._replace(run=run.name) for run in runs])
    samples = _chosen_samples(pool, runs, only, named)
    notes: list[Finding] = []
    valid = [sample for sample in samples if sample.entry.metrics]
    tracks = list(Tracker(runs, pool, notes).tracks(valid, metrics_meant(metrics, valid)))
    if named:
        tracks, runs = _through(named, tracks, runs)
    notes += _left_out(runs, samples)
    if not tracks:
        refusal = "There is no valid measurement to follow. `rockslab show RUN` tells more."
        raise LabError("\n".join([refusal, *texts(notes)]))
    tested = sum(len(track.figures) >= FEWEST_VALUES for track in tracks)
    rate = min(FALSE_ALARM_RATE, _FALSE_ALARM_RATE_OF_ALL_TRACKS / max(1, tested))
    return RunHistory(list(runs), [_history(track, rate) for track in tracks], list(dict.fromkeys(notes)))


def _chosen_samples(pool: Pool, runs: Sequence[DatedRun], only: Sequence[str], named: Path | None) -> list[Sample]:
    samples = pool.samples
    if only:
        facts = FactReader(pool)
        for condition in only:
            samples = facts.only(condition, samples)
    if named:
        cases = {case for run in runs if run.folder.path == named for case, _ in run.digest.cases}
        samples = [sample for sample in samples if sample.case in cases]
    return samples


def _through(named: Path, tracks: list[Track], runs: Sequence[DatedRun]) -> tuple[list[Track], list[DatedRun]]:
    """The tracks that go through one run, and the runs that are in those tracks."""
    tracks = [track for track in tracks if any(figure.run.folder.path == named for figure in track.figures)]
    in_a_track = {figure.run.name for track in tracks for figure in track.figures}
    return tracks, [run for run in runs if run.name in in_a_track]


def _left_out(runs: Sequence[DatedRun], samples: Sequence[Sample]) -> Iterator[Finding]:
    """The newest runs are named first."""
    if invalid := [sample.run for sample in reversed(samples) if not sample.entry.metrics]:
        yield Compared.INVALID_LEFT_OUT(
            measurements=counted(len(invalid), "invalid measurement"), runs=listed(invalid, 3)
        )
    if partial := [run.name for run in reversed(runs) if any(host.trouble for host in run.digest.hosts.values())]:
        yield Compared.PARTIAL_RUNS(runs=listed(partial, 3))


def _history(track: Track, false_alarm_rate: float) -> TrackHistory:
    levels = find_levels([figure.value for figure in track.figures], false_alarm_rate)

    def drift_or_step(pair: tuple[Segment, Segment]) -> object:
        """Neighbouring gradual edges in one direction are a single drift."""
        return (pair[1].level > pair[0].level,) if pair[1].is_gradual else pair[1].first

    edges = (list(pairs) for _, pairs in groupby(pairwise(levels.segments), drift_or_step))
    return TrackHistory(track, levels, [_change(track, pairs[0][0], pairs[-1][1]) for pairs in edges])


def _change(track: Track, old: Segment, new: Segment) -> LevelChange:
    ends = (old.first, new.last) if new.is_gradual else (new.surely_before, new.surely_within)
    before, after = (track.figures[index] for index in ends)
    return LevelChange(
        track=track,
        before=old.level,
        after=new.level,
        first=track.figures[new.first],
        surely_before=before,
        surely_after=after,
        is_drift=new.is_gradual,
        suspects=suspects(before, after),
        bisect="" if new.is_gradual else bisect_command(track, before, after),
    )

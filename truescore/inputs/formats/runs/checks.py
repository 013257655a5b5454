"""Account for each run: its missing scores, and whether it is whole."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from truescore.core.notices import Notice, Topic
from truescore.inputs.fetch.addresses import source_name
from truescore.inputs.formats.runs import Run
from truescore.inputs.formats.runs.metrics import failures_of
from truescore.inputs.formats.runs.totals import share_held
from truescore.inputs.verdicts import CutShort

Key = TypeVar("Key")


def missing_scores(chosen: Iterable[tuple[Run, str]]) -> Iterator[Notice]:
    """One notice for each cause, with each system's count."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    totals: Counter[str] = Counter()
    for run, metric in chosen:
        failed = failures_of(run, metric)
        totals[run.system] += len(run.metrics[metric])
        for example, repeat, value in run.metrics[metric]:
            if (example, repeat) in failed or math.isnan(value):
                counts[failed.get((example, repeat), "the log holds no value")][run.system] += 1
    for cause, own in counts.items():
        amount = "1 score is" if own.total() == 1 else f"{own.total():,} scores are"
        text = f"{amount} read as missing, because {cause}: {_shares(own, totals)}."
        yield Notice(text, Topic.WARNING)


def counted_errors(chosen: Iterable[tuple[Run, str]]) -> Iterator[Notice]:
    """The same for errors that a tool counts in its total."""
    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    totals: Counter[str] = Counter()
    for run, metric in chosen:
        totals[run.system] += len(run.metrics[metric])
        for kind, count in run.errors.items():
            counts[run.harness, kind][run.system] += count
    for (harness, kind), own in sorted(counts.items(), key=lambda item: -item[1].total()):
        text = (
            f"Tries that ended in {kind} keep their score, or count as 0 without one, as in "
            f"{harness}: {_shares(own, totals)}."
        )
        yield Notice(text, Topic.WARNING)


def _shares(counts: Counter[str], totals: Counter[str]) -> str:
    parts = [f"{n:,} of {totals[system]:,} for {system}" for system, n in counts.most_common(5)]
    return ", ".join(parts) + (f", and some for {len(counts) - 5} more" if len(counts) > 5 else "")


def first_few(notices: Iterable[Notice], about: str) -> Iterator[Notice]:
    """A large folder may give hundreds of like notices, which would bury the rest."""
    by_topic = defaultdict(list)
    for notice in dict.fromkeys(notices):
        by_topic[notice.topic].append(notice)
    for topic, own in by_topic.items():
        yield from own[:8]
        if len(own) > 8:
            yield Notice(f"There are {len(own) - 8:,} more such notices about {about}.", topic)


@dataclass(frozen=True)
class UsedRun:
    """How one system's scores on one task came about."""

    system: str
    task: str
    metric: str | None  # None if it gave no scores
    complete: bool  # its newest log finished, and holds every sample that it declares
    path: Path
    held: int  # examples
    planned: float  # more than that if the log was cut short, by its share of tries
    contents: Mapping[str, str]  # these three are for `check_pairable`
    answers: Mapping[str, str]
    details: Mapping[str, Mapping[str, str]]


def account_for(
    used: Sequence[tuple[Run, str]], scored: Sequence[Run], unscored: Sequence[Run]
) -> tuple[UsedRun, ...]:
    """An older log may stand in for one that crashed, but then the run is not complete."""
    rivals = defaultdict(list)
    for run in scored:
        rivals[run.system, run.task, run.seed].append(run)
    accounts = []
    for run, metric in used:
        stands_in = any(
            other.started > run.started and other.examples & run.examples
            for other in rivals[run.system, run.task, run.seed]
        )
        complete = run.is_complete and not stands_in
        asked = run.contents, run.answers, run.details
        held = run.examples_held
        planned = held / (share_held(run, metric) or 1)
        accounts.append(
            UsedRun(run.system, run.task, metric, complete, run.path, held, planned, *asked)
        )

    for run in unscored:
        # It was never named by its settings, so it counts against every variant of its model.
        same_task = [other for other, _ in used if _is_variant(other.task, run.task)]
        later = [
            o for o in same_task if _is_variant(o.system, run.system) and o.started > run.started
        ]
        task_not_chosen = run.is_complete and not same_task
        if not later and not task_not_chosen:
            names = {other.system for other, _ in used if _is_variant(other.system, run.system)}
            for system in sorted(names or {run.system}):
                accounts.append(UsedRun(system, run.task, None, False, run.path, 0, 0, {}, {}, {}))
    return tuple(accounts)


def shares_held(runs: Iterable[UsedRun], key: Callable[[UsedRun], Key]) -> dict[Key, float]:
    """For each group of logs, the share that they hold of what was to be run."""
    held: dict[Key, float] = defaultdict(float)
    planned: dict[Key, float] = defaultdict(float)
    for run in runs:
        held[key(run)] += run.held
        planned[key(run)] += run.planned
    return {group: held[group] / size for group, size in planned.items() if size}


def cut_short_in_all(runs: Sequence[UsedRun]) -> CutShort | None:
    """The task of which even the fullest system's logs hold least, if that is not all of it."""
    fullest: dict[str, tuple[float, str]] = {}
    for (task, system), share in shares_held(runs, lambda run: (run.task, run.system)).items():
        fullest[task] = max(fullest.get(task, (0, "")), (share, system))
    if not fullest or min(fullest.values())[0] >= 1:
        return None
    task = min(fullest, key=fullest.__getitem__)
    share, system = fullest[task]
    cut = (r for r in runs if (r.task, r.system) == (task, system) and r.held < r.planned)
    return CutShort(source_name(next(cut).path), share)


def _is_variant(name: str, plain: str) -> bool:
    return name == plain or name.startswith(f"{plain} (")

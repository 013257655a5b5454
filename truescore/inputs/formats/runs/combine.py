"""What the evaluation harnesses share: runs, a choice of metric, and a check on their totals."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from truescore.core.errors import InputError, listing
from truescore.core.notices import Notice, Topic
from truescore.inputs.formats.runs import Run
from truescore.inputs.long_table import LongTable
from truescore.inputs.options import Reading
from truescore.inputs.request import Request
from truescore.inputs.tables.sheet import Labels

# Names are published, so secrets and the folders above a checkpoint's own stay out of them.
# Options for the connection change no score, and make no new system.
_PRIVATE = re.compile(
    r"(^|_)(key|token|secret|password|url|headers|connections|retries|timeout)$", re.IGNORECASE
)
_FOLDERS = re.compile(r"^/.*/(?=[^/]+/?$)")


@dataclass(frozen=True)
class UsedRun:
    """How one system's scores on one task came about."""

    system: str
    task: str
    metric: str | None  # None if it gave no scores
    complete: bool  # its newest log finished, and holds every sample that it declares


def combine(
    runs: Sequence[Run], options: Reading, request: Request
) -> tuple[LongTable, tuple[UsedRun, ...]]:
    wanted = options.score
    notes = [
        Notice(f"{run.path.name} holds no scores, and was left out.")
        for run in runs
        if not run.metrics
    ]
    scored = [run for run in runs if run.metrics]
    if not scored:
        raise InputError(
            f"{runs[0].path}: the log holds no per-sample scores. Score the run, log its samples "
            "and try again."
        )
    chosen = _choose_metrics(_latest(_told_apart(scored), notes), wanted, notes)
    _check_contents([run for run, _ in chosen])
    rows = []
    for run, metric in chosen:
        failed = {
            (f.example, f.repeat): f.cause for f in run.failures if f.metric in (None, metric)
        }
        rows += [(run, e, r, np.nan if (e, r) in failed else v) for e, r, v in run.metrics[metric]]
        notes += run.notes
        notes += [Notice(f"Scores are read as missing, because {c}.") for c in failed.values()]
    for run, metric in chosen:
        notes.extend(_compare_with_harness(run, metric))
    notes.append(
        Notice(f"The score is {listing(sorted({metric for _, metric in chosen}))}.", Topic.READING)
    )
    return LongTable(
        format=" and ".join(sorted({run.harness for run in scored})) + " logs",
        noun="system" if any(run.harness == "promptfoo" for run in scored) else "model",
        judge=Labels.of([row[0].system for row in rows]),
        subset=Labels.of([row[0].subsets.get(row[1], row[0].task) for row in rows]),
        example=Labels.of([row[1] for row in rows]),
        repeat=Labels.of([row[2] for row in rows]),
        score=np.array([row[3] for row in rows]),
        place=lambda row: f"{rows[row][0].path}, sample {rows[row][1]}",
        halves_are_ties=False,  # a half is partial credit
        notes=notes,
    ), tuple(UsedRun(run.system, run.task, metric, run.finished) for run, metric in chosen)


def _told_apart(runs: list[Run]) -> list[Run]:
    """Where one model ran one task under different options, put those options in the names."""
    for role in ("task", "system"):
        rivals = defaultdict(list)
        for run in runs:
            rivals[run.system, run.task].append(run)
        varied: dict[str, set[str]] = defaultdict(set)
        for group in rivals.values():
            options = [getattr(run, f"{role}_options") for run in group]
            varied[getattr(group[0], role)] |= {
                key
                for own in options
                for key in own
                if not _PRIVATE.search(key) and any(o.get(key) != own[key] for o in options)
            }
        runs = [_renamed(run, role, varied[getattr(run, role)]) for run in runs]
    return runs


def _renamed(run: Run, role: str, keys: set[str]) -> Run:
    options = getattr(run, f"{role}_options")
    suffix = ", ".join(
        f"{key}={_FOLDERS.sub('', str(options[key]))}" for key in sorted(keys) if key in options
    )
    name = f"{getattr(run, role)} ({suffix})" if suffix else getattr(run, role)
    return replace(run, task=name) if role == "task" else replace(run, system=name)


def _latest(runs: list[Run], notes: list[Notice]) -> list[Run]:
    rivals = defaultdict(list)
    for run in sorted(runs, key=lambda run: (run.finished, run.started, run.path.name)):
        rivals[run.system, run.task].append(run)
    for (system, task), group in rivals.items():
        if len(group) > 1:
            notes.append(
                Notice(
                    f"{system} has {len(group)} runs of {task}; the latest"
                    f"{' finished one' if group[-1].finished else ''}, "
                    f"{group[-1].path.name}, is used."
                )
            )
        if not group[-1].finished:
            notes.append(
                Notice(f"The run of {system} on {task} did not finish; its scores so far are used.")
            )
    return [group[-1] for _, group in sorted(rivals.items())]


def _choose_metrics(
    runs: list[Run], wanted: str | None, notes: list[Notice]
) -> list[tuple[Run, str]]:
    choices = [choice.strip() for choice in (wanted or "").split(";") if choice.strip()]
    chosen: list[tuple[Run, str]] = []
    for run in runs:
        matches = [run.default_metric] if run.default_metric else sorted(run.metrics)
        if choices:
            exact = [name for name in run.metrics if name in choices]
            matches = exact or [name for name in run.metrics if name.split(",")[0] in choices]
        if len(matches) > 1:
            raise InputError(
                f"{run.path}: the log has several scores: {listing(sorted(matches), 30)}. "
                f"Choose one, as in --score {sorted(matches)[0]}"
            )
        if matches:
            chosen.append((run, matches[0]))
        else:
            notes.append(
                Notice(
                    f"The run of {run.system} on {run.task} has no {wanted!r}, and was left out."
                )
            )
    if not chosen:
        offered = sorted({name for run in runs for name in run.metrics})
        raise InputError(
            f"{runs[0].path}: there is no score {wanted!r}. "
            f"Give --score one of {listing(offered, 30)}."
        )
    by_task: dict[str, str] = {}
    for run, metric in chosen:
        if by_task.setdefault(run.task, metric) != metric:
            raise InputError(
                f"{run.path}: {run.task} is scored by {metric!r} here and by "
                f"{by_task[run.task]!r} in another log. Choose one with --score."
            )
    return chosen


def _check_contents(runs: list[Run]) -> None:
    first: dict[tuple[str, str], tuple[str, Path]] = {}
    for run in runs:
        for example, content in run.contents.items():
            seen, where = first.setdefault((run.task, example), (content, run.path))
            if seen != content:
                raise InputError(
                    f"{run.path}: sample {example} of {run.task} is not the one that has this id "
                    f"in {where}, so the runs cannot be paired. Run both on the same data, in "
                    "the same order."
                )


def _compare_with_harness(run: Run, metric: str) -> list[Notice]:
    notes = [Notice(run.remarks[metric])] if metric in run.remarks else []
    by_example = defaultdict(list)
    for example, _, value in run.metrics[metric]:
        if np.isinf(value):
            raise InputError(
                f"{run.path}, sample {example}: the score is infinite. Score it again."
            )
        if not np.isnan(value):
            by_example[example].append(value)
    if len(by_example) < (run.expected_examples or 0):
        notes.append(
            Notice(
                f"The log of {run.system} on {run.task} has scores for {len(by_example):,} of the "
                f"{run.expected_examples:,} samples that were run."
            )
        )
    elif metric in run.reported and by_example:
        mean = sum(sum(values) / len(values) for values in by_example.values()) / len(by_example)
        if abs(mean - run.reported[metric]) > 1e-6:
            notes.append(
                Notice(
                    f"{run.harness} reports {run.reported[metric]:.4f} for {run.system} on "
                    f"{run.task}, but the {len(by_example):,} scored samples in its log average "
                    f"{mean:.4f}. The log may be incomplete."
                )
            )
    return notes

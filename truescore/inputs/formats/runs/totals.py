"""Where a tool states a score, ours equals it, or a notice gives both and the cause.

Any other difference is refused: the log was edited, or we do not know its definition.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

import numpy as np

from truescore.core.errors import InputError
from truescore.core.notices import Notice, Topic
from truescore.inputs.formats.runs import Group, Run, Scores
from truescore.inputs.formats.runs.metrics import Chosen
from truescore.inputs.long_table import ONLY_SUBSET

_MISSING = "counting the scores that are missing here; without them it is"
_BY_TRY = "counting every try alike; with every example alike it is"


def check_run(chosen: Chosen) -> Iterator[Notice]:
    run, metric = chosen.run, chosen.metric
    who = run.system if run.task == ONLY_SUBSET else f"{run.system} on {run.task}"
    ours, stated = _by_example(chosen.scores), run.reported.get(metric, math.nan)
    if not (whole := run.examples_held >= (run.expected_examples or 0)):
        text = (
            f"The log of {who} has scores for {run.examples_held:,} of the "
            f"{run.expected_examples:,} samples that were to be run."
        )
        if ours and not _agree(stated, mean := fmean(ours.values()), run):
            text += f" They average {mean:.4f}, where {run.harness} reports {stated:.4f}."
        yield Notice(text, Topic.WARNING)
    if not whole or not ours:
        return
    if notice := _difference(Group(who, stated, {run.task: 1}), who, {run.task: [chosen]}):
        yield notice
        return
    error = _standard_error(ours, chosen.clusters.of if chosen.clusters else {})
    stated = run.reported_errors.get(metric, math.nan)
    if error is not None and not _agree(stated, error, run):
        yield Notice(
            f"{run.harness} reports a standard error of {stated:.4f} for {who}, but its samples, "
            f"taken {'in clusters' if chosen.clusters else 'as independent'}, give {error:.4f}.",
            Topic.WARNING,
        )


def share_held(run: Run, metric: str) -> float:
    """Of the tries that were to be run.

    Samples that give a finished log's total are all of it, unless that may be chance: 105 of 120
    is also 175 of 200.
    """
    if run.examples_held >= (expected := run.expected_examples or 0):
        return run.share_of_tries
    stated = run.reported.get(metric, math.nan)
    gives_total = _agree(stated, _mean(run.metrics[metric], by_try=False), run)
    if run.finished and gives_total and not math.isnan(stated):
        fits_the_plan = _agree(stated, round(stated * expected) / expected, run)
        return run.examples_held / expected if fits_the_plan else 1.0
    return run.examples_held / expected


def check_groups(chosen: Sequence[Chosen]) -> tuple[dict[str, float], list[Notice]]:
    """Each subset's weight, where the tools' totals do not count every example alike."""
    parts: dict[str, dict[str, list[Chosen]]] = defaultdict(lambda: defaultdict(list))
    examples: dict[str, set[str]] = defaultdict(set)
    for each in chosen:
        for subset, own in each.by_subset().items():
            parts[each.run.system][subset].append(own)
            examples[subset].update(row[0] for row in own.scores)
    sizes = {subset: len(own) for subset, own in examples.items()}
    weights: dict[str, float] = {}
    notes: list[Notice] = []
    stated = {(c.run.system, c.group.name): (c.run, c.group) for c in chosen if c.group}
    for (system, name), (run, group) in stated.items():
        who = f"{system} on {name}"
        members = {subset: parts[system].get(subset, []) for subset in group.weights}
        if not all(members.values()):
            text = (
                f"{run.harness} reports {group.total:.4f} for {who}, over {len(members):,} subsets "
                f"of which {sum(map(bool, members.values())):,} were read."
            )
            notes.append(Notice(text, Topic.WARNING))
            continue
        # Runs that were joined from several logs have no total of their own.
        found = [each for own in members.values() for each in own]
        if all(each.group == group and each.run.is_complete for each in found):
            notes += filter(None, [_difference(group, who, members)])
        held = {s: len({row[0] for c in cs for row in c.scores}) for s, cs in members.items()}
        shares = _shares(group.weights)
        if np.allclose(list(shares.values()), list(_shares(held).values())):
            continue
        whole = sum(sizes[subset] for subset in shares)
        if not all(
            math.isclose(weights.setdefault(s, w * whole), w * whole) for s, w in shares.items()
        ):
            text = (
                f"The logs do not weigh the subsets of {name} alike. The first one's weights stand."
            )
            notes.append(Notice(text, Topic.WARNING))
        text = (
            f"{run.harness} does not weigh the {len(shares):,} subsets of {name} by their sizes. "
            "Its weights are the default here; --weights pooled counts every example alike."
        )
        notes.append(Notice(text, Topic.READING))
    return ({**sizes, **weights} if weights else {}), notes


def _shares(weights: Mapping[str, float]) -> dict[str, float]:
    return {subset: weight / sum(weights.values()) for subset, weight in weights.items()}


def _difference(group: Group, who: str, members: Mapping[str, list[Chosen]]) -> Notice | None:
    """Nothing if the total is ours; else how the tool came to its own."""
    run, metric = next((own[0].run, own[0].metric) for own in members.values())
    kept = {subset: [row for c in own for row in c.scores] for subset, own in members.items()}
    logged = {subset: [row for c in own for row in c.logged] for subset, own in members.items()}
    zeroed = {
        subset: [(e, r, 0.0 if math.isnan(value) else value) for e, r, value in rows]
        for subset, rows in logged.items()
    }

    def total(scores: Mapping[str, Scores], *, by_try: bool = False) -> float:
        means = {s: _mean(rows, by_try=by_try) for s, rows in scores.items()}
        return sum(share * means[subset] for subset, share in _shares(group.weights).items())

    if math.isnan(ours := total(kept)) or _agree(group.total, ours, run):
        return None
    opening = f"{run.harness} reports {group.total:.4f} for {who}"
    causes = [(total(kept, by_try=True), _BY_TRY)]
    causes += [(total(s, by_try=way), _MISSING) for s in (logged, zeroed) for way in (False, True)]
    if own := run.departures.get(metric):
        causes.append((own.total, f"{own.cause}; here it is"))
    for theirs, cause in causes:
        if _agree(group.total, theirs, run):
            return Notice(f"{opening}, {cause} {ours:.4f}.")
    raise InputError(
        f"{run.path}: {opening}, but the samples' {metric} averages {ours:.4f}. Either the log was "
        "edited, or that total is no mean of its samples. Give the log as it was written, or "
        "choose another metric with --score; to rank by the mean all the same, save the scores "
        "as a table with the columns model, example and score."
    )


def _by_example(scores: Scores) -> dict[str, float]:
    tries = defaultdict(list)
    for example, _, value in scores:
        if not math.isnan(value):
            tries[example].append(value)
    return {example: sum(values) / len(values) for example, values in tries.items()}


def _mean(scores: Scores, *, by_try: bool) -> float:
    values = (
        [v for *_, v in scores if not math.isnan(v)] if by_try else _by_example(scores).values()
    )
    return fmean(values) if values else math.nan


def _standard_error(by_example: dict[str, float], clusters: Mapping[str, str]) -> float | None:
    """Of the mean, cluster-robust with the factor G / (G - 1): the usual one if none is shared."""
    groups = [f"in {clusters[e]}" if e in clusters else f"only {e}" for e in by_example]
    residuals = np.array(list(by_example.values())) - fmean(by_example.values())
    totals = np.bincount(np.unique(groups, return_inverse=True)[1], residuals)
    if len(totals) < 2:
        return None
    return float(np.sqrt(totals @ totals * len(totals) / (len(totals) - 1)) / len(residuals))


def _agree(stated: float, ours: float, run: Run) -> bool:
    """To within the tool's rounding, or else what a notice's four decimals would show."""
    within = 0.51 * 10.0 ** -min(run.decimals, 4)
    return math.isnan(stated) or math.isclose(stated, ours, rel_tol=1e-6, abs_tol=within)

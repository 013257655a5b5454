"""How a leaderboard was scored and tested, what was set aside, and what calls for care."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal

from truescore.core.results import Record
from truescore.ranking.board import Board
from truescore.ranking.records import Standing
from truescore.render.article import Display
from truescore.render.labels import labels_in
from truescore.render.numbers import count, percent, whole
from truescore.render.tables.model import (
    Table,
    numbers,
    text,
)
from truescore.sections import Section
from truescore.sections.crossed import cited_for
from truescore.sections.ranking.core import Exclusion, LeaderboardResults
from truescore.sections.ranking.view import LeaderboardView

_FEW_UNITS = 30
# A kind of cluster that makes up a twentieth of all is absent from 60 one time in twenty.
_FEW_CLUSTERS = 60
_MUCH_DROPPED = 0.1


class Caution(Record):
    # Only method 1 found the last two. Their value is a skewness: one too great for its tests,
    # and the largest among the judges where it took Gaffke's test.
    kind: Literal[
        "few", "unequal", "lone", "dropped", "constant", "identical", "skewed", "skew_guard"
    ]
    value: float = 0
    names: list[str] = []


class Cautions(Record):
    found: list[Caution]


def _compute(board: Board, results: LeaderboardResults) -> Cautions:
    return Cautions(found=list(_find_cautions(board, results.leaderboard)))


def _find_cautions(board: Board, standings: list[Standing]) -> Iterator[Caution]:
    design, dropped = board.design, board.screened.dropped.sum()
    if design.units < _FEW_UNITS:
        yield Caution(kind="few", value=design.units)
    if design.effective_units < min(design.units / 2, 10 * _FEW_UNITS):
        yield Caution(kind="unequal", value=float(design.unit_weights.max()))
    if design.lone_unit_stratum:
        yield Caution(kind="lone")
    if (share := dropped / (dropped + board.examples)) > _MUCH_DROPPED:
        yield Caution(kind="dropped", value=share)
    if constant := [standing.judge for standing in standings if standing.low is None]:
        yield Caution(kind="constant", names=constant)
    twins, answers = defaultdict(list), board.estimator.answers
    for name, row in zip(board.judges, board.order, strict=True):
        twins[hashlib.sha256(answers[row].tobytes()).digest()].append(name)
    yield from (Caution(kind="identical", names=names) for names in twins.values() if names[1:])


def _show(view: LeaderboardView) -> Display:
    results, data = view.results, view.results.data
    tables = {"excluded": _excluded(results, view.terms.noun)}
    if isinstance(results.settings.weights, dict):
        tables["weights"] = _weights_table(results.settings.weights)
    references = ["rewardbench"] if data.rewardbench == 1 else []
    if data.is_mean:
        references += [
            "daniels",
            "efron",
            *(("bonett", "wilson") if data.are_verdicts else ("hall",)),
        ]
    return Display(
        facts={
            "few_clusters": data.clustering != "none" and data.units < _FEW_CLUSTERS,
            "reason": _exclusion_reason,
            "excluded_for": labels_in("ranking")["excluded_for"],
        },
        place="none",
        tables=tables,
        values={"excluded": whole(len(results.excluded))},
        references=references + ["gaffke"] * bool(data.guard) + cited_for(data.crossed),
        set_aside=list(_set_aside(results)),
    )


def _weights_table(weights: dict[str, float]) -> Table:
    values = list(weights.values())
    columns = [text("Subset", weights), numbers("Weight", values, "{:g}".format)]
    return Table(
        {"subset": list(weights), "weight": values},
        columns,
        caption="The weight given to each subset.",
    )


def _excluded(results: LeaderboardResults, noun: str) -> Table:
    names = [out.judge for out in results.excluded]
    reasons = [_exclusion_reason(out) for out in results.excluded]
    columns = [text(noun.capitalize(), names), text("Reason", reasons)]
    caption = f"Each {noun} that was left out of the ranking, and why."
    return Table({"judge": names, "reason": reasons}, columns, caption=caption)


def _exclusion_reason(exclusion: Exclusion) -> str:
    return str(
        labels_in("ranking")["excluded"][exclusion.cause].format(percent(exclusion.share, 1))
    )


def _set_aside(results: LeaderboardResults) -> Iterator[str]:
    for exclusion in results.excluded:
        yield f"Excluded {exclusion.judge}: {_exclusion_reason(exclusion)}."
    gaps = results.gaps
    if gaps.blank_by_judge:
        blanks = count(sum(gaps.blank_by_judge.values()), "score")
        fate = (
            f"dropped {count(gaps.dropped, 'example')} for all"
            if gaps.dropped
            else "counted as zero"
        )
        whose = count(len(gaps.blank_by_judge), results.data.noun)
        yield f"Blank or missing: {blanks} of {whose}; {fate}."
    if gaps.blank_repeats:
        yield f"Blank: {count(gaps.blank_repeats, 'repeat')} of examples that have other repeats."
    if gaps.unweighted_subsets:
        yield f"Left out for a weight of zero: {', '.join(gaps.unweighted_subsets)}."
    for caution in results[Cautions].found:
        text = labels_in("ranking")["cautions"][caution.kind]
        yield "Warning: " + text.format(
            names=", ".join(caution.names), share=percent(caution.value)
        )


def _show_arithmetic(view: LeaderboardView) -> Display | None:
    compared = view.results.data.is_mean and view.results.summary.pairs
    return Display(place="folded") if compared else None


SCORING = Section(
    "scoring", "ranking/scoring.html.j2", _show, _compute, record=Cautions, key="cautions"
)
ARITHMETIC = Section("arithmetic", "ranking/arithmetic.html.j2", _show_arithmetic)

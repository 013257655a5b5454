"""A leaderboard of published scores alone, and which pairs their examples could still decide."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from truescore.core.errors import InputError
from truescore.core.options import Chosen, non_defaults
from truescore.core.results import FloatOrNone, Record
from truescore.estimators.unpaired import Unpaired
from truescore.inputs.direction import refuse_unless_higher
from truescore.inputs.options import LeaderboardReading
from truescore.ranking.options import ScoreSettings
from truescore.ranking.unpaired import UnpairedBoard
from truescore.render.article import Display, Finding, show_table
from truescore.render.labels import labels_in
from truescore.render.numbers import span, whole
from truescore.render.tables.model import Table, deciding, numbers, text
from truescore.sections import Section
from truescore.sections.ranking.core import (
    FOR_SCORES_ALONE,
    Gaps,
    LeaderboardResults,
    ScoredSample,
    Subsets,
    ranking_fields,
)
from truescore.sections.ranking.published_stand_in import stands_in
from truescore.sections.ranking.view import LeaderboardView, Terms
from truescore.stats.multiplicity import passes

if TYPE_CHECKING:
    from truescore.inputs.score_list import ScoreList

_MOST_SHOWN = 50


class OpenPair(Record):
    """A pair that is not distinguishable. The last two are None where the scores cannot say."""

    a: int
    b: int
    best_p: FloatOrNone  # if every disagreement went one way
    could_decide: bool | None


class ScoresAlone(Record):
    are_shares: bool  # else they came with standard errors
    rounding: float  # how far tests let rounding move a score; zero where it is negligible
    uncounted: list[int]  # the shares that no whole number of right answers gives
    open_pairs: list[OpenPair]


def refuse_options_for_examples(chosen: Chosen) -> None:
    for declared, _ in non_defaults(*chosen.groups):
        if declared.key not in FOR_SCORES_ALONE:
            raise InputError(
                f"{declared.flag} needs a score for each example, and --sample-size reads one for "
                f"each system. Drop {declared.flag}."
            )


def rank_scores_alone(
    listed: ScoreList, chosen: Chosen
) -> tuple[UnpairedBoard, LeaderboardResults]:
    settings = chosen[ScoreSettings]
    if not (settings.lower_is_better or settings.higher_is_better):
        refuse_unless_higher([listed.measure], are_verdicts=False)
    estimator = Unpaired(listed.scores, listed.n, listed.se, listed.step, settings.alpha)
    board = UnpairedBoard.of(listed.judges, estimator, settings)
    sample = ScoredSample(
        noun=listed.noun,
        examples=board.examples,
        units=board.examples,
        effective_units=board.examples,
        df=board.comparisons.df,
        clustering="none",
        cluster_noun=None,
        most_repeats=1,
        are_verdicts=listed.se is None,
        are_fractions=bool(listed.scores.min() >= 0 and listed.scores.max() <= 1),
        has_ties=False,
        rewardbench=None,
        chance=None,
        guard=None,
        some_pass_fail=False,
        score_name=listed.measure.name,
        is_mean=True,
    )
    return board, LeaderboardResults(
        provenance=listed.provenance,
        reading=chosen[LeaderboardReading],
        settings=settings,
        data=sample,
        excluded=[],
        gaps=Gaps(
            dropped=0,
            dropped_by_subset={},
            blank_by_judge={},
            blank_repeats=0,
            unweighted_subsets=[],
        ),
        subsets=Subsets(
            names=list(board.subsets),
            n=[board.examples],
            weights=[1.0],
            scores=board.subset_scores.tolist(),
        ),
        **_ranking(board),
    )


def _ranking(board: UnpairedBoard) -> dict[str, Any]:
    fields, n = ranking_fields(board), board.estimator.n
    fields["leaderboard"] = [
        row.model_copy(update={"n": own})
        for row, own in zip(fields["leaderboard"], n.tolist(), strict=True)
    ]
    if np.ptp(n):  # there is then no one number of examples to multiply
        unknown = [None] * len(board.comparisons.gap)
        fields["pairs"] = fields["pairs"].model_copy(update={"examples_needed": unknown})
    if leader := fields["leader"]:  # its luck depends on how the systems' errors go together
        fields["leader"] = leader.model_copy(update={"expected": None})
    return fields


def _compute(board: UnpairedBoard, results: LeaderboardResults) -> ScoresAlone:
    """Nested examples give all pairs their best p at once, so those are corrected as a family."""
    estimator, pairs, settings = board.estimator, results.pairs, board.settings
    best, are_shares = estimator.best_paired(), estimator.se is None
    could = passes(np.nan_to_num(best), settings.correction, settings.alpha)
    return ScoresAlone(
        are_shares=are_shares,
        rounding=estimator.slack,
        uncounted=np.flatnonzero(np.isnan(estimator.counts[0]) & are_shares).tolist(),
        open_pairs=[
            OpenPair(
                a=pairs.a[at],
                b=pairs.b[at],
                best_p=best[at],
                could_decide=None if np.isnan(best[at]) else bool(could[at]),
            )
            for at in np.flatnonzero(~np.array(pairs.distinguishable, dtype=bool))
        ],
    )


def unpaired_terms(results: LeaderboardResults, terms: Terms) -> Terms:
    if not (found := results.find(ScoresAlone)):
        return terms
    words = labels_in("ranking")["unpaired"]["shares" if found.are_shares else "errors"]
    sizes = sorted(row.n for row in results.leaderboard)
    examples = whole(sizes[0]) if sizes[0] == sizes[-1] else span(whole(sizes[0]), whole(sizes[-1]))
    return replace(
        terms,
        **{key: value.format(terms.scale.level) for key, value in words.items()},
        examples=f"{examples} examples",
        more_data=labels_in("ranking")["unpaired"]["more_data"],
    )


def _show(view: LeaderboardView) -> Display:
    results, found = view.results, view.results[ScoresAlone]
    rows, is_tested = found.open_pairs, bool(results.summary.pairs)
    known = [row for row in rows if row.could_decide is not None]
    shown = [show_table("open_pairs")] if known else []
    return Display(
        facts={
            "found": found,
            "could": [row for row in known if row.could_decide],
            "never": [row for row in known if not row.could_decide],
            "most_shown": _MOST_SHOWN,
        },
        place="open" if rows else "none",
        # A page that stands in for a study has opened with the count of pairs, which is at 60.
        findings=[Finding("finding", 59 if stands_in(results) else 65)] if known else [],
        evidence=shown,
        tables={"open_pairs": _table(view, rows)},
        references=(["wilson", *["fisher", "newcombe"] * is_tested] if found.are_shares else [])
        + ["welch"] * (is_tested and not found.are_shares),
    )


def _table(view: LeaderboardView, rows: list[OpenPair]) -> Table:
    pairs, scale = [view.results.pairs.between(row.a, row.b) for row in rows], view.scale
    data: dict[str, list[Any]] = {
        "a": [view.judge(row.a) for row in rows],
        "b": [view.judge(row.b) for row in rows],
        "gap": [pair.gap for pair in pairs],
        "p": [pair.p for pair in pairs],
        "best_p": [row.best_p for row in rows],
        "could_decide": [row.could_decide for row in rows],
    }
    answers = [{True: "yes", False: "no", None: "unknown"}[row.could_decide] for row in rows]
    columns = [
        text("A", data["a"]),
        text("B", data["b"]),
        numbers(f"Gap{scale.gap_unit}", data["gap"], scale.gap),
        numbers("p, unpaired", data["p"], scale.p),
        numbers("p, at best", data["best_p"], scale.p),
        deciding(text("Could be decided", answers)),
    ]
    return Table(data, columns).only(range(min(len(rows), _MOST_SHOWN)))


SCORES_ALONE = Section(
    "scores-alone", "ranking/unpaired.html.j2", _show, _compute, record=ScoresAlone
)

"""Do the findings survive each other defensible choice?"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import get_args

import numpy as np

from truescore.core import rewardbench
from truescore.core.arrays import Bools, Floats, Ints, pair_index
from truescore.core.errors import InputError
from truescore.inputs.screening import zero_is_worst
from truescore.inputs.verdicts import Verdicts
from truescore.ranking.board import Board, make_board
from truescore.ranking.options import Correction, ScoreSettings
from truescore.ranking.subsets import BySubset, compare_by_subset
from truescore.render.article import Display, show_figure, show_table
from truescore.render.figures.layers import Mark
from truescore.render.figures.palette import BLUE, MUTED
from truescore.render.figures.plot import Plot
from truescore.render.figures.rows import Point, row_plot
from truescore.render.labels import labels_in
from truescore.render.numbers import whole
from truescore.render.tables.model import (
    Column,
    Table,
    deciding,
    fields_of,
    numbers,
    text,
    verdicts,
)
from truescore.sections import Section
from truescore.sections.ranking.alternatives import (
    Alternative,
    RankShift,
    Robustness,
    findings_on_other,
    findings_under,
    with_changes,
)
from truescore.sections.ranking.core import RankingResults
from truescore.sections.ranking.featured import featured_pair
from truescore.sections.ranking.hidden import searched_judges
from truescore.sections.ranking.omissions import without_each_subset
from truescore.sections.ranking.view import LABELLED, RankingView
from truescore.stats.multiplicity import find_hidden_differences, passes

_BIGGEST_MOVERS = 5
_COUNTS = {"pairs", "hidden"}  # which nearly every omission moves a little


def _compute(board: Board, results: RankingResults) -> Robustness | None:
    if not (pair := featured_pair(board)):
        return None
    alternatives = _try_alternatives(board, pair, searched_judges(board, results))
    return Robustness(alternatives=alternatives, rank_shift=_shift_in_ranks(board))


def _try_alternatives(board: Board, pair: tuple[int, int], among: int) -> list[Alternative]:
    """The page's own findings first, then one row for each change.

    The pairs of the first `among` judges are searched for subsets on which they differ.
    """
    settings, table = board.settings, compare_by_subset(board, list(pair))
    top, searched = board.judges[: settings.top], _subset_tests(board, among)

    def with_hidden(row: Alternative, on: Board, chosen: ScoreSettings) -> Alternative:
        decided = passes(on.comparisons.p(chosen.test), chosen.correction, chosen.alpha)
        own, count = searched, min(among, len(on.judges))
        rows: Ints | slice
        if row.choice == "weights" and (on.subsets, set(on.judges[:count])) == (
            board.subsets,
            set(board.judges[:count]),
        ):  # the tests within subsets stay as they are, and only the order changes
            order = np.array([board.judges.index(name) for name in on.judges[:count]], dtype=int)
            a, b = (order[each] for each in np.triu_indices(count, 1))
            rows = pair_index(np.minimum(a, b), np.maximum(a, b), count)
        else:
            own, rows = searched if on is board else _subset_tests(on, count), slice(None)
        found = own and _count_hidden(own.p(chosen.test)[rows], decided, on, count)
        return row.model_copy(update={"hidden_pairs": found})

    def under(choice: str, value: str, chosen: ScoreSettings) -> Alternative:
        row = findings_under(choice, value, board, chosen, top, pair, table)
        return with_hidden(row, board, chosen)

    def hidden_without(decided: Bools, subset: int) -> int | None:
        if not searched:
            return None
        p = np.delete(searched.p(settings.test), subset, axis=1)
        return _count_hidden(p, decided, board, among)

    rows = [under("none", "", settings)]
    for choice, value, data, changed in _other_data(board):
        # A choice that the data cannot bear, such as one that leaves no judge, does not apply.
        with suppress(InputError):
            other = make_board(data, _without_percentiles(changed), board.make_estimator)
            other = replace(other, watched=frozenset([*top, *(board.judges[j] for j in pair)]))
            row = findings_on_other(choice, value, other, changed, board, pair)
            rows.append(with_hidden(row, other, changed))
    for choice, values in (("test", board.estimator.tests), ("correction", get_args(Correction))):
        for value in values:
            if value != getattr(settings, choice):
                rows.append(under(choice, value, settings.model_copy(update={choice: value})))
    rows += without_each_subset(board, pair, table.p(settings.test)[0], hidden_without)
    return with_changes(rows)


def _subset_tests(board: Board, among: int) -> BySubset | None:
    if among < 2 or len(board.subsets) < 2:
        return None
    return compare_by_subset(board, list(range(among)))


def _count_hidden(p: Floats, decided: Bools, board: Board, among: int) -> int:
    """`p` is by subset, for the pairs of the first `among` judges; `decided` is for all pairs."""
    undecided = ~decided[pair_index(*np.triu_indices(among, 1), len(board.judges))]
    found = find_hidden_differences(p, undecided, len(decided) * p.shape[1], board.settings.alpha)
    return len(np.unique(found.pair))


def _shift_in_ranks(board: Board) -> RankShift | None:
    """Pooled ranks beside the page's own weights, or else the official ones, or else macro."""
    subsets, sizes = board.screened.subsets, np.bincount(board.screened.subset)
    weighting, weights = board.settings.weighting, board.screened.subset_weights
    if weights is None and rewardbench.version(subsets) == 1:
        official = rewardbench.official_weights(subsets)
        weighting, weights = "rewardbench", np.array([official[name] for name in subsets])
    elif weights is None:
        weighting, weights = "macro", np.full(len(sizes), 1 / len(sizes))
    if len(board.judges) < 2 or np.allclose(weights, sizes / sizes.sum(), rtol=1e-9, atol=0):
        return None
    pooled, weighted = (
        board.estimator.reweighted(w)[board.order] for w in (sizes.astype(float), weights)
    )
    if not np.isfinite(pooled + weighted).all():
        return None
    before, after = board.ranks_under(pooled), board.ranks_under(weighted)
    return RankShift(
        weighting=weighting,
        pooled_ranks=before.tolist(),
        weighted_ranks=after.tolist(),
        pooled_scores=pooled.tolist(),
        weighted_scores=weighted.tolist(),
        moved=int((before != after).sum()),
        largest_move=int(np.abs(before - after).max()),
    )


def _without_percentiles(settings: ScoreSettings) -> ScoreSettings:
    """The bootstrap's p-values come with the sign-flip test's, which spares its slow intervals."""
    return (
        settings.model_copy(update={"test": "sign-flip"})
        if settings.test == "bootstrap"
        else settings
    )


def _other_data(board: Board) -> Iterator[tuple[str, str, Verdicts, ScoreSettings]]:
    """The choices that change scores or units, and so need every pair compared again."""
    verdicts, settings, screened = board.verdicts, board.settings, board.screened
    changes = []
    if len(screened.subsets) > 1:
        official = ["rewardbench"] if rewardbench.version(verdicts.subsets) == 1 else []
        weightings = ["pooled", "macro", *official]
        changes += [("weights", name) for name in weightings if name != settings.weights]
    if board.has_ties and not settings.lower_is_better:
        changes.append(("ties", "zero" if settings.ties == "half" else "half"))
    gaps = screened.gaps.any() or any(out.cause == "coverage" for out in screened.excluded)
    if (gaps or verdicts.blank_repeats) and zero_is_worst(verdicts, settings):
        changes.append(("missing", "zero" if settings.missing == "common" else "common"))
    for choice, value in changes:
        yield choice, value, verdicts, settings.model_copy(update={choice: value})

    available = {"column": verdicts.column_clusters, "rewardbench": verdicts.code_clusters}
    for name, clusters in available.items():
        grouped = clusters is not None and len(np.unique(clusters)) < len(clusters)
        if grouped and name != verdicts.clustering:
            yield "clusters", name, verdicts.with_clustering(name), settings
    if board.design.clustered:
        yield "clusters", "none", verdicts.with_clustering("none"), settings
    if verdicts.observations.runs:
        yield "runs", "none", verdicts.without_runs(), settings


def _show(view: RankingView) -> Display | None:
    if not (tried := view.results.find(Robustness)):
        return None
    rows, shift = tried.alternatives, tried.rank_shift
    listed = [
        at for at, row in enumerate(rows) if row.choice != "without" or {*row.changes} - _COUNTS
    ]
    return Display(
        facts={
            "with_choice": view.with_choice,
            "better_of": view.better_of,
            "labelled": LABELLED,
            "is_cut": len(listed) < len(rows),
            "other_score": shift and labels_in("ranking")["other_score"][shift.weighting],
        },
        place="folded" if rows[1:] else "none",
        evidence=[
            show_table("robustness", rows=listed),
            *([show_figure("rank_shift")] if shift and shift.moved else []),
        ],
        tables={"robustness": _table(view, rows)},
        figures={"rank_shift": partial(_rank_shift, view, shift)} if shift else {},
    )


def _table(view: RankingView, rows: list[Alternative]) -> Table:
    scale = view.scale
    data = fields_of(rows, *Alternative.model_fields)
    leaders = [
        row.leaders[0] if len(row.leaders) == 1 else f"{len(row.leaders)} tied" for row in rows
    ]
    first = [
        name if not at or "leader" in row.changes else "unchanged"
        for at, (name, row) in enumerate(zip(leaders, rows, strict=True))
    ]

    def flagged(column: Column, finding: str) -> Column:
        return replace(column, marks=["changed" if finding in row.changes else "" for row in rows])

    columns = [
        text("Choice", map(view.choice, rows)),
        flagged(text("First", first), "leader"),
        deciding(numbers(f"Gap{scale.gap_unit}", data["gap"], scale.gap)),
        numbers("p, corrected", data["p_adjusted"], scale.p),
        flagged(verdicts("Told apart", data["distinguishable"]), "verdict"),
    ]
    leader, many = view.results.leader, len(view.results.leaderboard) > 2
    if leader and many:
        title = "Same lead, beyond luck" if leader.k == 1 else f"Same top {leader.k}, beyond luck"
        columns.insert(2, flagged(verdicts(title, data["top_verified"]), "verified"))
    if len(view.results.subsets.names) > 1:
        title = f"{view.terms.subsets.capitalize()} that differ"
        columns.append(flagged(numbers(title, data["differing_subsets"], whole), "subsets"))
    if many:
        counts = numbers("Pairs told apart", data["distinguishable_pairs"], whole)
        columns.append(flagged(counts, "pairs"))
    if many and rows[0].hidden_pairs is not None:
        title = f"Undecided pairs that differ on a {view.terms.subset}"
        columns.append(flagged(numbers(title, data["hidden_pairs"], whole), "hidden"))
    if changed := [column.title for column in columns if "changed" in (column.marks or ())]:
        columns = [replace(column, deciding=column.title in changed[:2]) for column in columns]
    data |= {key: ["; ".join(names) for names in data[key]] for key in ("leaders", "changes")}
    return Table(data, columns)


def _moved_judges(shift: RankShift) -> list[int]:
    """The leaders, then those further down whose rank moves most."""
    moves = [abs(a - b) for a, b in zip(shift.pooled_ranks, shift.weighted_ranks, strict=True)]
    rest = sorted((j for j in range(LABELLED, len(moves)) if moves[j]), key=lambda j: -moves[j])
    return [*range(min(LABELLED, len(moves))), *sorted(rest[:_BIGGEST_MOVERS])]


def _rank_shift(view: RankingView, shift: RankShift, width: int) -> Plot:
    results, judges = view.results, _moved_judges(shift)
    before = Mark(MUTED, filled=False, label="Pooled", dashes="")
    after = Mark(BLUE, "D", label=labels_in("ranking")["weightings"][shift.weighting], dashes="")
    pooled, weighted = shift.pooled_ranks, shift.weighted_ranks
    points = [Point(row, pooled[j], before, pooled[j], weighted[j]) for row, j in enumerate(judges)]
    points += [Point(row, weighted[j], after) for row, j in enumerate(judges)]
    names = [results.leaderboard[j].judge for j in judges]
    breaks = [LABELLED] if len(judges) > LABELLED else []
    return row_plot(width, names, points, "Rank", breaks=breaks, ranks=True)


ROBUSTNESS = Section("robustness", "ranking/robustness.html.j2", _show, _compute, record=Robustness)

"""Another source's published figures, beside the recomputed ones where there are any."""

from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any

from truescore.core.names import matching
from truescore.kinds.leaderboard.results import LeaderboardResults
from truescore.render.numbers import fixed, span, whole
from truescore.render.published_figures import Published
from truescore.render.tables.model import Column, Table, fields_of, numbers, text, verdicts

_four = partial(fixed, digits=4)


@dataclass(frozen=True)
class Replication:
    tables: dict[str, Table]
    matched: int = 0  # published judges that were recomputed
    largest_difference: float | None = None
    pairs: int = 0
    agreeing_pairs: int = 0
    confirmed_subsets: int | None = None
    extra_subsets: int = 0


def compare_published(published: Published, results: LeaderboardResults | None) -> Replication:
    board = results.leaderboard if results else []
    places = [_find(row.judge, [own.judge for own in board]) for row in published.scores]
    scores, differences = _scores(published, results, places)
    tables = {"published": scores}
    decided: list[bool | None] = []
    own = None
    if published.subsets:
        own = _breakdown(results, places)
        tables["published_subsets"], decided = _subsets(published, results, places, own)

    agreements = []
    if results and published.undecided is not None:
        undecided = {frozenset(pair) for pair in published.undecided}
        agreements = [
            results.pairs.between(a, b).distinguishable != (frozenset((i, j)) in undecided)
            for (i, a), (j, b) in combinations(enumerate(places, 1), 2)
            if a is not None and b is not None
        ]
    confirmed = decided.count(True)
    return Replication(
        tables,
        matched=len(differences),
        largest_difference=max(map(abs, differences), default=None),
        pairs=len(agreements),
        agreeing_pairs=sum(agreements),
        confirmed_subsets=confirmed if own else None,
        extra_subsets=sum(own) - confirmed if own else 0,
    )


def _find(name: str, judges: list[str]) -> int | None:
    matches = matching(name, judges)
    return judges.index(matches[0]) if len(matches) == 1 else None


def _interval(low: list[Any], high: list[Any], group: str) -> Column:
    cells = [span(_four(a), _four(b)) for a, b in zip(low, high, strict=True)]
    return Column("Interval", cells, order=low, group=group)


def _scores(
    published: Published, results: LeaderboardResults | None, places: list[int | None]
) -> tuple[Table, list[float]]:
    theirs = fields_of(published.scores, "judge", "score", "low", "high")
    data = {"judge": theirs.pop("judge"), **{f"published_{key}": c for key, c in theirs.items()}}
    columns = [
        text("Name", data["judge"]),
        numbers("Score", theirs["score"], _four, "Published"),
        _interval(theirs["low"], theirs["high"], "Published"),
    ]
    if results:
        for key in theirs:
            data[key] = [
                None if at is None else getattr(results.leaderboard[at], key) for at in places
            ]
        data["difference"] = [
            None if ours is None else ours - other
            for ours, other in zip(data["score"], theirs["score"], strict=True)
        ]
        columns += [
            numbers("Score", data["score"], _four, "Recomputed"),
            _interval(data["low"], data["high"], "Recomputed"),
            numbers("Difference", data["difference"], partial(_four, signed=True)),
        ]
    differences = [d for d in data.get("difference", []) if d is not None]
    return Table(data, columns, range(1, len(places) + 1)), differences


def _breakdown(results: LeaderboardResults | None, places: list[int | None]) -> list[bool] | None:
    """Which subsets separate the source's first two here."""
    for breakdown in results.breakdowns if results else []:
        if {breakdown.a, breakdown.b} == set(places[:2]):
            return breakdown.distinguishable
    return None


def _subsets(
    published: Published,
    results: LeaderboardResults | None,
    places: list[int | None],
    own: list[bool] | None,
) -> tuple[Table, list[bool | None]]:
    data = fields_of(published.subsets, "subset", "n")
    columns = [text("Subset", data["subset"]), numbers("n", data["n"], whole)]
    for side, key in enumerate(("published_a", "published_b")):
        data[key] = [row.scores[side] for row in published.subsets]
        columns.append(numbers(f"Rank {side + 1}", data[key], fixed, "Published"))
    if not results:
        return Table(data, columns), []

    index = {name: at for at, name in enumerate(results.subsets.names)}
    rows = [index.get(name) for name in data["subset"]]
    for side, (key, judge) in enumerate(zip(("score_a", "score_b"), places, strict=False)):
        data[key] = [
            None if judge is None or at is None else results.subsets.scores[judge][at]
            for at in rows
        ]
        columns.append(numbers(f"Rank {side + 1}", data[key], fixed, "Recomputed"))
    data["distinguishable"] = [None if own is None or at is None else own[at] for at in rows]
    return Table(data, [*columns, verdicts("Differ here", data["distinguishable"])]), data[
        "distinguishable"
    ]

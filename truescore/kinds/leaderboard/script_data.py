"""What the page's scripts need. The explorer gets finished text, and computes nothing."""

from typing import Any

from truescore.kinds.leaderboard.results import RankingResults
from truescore.kinds.leaderboard.shown import pair_rows, shown_judges
from truescore.render.numbers import Scale, roughly, whole


def script_data(results: RankingResults, scale: Scale) -> dict[str, Any]:
    data: dict[str, Any] = {
        "judges": [row.judge for row in results.leaderboard],
        "ranks": [row.rank for row in results.leaderboard],
        "subsets": results.subsets.names,
    }
    if results.featured:
        data["explorer"] = _explorer(results, scale)
    if results.mixer:
        data["mixer"] = {
            **results.mixer.model_dump(),
            "terms": [[float(f"{term:.6g}") for term in row] for row in results.mixer.terms],
            "scores": [
                [float(f"{score or 0:.12g}") for score in row] for row in results.subsets.scores
            ],
            "factor": scale.factor,
            "digits": scale.digits,
            "direction": -1 if results.settings.lower_is_better else 1,
        }
    return data


def _explorer(results: RankingResults, scale: Scale) -> dict[str, Any]:
    shown, pairs = shown_judges(results), results.pairs
    featured = results.featured.overall if results.featured else None

    def tested(source: Any, at: int) -> list[object]:
        interval = scale.gap_interval(source.low[at], source.high[at])
        p, decided = scale.p(source.p_adjusted[at]), int(source.distinguishable[at])
        return [scale.gap(source.gap[at]), interval, p, decided]

    def needed(at: int) -> list[str]:
        examples = pairs.examples_needed[at]
        return [roughly(examples)] if examples else []

    return {
        "shown": shown,
        "start": [featured.a, featured.b]
        if featured and max(featured.a, featured.b) < shown
        else [0, 1],
        "scores": [scale.score(row.score) for row in results.leaderboard[:shown]],
        "pairs": [
            tested(pairs, at) + needed(at) for at in pair_rows(len(results.leaderboard), shown)
        ],
        "n": list(map(whole, results.subsets.n)),
        "subsetScores": [list(map(scale.number, row)) for row in results.subsets.scores[:shown]],
        "breakdowns": {
            f"{each.a},{each.b}": [tested(each, s) for s in range(len(each.gap))]
            for each in results.breakdowns
        },
    }

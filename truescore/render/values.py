"""The computed values that an author's prose may quote by name."""

from truescore.render.numbers import Scale, fixed, percent, whole
from truescore.results import EnsembleResults, LeaderboardResults, Results


def quotable_values(results: Results) -> dict[str, str]:
    if isinstance(results, LeaderboardResults):
        return _of_leaderboard(results)
    if isinstance(results, EnsembleResults):
        return _of_ensemble(results)
    return {"trials": whole(results.settings.trials), "settings": whole(len(results.cases))}


def _of_leaderboard(results: LeaderboardResults) -> dict[str, str]:
    scale, board = Scale.of(results), results.leaderboard
    values = {
        "judges": whole(len(board)),
        "examples": whole(results.data.examples),
        "subsets": whole(len(results.subsets.names)),
        "excluded": whole(len(results.excluded)),
        "pairs": whole(results.summary.pairs),
        "distinguishable_pairs": whole(results.summary.distinguishable),
        "distinguishable_neighbours": whole(results.summary.adjacent_distinguishable),
        "tiers": whole(board[-1].tier),
        "level": scale.level,
        "leader": board[0].judge,
        "leader_score": scale.score(board[0].score),
    }
    if featured := results.featured:
        pair = featured.overall
        values |= {
            "runner_up": board[1].judge,
            "runner_up_score": scale.score(board[1].score),
            "a": board[pair.a].judge,
            "b": board[pair.b].judge,
            "gap": scale.points(pair.gap),
            "gap_interval": scale.gap_interval(pair.low, pair.high),
            "p_adjusted": scale.p(pair.p_adjusted),
            "verdict": "distinguishable" if pair.distinguishable else "not distinguishable",
            "differing_subsets": whole(sum(featured.by_subset.distinguishable)),
        }
    for row in board:
        values[f"score:{row.judge}"] = scale.score(row.score)
        values[f"interval:{row.judge}"] = scale.interval(row.low, row.high)
        values[f"rank:{row.judge}"] = whole(row.rank)
    subsets = results.subsets
    return values | {
        f"n:{name}": whole(n) for name, n in zip(subsets.names, subsets.n, strict=True)
    }


def _of_ensemble(results: EnsembleResults) -> dict[str, str]:
    found = results.geometry
    values = {
        "judges": whole(len(results.panel)),
        "prompts": whole(results.data.prompts),
        "candidates": whole(results.data.candidates),
        "disagreement": fixed(found.disagreement.value),
    }
    if results.best_of_k:
        last = results.best_of_k[-1]
        values |= {
            "common_mode": fixed(found.common_mode.value),
            "effective_judges": fixed(found.effective_judges.value, 2),
            "k": whole(last.k),
            "excess": fixed(last.excess.value),
            "regret": fixed(last.regret.value),
            "tied_top": percent(results.data.tied_top_share),
        }
    return values

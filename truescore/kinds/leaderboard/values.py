"""The computed values that an author's prose may quote by name."""

from truescore.kinds.leaderboard.view import RankingView
from truescore.render.numbers import whole


def quotable_values(view: RankingView) -> dict[str, str]:
    results = view.results
    scale, board = view.scale, results.leaderboard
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
    if results.leader:
        values["leader_p"] = scale.p(results.leader.p)
    if hidden := results.hidden:
        values |= {
            "undecided_pairs": whole(hidden.undecided),
            "hidden_pairs": whole(hidden.differing),
            "hidden_both_ways": whole(hidden.both_ways),
        }
    for row in board:
        values[f"score:{row.judge}"] = scale.score(row.score)
        values[f"interval:{row.judge}"] = scale.interval(row.low, row.high)
        values[f"rank:{row.judge}"] = whole(row.rank)
    subsets = results.subsets
    return values | {
        f"n:{name}": whole(n) for name, n in zip(subsets.names, subsets.n, strict=True)
    }

"""The tables of the verified top and of hidden differences."""

from typing import Any

from truescore.kinds.leaderboard.view import RankingView
from truescore.render.numbers import whole
from truescore.render.tables.model import Table, numbers, text, verdicts


def leader_table(view: RankingView) -> Table:
    rows = [view.results.leader] if view.results.leader else []
    data: dict[str, list[Any]] = {
        "k": [row.k for row in rows],
        "inside": [view.judge(row.inside) for row in rows],
        "outside": [view.judge(row.outside) for row in rows],
        "p": [row.p for row in rows],
        "verified": [row.verified for row in rows],
    }
    columns = [
        text("Inside", data["inside"]),
        text("Outside", data["outside"]),
        numbers("K", data["k"], whole),
        numbers("p", data["p"], view.scale.p),
        verdicts("Verified", data["verified"]),
    ]
    caption = (
        "Whether the first K are verified as the best K: the pair across the cut with the largest "
        f"unadjusted p, from the {view.terms.test}."
    )
    return Table(data, columns, caption=caption)


def hidden_table(view: RankingView) -> Table:
    results, hidden, scale = view.results, view.results.hidden, view.scale
    keys = ("a", "b", "gap", "subset", "subset_gap", "p", "p_adjusted")
    data: dict[str, list[Any]] = {key: [] for key in keys}
    if hidden:
        pairs = list(zip(hidden.a, hidden.b, strict=True))
        gaps = {pair: results.pairs.between(*pair).gap for pair in set(pairs)}
        data |= {key: getattr(hidden, key) for key in ("subset_gap", "p", "p_adjusted")}
        data["a"], data["b"] = (list(map(view.judge, side)) for side in (hidden.a, hidden.b))
        data["gap"] = [gaps[pair] for pair in pairs]
        data["subset"] = [results.subsets.names[s] for s in hidden.subset]
    columns = [
        text("A", data["a"]),
        text("B", data["b"]),
        numbers(f"Gap overall{scale.gap_unit}", data["gap"], scale.gap),
        text(view.terms.subset.capitalize(), data["subset"]),
        numbers(f"Gap there{scale.gap_unit}", data["subset_gap"], scale.gap),
        numbers("Adjusted p", data["p_adjusted"], scale.p),
    ]
    caption = f"Each {view.terms.subset} on which a pair that is undecided overall differs."
    return Table(data, columns, caption=caption)

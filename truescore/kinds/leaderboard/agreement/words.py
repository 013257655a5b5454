"""The names and scales that an audit's findings, tables and figures share."""

from typing import Any

from truescore.kinds.leaderboard.view import View
from truescore.render.labels import labels_in
from truescore.render.numbers import Scale

COEFFICIENTS = ("kappa", "weighted-kappa", "spearman")


def words() -> dict[str, Any]:
    return labels_in("leaderboard/agreement")


def always(answer: str, form: str) -> str:
    """What a judge does that gives only this answer."""
    phrases = words()["always"]
    return str(phrases["sides"][answer] if form == "sides" else phrases["other"].format(answer))


def shares_scale(view: View) -> Scale:
    """Accuracies and leans are percentages and points, whatever the leaderboard ranks by."""
    return Scale(percent=True, digits=1, alpha=view.scale.alpha)


def scale_for(measure: str, view: View) -> Scale:
    if measure in COEFFICIENTS:
        return Scale(percent=False, digits=3, alpha=view.scale.alpha)
    return shares_scale(view)

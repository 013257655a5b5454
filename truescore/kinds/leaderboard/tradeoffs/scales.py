"""How costs and further metrics are written."""

from dataclasses import replace

from truescore.kinds.leaderboard.tradeoffs.results import Frontier, Metric
from truescore.render.numbers import Scale, digits_for


def metric_scale(metric: Metric, alpha: float) -> Scale:
    scale = Scale.fitting(metric.se, percent=metric.are_fractions, alpha=alpha, unit=metric.unit)
    return scale if scale.percent else _showing_each(scale, metric.score, metric.se)


def cost_scale(frontier: Frontier, alpha: float) -> Scale:
    scale = Scale(percent=False, digits=0, alpha=alpha, unit=frontier.unit)
    return _showing_each(scale, frontier.cost, frontier.se)


def in_prose(scale: Scale, value: float) -> str:
    """One cost to three digits, without the decimals that the smallest in its table needs."""
    digits = min(scale.digits, digits_for(abs(value) / 10))
    return replace(scale, digits=max(digits, _fewest_digits(scale))).score(value)


def _fewest_digits(scale: Scale) -> int:
    return 2 if scale.unit in ("$", "€", "£") else 0


def _showing_each(scale: Scale, values: list[float], errors: list[float]) -> Scale:
    """Costs span decades and may have no error, so the smallest decides the decimals too."""
    sizes = [abs(value) for value in values if value]
    digits = max(
        digits_for(min(sizes, default=0)),
        digits_for(max(sizes, default=0) / 10),
        digits_for(max(errors)) if max(errors) else 0,
    )
    return replace(scale, digits=max(digits, _fewest_digits(scale)))

"""Where an axis is marked, and with what words."""

import math
from datetime import UTC, datetime, timedelta
from itertools import count

import numpy as np

Ticks = dict[float, str]
ROUND_STEPS = (1, 2, 5, 10)
_DAY = 86_400
_SECONDS = (1, 10, 60, 300, 900, 3600, 3 * 3600, 6 * 3600, 12 * 3600)
_SECONDS_IN_STEP = (*_SECONDS, *(days * _DAY for days in (1, 2, 4, 7, 14)))
_MONTHS_IN_STEP = (1, 2, 3, 6, 12, 24, 60, 120, 600, 1200, 6000, 12_000, 60_000)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def round_ticks(low: float, high: float, most: int, *, whole: bool = False) -> Ticks:
    """Multiples of the smallest round step of which `most` span the axis, and at least two."""
    power = math.floor(math.log10((high - low) / most))
    steps = [(step, at) for at in range(power - 1, power + 2) for step in ROUND_STEPS[:-1]]
    steps = [(step, at) for step, at in steps if at >= 0 or not whole] or [(1, 0)]
    wide_enough = next(
        (n for n, (step, at) in enumerate(steps) if step * 10.0**at * most >= high - low)
    )
    for step, at in reversed(steps[: wide_enough + 1]):
        if len(places := _multiples(low, high, step * 10.0**at)) > 1:
            break
    return {place: _worded(place, at) for place in places}


def log_ticks(low: float, high: float, most: int) -> Ticks:
    """Powers of ten, and three times each where there is room."""
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for stride in count():
        steps = [(step, at) for at in powers[:: stride or 1] for step in (1, 3)[: 1 + (not stride)]]
        ticks = {x: _worded(x, at) for step, at in steps if low <= (x := step * 10.0**at) <= high}
        if len(ticks) <= most + 1:
            break
    return ticks


def date_ticks(low: float, high: float, most: int) -> Ticks:
    """Of days since 1970. A second line gives the year, or the day, wherever that changes."""
    seconds = (high - low) * _DAY / (most + 1)
    if step := next((step for step in _SECONDS_IN_STEP if step >= seconds), None):
        places = [place / _DAY for place in _multiples(low * _DAY, high * _DAY, step)]
        clock = "{0:%H:%M}" if step >= 60 else "{0:%H:%M:%S}"
        own, shared = ("{0.day} {0:%b}", "{0:%Y}") if step >= _DAY else (clock, "{0.day} {0:%b %Y}")
    else:
        step = next(step for step in _MONTHS_IN_STEP if step * 30.5 * _DAY >= seconds)
        first, last = np.array([low, high], "int64").astype("datetime64[D]").astype("datetime64[M]")
        months = np.arange(first, last + 1)
        days = months[months.astype(int) % step == 0].astype("datetime64[D]").astype(int)
        places = [float(day) for day in days if low <= day <= high]
        own, shared = ("{0:%Y}", "") if step >= 12 else ("{0:%b}", "{0:%Y}")
    ticks, before = {}, ""
    for place in places:
        moment = _EPOCH + timedelta(seconds=round(place * _DAY))
        below = shared.format(moment)
        ticks[place] = own.format(moment) + (f"\n{below}" if below != before else "")
        before = below
    return ticks


def _multiples(low: float, high: float, step: float) -> list[float]:
    first, last = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9)
    return [times * step for times in range(first, last + 1)]


def _worded(place: float, power: int) -> str:
    """To the digit of `10 ** power`, with an exponent where that saves a row of zeros."""
    if -6 <= power <= 6:
        words = f"{place:,.{max(0, -power)}f}"
    elif place:
        digits = max(0, math.floor(math.log10(abs(place)) + 1e-9) - power)
        words = np.format_float_scientific(place, digits, unique=False, trim="-", exp_digits=1)
    else:
        words = "0"
    return words.replace("-", "−").replace("+", "")

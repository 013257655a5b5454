"""Leaderboards of continuous scores, which cannot be collapsed to counts."""

from collections.abc import Callable

import pandas as pd
import peers
import simulated
from bench import Row


def _row(
    name: str, work: str, table: Callable[[], pd.DataFrame], target: float, long: bool = False
) -> Row:
    return Row(
        name,
        f"`report`, {work}",
        lambda bench: bench.report(simulated.long(table()) if long else table()),
        target,
        peers={peers.JOINTLY: lambda bench: peers.scipy_jointly(table(), bench)},
    )


ROWS = [
    _row("lognormal", "100 × 500 lognormal scores", lambda: simulated.costs(100, 500), 1 / 4),
    _row(
        "normal-subsets",
        "20 × 10,000 normal scores in 200 subsets",
        lambda: simulated.verdicts(20, simulated.subsets(200, 50), uneven=True, continuous=True),
        1 / 3,
    ),
    _row(
        "normal-long",
        "20 × 50,000 normal scores, long CSV",
        lambda: simulated.verdicts(20, simulated.subsets(1, 50_000), continuous=True),
        1 / 4,
        long=True,
    ),
]

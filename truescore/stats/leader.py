"""Are the first K really the best K?

They are verified if every pair across the cut differs by an unadjusted two-sided test (Hung and
Fithian, arXiv 1610.03944; for any covariance, Sood, arXiv 2503.01065).
"""

from dataclasses import dataclass

import numpy as np

from truescore.core.arrays import Floats, Ints


@dataclass(frozen=True)
class TopCheck:
    """The pair across the cut with the largest p-value, by the judges' positions."""

    inside: int
    outside: int
    p: float
    verified: bool


def verify_top(merit: Floats, a: Ints, b: Ints, p: Floats, k: int, alpha: float) -> TopCheck:
    """`merit` is each judge's score, higher being better; `p` is for all pairs (a, b).

    K must be below the number of judges. A tie across the cut is never verified.
    """
    place = np.argsort(np.argsort(-merit, kind="stable"))
    across = np.flatnonzero((place[a] < k) != (place[b] < k))
    p = np.where(merit[a[across]] == merit[b[across]], 1.0, p[across])
    # Of equal p-values, the pair nearest the cut says most.
    worst = np.lexsort((np.abs(place[a[across]] - place[b[across]]), -p))[0]
    inside, outside = sorted((a[across[worst]], b[across[worst]]), key=lambda judge: place[judge])
    return TopCheck(int(inside), int(outside), float(p[worst]), bool(p[worst] < alpha))

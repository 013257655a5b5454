"""The `[published]` table of `study.toml`: another source's figures."""

from truescore.core.options import Options


class PublishedScore(Options):
    judge: str
    score: float
    low: float | None = None
    high: float | None = None


class PublishedSubset(Options):
    subset: str
    n: int
    scores: tuple[float, float]  # of the first two published judges


class Published(Options):
    """Another source's figures, to set beside the recomputed ones."""

    credit: str
    scores: tuple[PublishedScore, ...]
    undecided: tuple[tuple[int, int], ...] | None = None  # pairs of published ranks
    subsets: tuple[PublishedSubset, ...] = ()  # those that separate the first two
    excluded: tuple[str, ...] = ()

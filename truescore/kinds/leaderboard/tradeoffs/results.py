"""The results of further metrics and cost. Judges are referred to by their leaderboard place."""

from truescore.core.results import FloatOrNone, Record


class Metric(Record):
    """A further metric. Each list has a value for each judge."""

    name: str
    lower_is_better: bool
    unit: str | None  # "" for a cost or time of unknown unit
    are_fractions: bool
    examples: int  # on which every judge has a value
    score: list[float]
    se: list[float]
    low: list[float | None]
    high: list[float | None]
    rank: list[int]
    rank_low: list[int]
    rank_high: list[int]
    beats_leader: list[int]  # distinguishably better here than each judge that is first by score


class Bargain(Record):
    """The cheapest judge that is not distinguishably worse than the leader, if it costs less."""

    judge: int
    largest_loss: FloatOrNone  # the losing end of the pair's interval
    is_worse_alone: bool  # by the pair's own test, before the correction for all pairs
    saving: float  # the leader's cost minus this judge's
    saving_low: FloatOrNone
    saving_high: FloatOrNone
    saving_is_distinguishable: bool


class Frontier(Record):
    """Each list has a value for each judge."""

    column: str
    unit: str
    cost: list[float]
    se: list[float]
    low: list[float]
    high: list[float]
    beaten_by: list[int | None]  # the best judge that costs no more; None on the frontier
    leader: int  # the cheapest of those that are first
    is_cheapest: bool  # no judge costs less than the leader
    bargain: Bargain | None


class TradeoffResults(Record):
    metrics: list[Metric] = []
    frontier: Frontier | None = None

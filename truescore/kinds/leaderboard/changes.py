"""What new data changed in a leaderboard: who is on it, who leads, and which verdicts flipped."""

from collections.abc import Iterator, Sequence

from truescore.kinds.leaderboard.results import RankingResults
from truescore.render.numbers import count, whole

_MOST_NAMED = 5
Verdicts = dict[frozenset[str], str | None]  # each pair's distinguishably better judge


def describe_changes(old: RankingResults, new: RankingResults) -> Iterator[str]:
    """Plain sentences, and none if the judges, the examples' number and the verdicts stand."""
    before, after = ([row.judge for row in each.leaderboard] for each in (old, new))
    excluded = {row.judge for row in new.excluded}
    gone = [judge for judge in before if judge not in after]
    for verb, judges in (
        ("Added", [judge for judge in after if judge not in before]),
        ("Removed", [judge for judge in gone if judge not in excluded]),
        ("Now excluded", [judge for judge in gone if judge in excluded]),
    ):
        if judges:
            yield f"{verb}: {_some(judges)}."
    if old.data.examples != new.data.examples:
        yield f"Examples: {whole(new.data.examples)}, from {whole(old.data.examples)}."
    if _leaders(old) != _leaders(new):
        yield f"First by score is now {_first(new)}; it was {_first(old)}."
    yield from _flips(_verdicts(old), _verdicts(new))


def _leaders(results: RankingResults) -> list[str]:
    return sorted(row.judge for row in results.leaderboard if row.rank == 1)


def _first(results: RankingResults) -> str:
    leaders = _leaders(results)
    return f"a tie of {_some(leaders)}" if leaders[1:] else leaders[0]


def _verdicts(results: RankingResults) -> Verdicts:
    judges, pairs = [row.judge for row in results.leaderboard], results.pairs
    return {
        frozenset((judges[a], judges[b])): judges[a] if decided else None
        for a, b, decided in zip(pairs.a, pairs.b, pairs.distinguishable, strict=True)
    }


def _flips(old: Verdicts, new: Verdicts) -> Iterator[str]:
    shared = [pair for pair in new if pair in old]
    flipped = [pair for pair in shared if old[pair] != new[pair]]
    if flipped:
        yield f"The verdict changed for {count(len(flipped))} of {count(len(shared), 'pair')}."
    reversals_first = sorted(flipped, key=lambda pair: not (old[pair] and new[pair]))
    for pair in reversals_first[:_MOST_NAMED]:
        if better := new[pair]:
            (worse,) = pair - {better}
            was = "the reverse held" if old[pair] else "they were not distinguishable"
            yield f"Now {better} is distinguishably better than {worse}; before, {was}."
        else:
            names = " and ".join(sorted(pair))
            yield f"Now {names} are not distinguishable; before, {old[pair]} was better."


def _some(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {count(more)} more" if more > 0 else "")

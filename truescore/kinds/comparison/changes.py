"""What new runs changed in a comparison."""

from collections.abc import Iterator

from truescore.kinds.comparison.results import ComparisonResults
from truescore.kinds.comparison.scales import scale_of
from truescore.render.numbers import whole


def describe_changes(old: ComparisonResults, new: ComparisonResults) -> Iterator[str]:
    if old.decision != new.decision:
        yield f"The decision is now {new.decision}; it was {old.decision}."
    if old.passed != new.passed:
        yield "The gate now passes; it failed." if new.passed else "The gate now fails; it passed."
    then, now = (scale_of(each).gap(each.gap) for each in (old, new))
    if then != now:
        yield f"The gap{scale_of(new).gap_unit} is now {now}; it was {then}."
    if old.n != new.n:
        yield f"Examples: {whole(new.n)}, from {whole(old.n)}."

"""Findings on how the numbers were made: the score, the arithmetic and the references."""

from collections.abc import Iterable
from dataclasses import dataclass

from truescore.kinds.leaderboard.view import RankingView
from truescore.render.labels import labels_in


@dataclass(frozen=True)
class Method:
    judges: int
    several_pairs: bool
    verifies_top: bool
    subsets: int | None  # if there are several
    repeats: int | None  # the most that were averaged, if several
    excluded: int
    excluded_for: list[str]
    examples_read: int
    not_rewardbench_score: bool
    lacks_rewardbench_ties: bool
    clustered: bool
    extended_for_skew: bool


@dataclass(frozen=True)
class Arithmetic:
    bootstraps: bool
    flips_signs: bool
    agree_everywhere: bool
    agreed_subsets: list[str]


@dataclass(frozen=True)
class Reference:
    opening: str
    journal: str = ""
    volume: str = ""


def find_method(view: RankingView) -> Method:
    results, data = view.results, view.results.data
    subsets, causes = len(results.subsets.names), {out.cause for out in results.excluded}
    return Method(
        judges=len(results.leaderboard),
        verifies_top=results.leader is not None and results.summary.pairs > 1,
        several_pairs=results.summary.pairs > 1,
        subsets=subsets if subsets > 1 else None,
        repeats=data.most_repeats if data.most_repeats > 1 and data.is_mean else None,
        excluded=len(results.excluded),
        excluded_for=[labels_in("leaderboard")["excluded_for"][cause] for cause in sorted(causes)],
        examples_read=data.examples + results.gaps.dropped,
        not_rewardbench_score=data.rewardbench == 1 and results.settings.weighting != "rewardbench",
        lacks_rewardbench_ties=data.rewardbench == 2,
        clustered=data.clustering != "none",
        extended_for_skew=data.is_mean and not data.are_verdicts,
    )


def find_arithmetic(view: RankingView) -> Arithmetic | None:
    results, test = view.results, view.results.settings.test
    if not results.featured or not results.data.is_mean:
        return None
    names = results.subsets.names
    agreed = [names[s] for s in results.featured.perfect_agreement]
    return Arithmetic(test != "sign-flip", test != "bootstrap", len(agreed) == len(names), agreed)


def find_references(view: RankingView, further: Iterable[str]) -> list[Reference]:
    """The sources of the methods that this page used, in the order of their authors."""
    data = view.results.data
    keys: list[str] = [view.results.settings.correction]
    if data.is_mean:
        keys += ["daniels", "efron", *(("bonett", "wilson") if data.are_verdicts else ("hall",))]
    if data.guard:
        keys.append("gaffke")
    if view.results.leader and len(view.results.leaderboard) > 2:
        keys += ["hung", "sood"]
    if data.rewardbench == 1:
        keys.append("rewardbench")
    known = [Reference(*labels_in("leaderboard")["references"][key]) for key in keys]
    return sorted([*known, *map(Reference, further)], key=lambda reference: reference.opening)

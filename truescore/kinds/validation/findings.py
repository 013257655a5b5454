"""What the simulations show, decided before the page words it."""

from dataclasses import dataclass
from statistics import fmean

from truescore.kinds.validation.names import names_of
from truescore.kinds.validation.results import Rate, Setting, ValidationResults


@dataclass(frozen=True)
class Miss:
    setting: str
    rate: float


@dataclass(frozen=True)
class Record:
    """How one method did on one measure, over some settings."""

    settings: int
    held: int
    misses: list[Miss]
    lowest: float
    highest: float


@dataclass(frozen=True)
class Errors:
    default: Record  # among exchangeable judges
    textbook: Record
    unlike: Record  # the default, among judges of equal means and different shapes


@dataclass(frozen=True)
class Coverage:
    scores: Record
    null_gaps: Record
    real_gaps: Record
    textbook_scores: Record
    # Among exchangeable judges:
    default_held: int
    textbook_held: int
    held_in_all: bool
    exchangeable_real_gaps: Record


@dataclass(frozen=True)
class FairPower:
    """Mean power over the settings in which the textbook recipe keeps its error rate."""

    default: float
    textbook: float


@dataclass(frozen=True)
class Stressed:
    """Mean excess over its bound at one K, and how often one prompt passes its own."""

    k: int
    ratio: dict[str, float]
    exceedance: dict[str, float]


@dataclass(frozen=True)
class Experiment:
    name: str
    title: str
    wording: str


def experiments(results: ValidationResults) -> list[Experiment]:
    ordered = sorted(results.experiments, key=lambda name: names_of(name).order)
    return [Experiment(n, names_of(n).title, f"validation/{n}/section.html.j2") for n in ordered]


def record(cases: list[Setting], method: str, measure: str) -> Record:
    rates: dict[str, Rate] = {c.name: getattr(getattr(c, method), measure) for c in cases}
    misses = [Miss(name, rate.value) for name, rate in rates.items() if not rate.holds]
    values = [rate.value for rate in rates.values()]
    return Record(len(rates), len(rates) - len(misses), misses, min(values), max(values))


def errors(results: ValidationResults) -> Errors:
    alike = [case for case in results.cases if case.exchangeable]
    unlike = [case for case in results.cases if not case.exchangeable]
    return Errors(
        record(alike, "default", "family_error"),
        record(alike, "textbook", "family_error"),
        record(unlike, "default", "family_error"),
    )


def coverage(results: ValidationResults) -> Coverage:
    cases = results.cases
    alike = [case for case in cases if case.exchangeable]
    held = [
        sum(bool(each.score_coverage.holds and each.gap_coverage.holds) for each in method)
        for method in ([case.default for case in alike], [case.textbook for case in alike])
    ]
    return Coverage(
        record(cases, "default", "score_coverage"),
        record(cases, "default", "gap_coverage"),
        record(cases, "default", "real_gap_coverage"),
        record(cases, "textbook", "score_coverage"),
        held[0],
        held[1],
        held[0] == len(alike),
        record(alike, "default", "real_gap_coverage"),
    )


def fair_power(results: ValidationResults) -> FairPower | None:
    fair = [case for case in results.cases if case.textbook.family_error.holds]
    if not fair:
        return None
    return FairPower(
        fmean(case.default.power.value for case in fair),
        fmean(case.textbook.power.value for case in fair),
    )


def stressed(results: ValidationResults) -> Stressed:
    cases = results.stress
    return Stressed(
        cases[0].k[-2],
        {case.name: case.ratio[-2] for case in cases},
        {case.name: case.exceedance.value for case in cases if case.exceedance},
    )

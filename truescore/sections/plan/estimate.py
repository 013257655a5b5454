"""From a pilot, or an assumed disagreement, to each design that would find the gap."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from truescore.core.errors import InputError
from truescore.core.results import Provenance
from truescore.core.units import unit_of_score
from truescore.estimators import planning
from truescore.estimators.corrected import CorrectedScore
from truescore.estimators.mean import MeanScore
from truescore.estimators.planning import Doubt, Outlook
from truescore.inputs.options import PilotReading
from truescore.ranking.options import ScoreSettings
from truescore.sections.crossed import crossed_groups
from truescore.sections.plan.core import Aim, Pilot, PlanResults, Way
from truescore.stats.design import make_design
from truescore.stats.power import POWER

if TYPE_CHECKING:
    from truescore.ranking.board import Board

_NOTHING_READ = Provenance(
    source=[], format="", files=[], remote=[], notes=[], digest="", topics=[]
)
_SAMPLES, _RUNS = (1, 2, 4, 8, 16), (2, 3, 5, 10, 20)
_LABELLED = (0.1, 0.25, 0.5, 0.75)
_CURVE = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.975, 0.99)
_NOMINAL = 1000  # examples from which a plan without a pilot is scaled

Choice = tuple[int, float | None]  # repeats, and the share that is labelled


@dataclass(frozen=True)
class _Choices:
    outlook: Callable[[int, float | None], Outlook]
    own: Choice = (1, None)
    repeats: tuple[int, ...] = ()
    doubt: Doubt | None = None


def make_plan(
    board: Board | None,
    aim: Aim,
    reading: PilotReading,
    settings: ScoreSettings,
) -> PlanResults:
    assert aim.gap is not None
    places = _pair_of(board, aim) if board else []
    if board and aim.disagreement is None:
        choices = _from_pilot(board, places, aim.gap)
    else:
        choices = _from_disagreement(board, places, aim.gap, aim.disagreement)
    # Holm's first step, which a pair must pass if no other pair differs.
    threshold = settings.alpha / math.comb(aim.systems, 2)
    repeats, labelled = choices.own
    usual = choices.outlook(*choices.own)
    prices = _prices(aim, board, places, has_runs=usual.runs > 0, has_labels=bool(labelled))

    def examples(outlook: Outlook, chance: float = POWER) -> int | None:
        size = len(outlook.design.weights) / outlook.design.units
        units = outlook.units(threshold, chance)
        return round(units * size) if math.isfinite(units) else None

    def way(repeats: int, labelled: float | None) -> Way:
        outlook = choices.outlook(repeats, labelled)
        ends = map(examples, choices.doubt.ends(outlook)) if choices.doubt else ()
        needed, cost = examples(outlook), None
        plausible = sorted([needed, *ends], key=lambda size: math.inf if size is None else size)
        if needed and prices:
            answers = aim.systems * needed * repeats
            bought = {"answer": answers, "example": needed, "run": aim.systems * repeats}
            bought["label"] = round(answers * (labelled or 0))
            cost = sum(price * bought[what] for what, price in prices.items())
        return Way(
            repeats=repeats,
            labelled=labelled,
            examples=needed,
            examples_low=plausible[0],
            examples_high=plausible[-1],
            cost=cost,
        )

    shares = sorted({labelled, *_LABELLED}) if labelled else []
    return PlanResults(
        provenance=board.verdicts.provenance if board else _NOTHING_READ,
        aim=aim,
        reading=reading,
        settings=settings,
        pilot=_describe(board, places) if board else None,
        threshold=threshold,
        prices=prices,
        like_pilot=way(*choices.own),
        by_repeats=[way(each, labelled) for each in sorted({repeats, *choices.repeats})],
        by_labels=[way(repeats, share) for share in shares],
        curve=[(needed, chance) for chance in _CURVE if (needed := examples(usual, chance))],
    )


def _pair_of(board: Board, aim: Aim) -> list[int]:
    places = [board.position(name) for name in board.settings.pair or ()] or [0, 1]
    if places[0] == places[1]:
        raise InputError("--pair names one system twice. Name two.")
    if aim.disagreement is not None:
        return places[:1]
    if len(board.judges) < 2:
        raise InputError(
            f"the pilot has one {board.verdicts.noun}, and a gap's noise depends on how two "
            "differ. Add another's results, or pass --disagreement SHARE, such as 0.1."
        )
    return places


def _refuse_off_the_scale(gap: float, width: float) -> None:
    if gap >= width:
        points = f" For {gap:g} points, pass --gap {gap / 100:g}." if width == 1 else ""
        raise InputError(f"--gap {gap:g} is off the scale, which is {width:g} wide.{points}")


def _from_disagreement(
    board: Board | None, places: list[int], gap: float, share: float | None
) -> _Choices:
    if share is None:
        raise InputError(
            "a plan needs a pilot's results, or --disagreement SHARE: the share of examples on "
            "which two systems differ, such as 0.1."
        )
    _refuse_off_the_scale(gap, 1)
    if gap > share:
        raise InputError(
            f"--gap {gap:g} is more than --disagreement {share:g}. Systems differ on at least "
            "as large a share of examples as their gap."
        )
    if not board:
        design = make_design(np.zeros(_NOMINAL, dtype=np.intp))
        return _Choices(lambda *_: planning.assumed(design, gap, share))
    if not (isinstance(board.estimator, MeanScore) and board.estimator.guard.single_verdicts):
        raise InputError(
            "--disagreement is for one pass or fail on each example, and the pilot has other "
            "scores. Give a pilot of two systems, and drop --disagreement."
        )
    own = board.design.contributions(board.scores_of(places))
    apart, together = np.sum(own**2), np.sum(board.design.by_unit(own) ** 2)
    effect = max(float(together / apart), 1.0) if apart else 1.0
    return _Choices(lambda *_: planning.assumed(board.design, gap, share, effect))


def _from_pilot(board: Board, places: list[int], gap: float) -> _Choices:
    estimator, pair = board.estimator, replace(board.whole, judges=board.order[places])
    found = board.screened.observations.repeats
    tries, are_runs = (found.scores, found.are_runs) if found else (None, False)
    had = 1 if tries is None else round(np.median((~np.isnan(tries[pair.judges])).sum(axis=2)))
    if isinstance(estimator, CorrectedScore):
        _refuse_off_the_scale(gap, estimator.limits[1] - estimator.limits[0])
        if are_runs:
            raise InputError("a plan cannot weigh runs and human labels together. Keep one run.")
        share = float(estimator.has_both[pair.judges].mean())
        first, second = estimator.means(pair).influence
        choices = _Choices(
            lambda _, labelled: planning.with_labels(
                estimator, pair, gap, share, labelled or share
            ),
            own=(had, share),
        )
    else:
        assert isinstance(estimator, MeanScore)
        guard = estimator.guard.among(pair.judges)
        _refuse_off_the_scale(gap, guard.highest.max() - guard.lowest.min())
        first, second = board.design.by_unit(board.design.contributions(board.scores_of(places)))
        choices = _Choices(
            lambda repeats, _: planning.with_repeats(
                estimator, pair, gap, tries, are_runs, repeats
            ),
            own=(max(had, 2) if are_runs else had, None),
            repeats=_RUNS if are_runs else _SAMPLES if had > 1 else (),
        )
    if not np.any(np.abs(first - second) > 1e-15):
        raise InputError(
            f"{' and '.join(board.judges[at] for at in places)} differ by the same amount, or not "
            "at all, throughout the pilot, so it shows no noise to plan for. Give a larger pilot, "
            "another --pair, or --disagreement SHARE."
        )
    return replace(choices, doubt=planning.doubt_of(first - second, had))


def _prices(
    aim: Aim, board: Board | None, places: list[int], *, has_runs: bool, has_labels: bool
) -> dict[str, float]:
    for what, has, need in (
        ("run", has_runs, "several runs"),
        ("label", has_labels, "--correct-by"),
    ):
        if what in aim.prices and not has:
            raise InputError(f"--cost {what}= needs a pilot with {need}.")
    prices = {}
    for what, price in aim.prices.items():
        if isinstance(price, str):
            if not board:
                raise InputError(f"--cost {price} is no number, and there is no pilot to hold it.")
            from truescore.inputs.request import COST

            price = float(np.nanmean(board.screened.observations.means[COST][board.order[places]]))
        prices[what] = price
    return prices


def _describe(board: Board, places: list[int]) -> Pilot:
    verdicts, design, scores = board.verdicts, board.design, board.scores_of(places)
    mean = board.estimator if isinstance(board.estimator, MeanScore) else None
    are_single = mean and mean.guard.single_verdicts and places[1:]
    return Pilot(
        noun=verdicts.noun,
        systems=len(board.judges),
        pair=[board.judges[at] for at in places],
        examples=board.examples,
        units=design.units,
        cluster_noun=verdicts.unit_noun(board.screened.used) if design.clustered else None,
        crossed=crossed_groups(verdicts.groupings(board.screened.used)),
        disagreement=float(np.mean(scores[0] != scores[1])) if are_single else None,
        are_runs=board.screened.observations.runs is not None,
        are_fractions=bool(np.nanmin(scores) >= 0 and np.nanmax(scores) <= 1),
        limits_guessed=bool(mean and mean.guard.guessed[board.order[places]].any()),
        score_unit=unit_of_score(
            verdicts.score_name, board.settings.unit, are_verdicts=verdicts.are_verdicts
        ),
    )

"""For `--sequential`: which part of a running candidate counts, and whether it is a random part."""

from dataclasses import dataclass, replace

import numpy as np

from truescore.core.arrays import Bools, Floats
from truescore.core.errors import InputError, listing
from truescore.inputs.run_pair import BASELINE, CANDIDATE, Runs
from truescore.inputs.screening import Screened
from truescore.ranking.board import mean_of
from truescore.ranking.gate.options import Gate
from truescore.ranking.gate.records import Progress
from truescore.ranking.gate.sequential import place_bets
from truescore.render.numbers import plural
from truescore.sections.comparison.missing import (
    Paired,
    count_entries,
    pair_runs,
    refuse_unpairable,
    screen_both,
)
from truescore.stats.betting import Bets, p_drawn_at_random
from truescore.stats.design import Design

_PLAINLY = 1e-4  # the chance, at one look, that a random order is refused
_IN_FLIGHT = 16  # clusters that parallel workers may have begun and not finished


@dataclass(frozen=True)
class Look:
    paired: Paired  # on the finished units alone
    bets: Bets
    width: float  # between the scores' limits


def look_at(runs: Runs, gate: Gate) -> Look:
    verdicts, source = runs.verdicts, runs.sources[CANDIDATE]
    entries, scored = count_entries(verdicts)
    refuse_unpairable(runs, scored[BASELINE], entries[CANDIDATE])
    # The whole run, with the baseline standing in where the candidate has yet to be scored.
    lacking = np.isnan(verdicts.scores[CANDIDATE])
    standing_in = np.where(lacking, verdicts.scores[BASELINE], verdicts.scores)
    whole = screen_both(replace(verdicts, scores=standing_in), gate)
    mean = mean_of(verdicts, whole, gate)
    _refuse_unsuited(runs, whole, is_bounded=mean.guard.source != "guessed")
    design, planned = mean.design, ~whole.dropped & ~whole.unweighted
    if (entries[CANDIDATE] > entries[BASELINE])[planned].any():
        raise InputError(
            f"{source}: the candidate has more repeats than the baseline, so --sequential cannot "
            "tell when an example is finished. Give both the same number."
        )

    # A score that could still change is not counted, since a bet cannot be taken back.
    done = (entries[CANDIDATE] >= entries[BASELINE]) & ~(lacking & (gate.missing == "common"))
    finished = np.bincount(design.unit, ~done[planned]) == 0
    begun = np.bincount(design.unit, entries[CANDIDATE, planned]) > 0
    noun = verdicts.unit_noun() if design.clustered else "example"
    if finished.sum() < 2:
        raise InputError(
            f"{source}: --sequential needs two finished {plural(noun)}, each with every score and "
            "repeat that the baseline has. Look again later, or change the order of the run."
        )
    if runs.unfinished[CANDIDATE] and finished.all():
        raise InputError(
            f"{source}: a log says that the candidate's run has not finished, and yet every score "
            "is there, perhaps from an older log. Name the running log alone, or let it finish."
        )
    waiting = int((begun & ~finished).sum())
    if np.ptp(np.bincount(design.unit)) and waiting > max(finished.sum(), _IN_FLIGHT):
        raise InputError(
            f"{source}: {waiting:,} {plural(noun)} are begun and not finished, so the finished "
            f"ones tend to be the small ones. Shuffle whole {plural(noun)}, and run each in turn."
        )
    _refuse_unless_random(source, plural(noun), whole, design, finished)

    counted = np.zeros_like(planned)
    counted[planned] = finished[design.unit]
    paired = pair_runs(_without(runs, planned & ~counted, entries), gate)
    if paired.missing.shortfalls:
        raise InputError(
            f"{source}: {paired.missing.blank:,} of the candidate's scores are blank. If they are "
            "yet to be run, pass --missing common. If they failed, mend the run, or count them by "
            "giving --range and a lower --min-coverage."
        )
    width = gate.range[1] - gate.range[0] if gate.range else 1.0
    gains = np.zeros(len(planned))
    gains[paired.used] = paired.gains / width
    progress = Progress(
        finished=int(finished.sum()),
        planned=design.units,
        waiting=waiting,
        noun=noun,
        weighted=whole.subset_weights is not None and len(whole.subsets) > 1,
    )
    bets = place_bets(gains[planned], design, finished)
    return Look(replace(paired, progress=progress), bets, width)


def _without(runs: Runs, later: Bools, entries: Floats) -> Runs:
    """As if neither run were meant to have the `later` examples."""
    verdicts = replace(
        runs.verdicts,
        scores=np.where(later, np.nan, runs.verdicts.scores),
        repeats=np.where(later, 0, entries).astype(np.intp),
    )
    return replace(runs, verdicts=verdicts, unfinished=(runs.unfinished[BASELINE], ()))


def _refuse_unsuited(runs: Runs, whole: Screened, *, is_bounded: bool) -> None:
    if not is_bounded:
        raise InputError(
            "--sequential needs bounded scores, and these are not shares from 0 to 1. Declare the "
            "lowest and highest possible with --range LOW HIGH, or compare once, at the end."
        )
    if whole.crossed:
        columns = listing([runs.verdicts.cluster_by, *runs.verdicts.crossed])
        raise InputError(
            f"the examples are related in several ways ({columns}), and --sequential can allow for "
            "only one. Compare once, at the end; or name one with --cluster, and the result then "
            "holds only for these values of the others."
        )
    if whole.observations.runs:
        raise InputError(
            f"{' and '.join(runs.sources)} hold several runs, and --sequential cannot allow for "
            "what a run does to all examples alike. Compare once, at the end; or if the runs are "
            "only independent samples, pass --run none."
        )


def _refuse_unless_random(
    source: str, units: str, whole: Screened, design: Design, finished: Bools
) -> None:
    """All that is known of the units yet to run is the baseline's scores, subsets and sizes."""
    sizes = np.bincount(design.unit)
    scores = np.bincount(design.unit, whole.scores[BASELINE]) / sizes
    marks = {
        f"are in the subset {name!r}": np.bincount(design.unit, whole.subset == s) > 0
        for s, name in enumerate(whole.subsets)
    }
    for cut in np.quantile(scores, [0, 0.25, 0.5, 0.75], method="lower"):
        marks[f"have a baseline score over {cut:g}"] = scores > cut
    marks[f"hold over {np.median(sizes):g} examples"] = sizes > np.median(sizes)
    p, mark = min((p_drawn_at_random(marked, finished), mark) for mark, marked in marks.items())
    if p * len(marks) < _PLAINLY:
        raise InputError(
            f"{source}: the finished {units} are not a random part of the baseline's: "
            f"{marks[mark][finished].mean():.0%} of them {mark}, against {marks[mark].mean():.0%} "
            f"of all. --sequential needs a random order, so shuffle the {units} before the run."
        )

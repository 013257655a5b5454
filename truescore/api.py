"""The Python calls. Options are the command's, spelt with underscores."""

import os
from collections.abc import Sequence
from pathlib import Path

from truescore.errors import InputError
from truescore.readers.roles import CLUSTER_KEYWORDS
from truescore.readers.sources import Source
from truescore.results import EnsembleResults, LeaderboardResults, Results, load_results
from truescore.settings import (
    AuditSettings,
    CandidateReading,
    Reading,
    Settings,
    pick,
    refuse_unknown,
)
from truescore.verdicts import Verdicts


def read(*data: Source | Sequence[Source], **options: object) -> Verdicts:
    """Read files, folders, Hub data sets or DataFrames into aligned scores.

    Options: judge, example, subset, score, cluster, repeat, include, ignore, sheet.
    """
    from truescore.readers.leaderboard import read_verdicts

    refuse_unknown(options, Reading)
    return read_verdicts(
        [source for part in data for source in _sources(part)], pick(Reading, options)
    )


def analyse(data: Verdicts | Source | Sequence[Source], **options: object) -> LeaderboardResults:
    """Compute a leaderboard article's results, from what `read` gives or takes.

    Options: those of `read`, and weights, test, correction, missing, ties, pair, alpha,
    max_tie_rate, min_coverage, lower_is_better, chance.
    """
    from truescore.readers.weights import resolve_weights

    refuse_unknown(options, Reading, Settings)
    settings = pick(
        Settings, options | {"weights": resolve_weights(options.get("weights", "pooled"))}
    )
    reading = {key: value for key, value in options.items() if key in Reading.model_fields}
    verdicts = _reclustered(data, reading) if isinstance(data, Verdicts) else read(data, **reading)

    from truescore.analysis.leaderboard import analyse_verdicts

    return analyse_verdicts(verdicts, settings)


def audit_ensemble(data: Source | Sequence[Source], **options: object) -> EnsembleResults:
    """Audit a panel of judges on a table with one row for each candidate.

    Options: prompt, candidate, judges, anchor, sheet, calibration, range, seed.
    """
    from truescore.analysis.ensemble.audit import audit_candidates
    from truescore.readers.ensemble import read_candidates

    refuse_unknown(options, CandidateReading, AuditSettings)
    settings = pick(AuditSettings, options)
    return audit_candidates(
        read_candidates(_sources(data), pick(CandidateReading, options)), settings
    )


def write_report(
    results: Results | str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    title: str | None = None,
    noun: str | None = None,
    pdf: bool = False,
) -> Path:
    """Write the article of some results, or of a `results.json`, and return its page's path."""
    from truescore.publish.swap import swap_in
    from truescore.render.article import prepare_article
    from truescore.render.presentation import Credits, Presentation

    if isinstance(results, str | os.PathLike):
        results = load_results(Path(results))
    presentation = Presentation(Credits(title=title, noun=noun, pdf=pdf))
    swap_in(prepare_article(results, presentation).files(), Path(out))
    return Path(out) / "index.html"


def _sources(data: Source | Sequence[Source]) -> Sequence[Source]:
    return data if isinstance(data, Sequence) and not isinstance(data, str) else [data]


def _reclustered(verdicts: Verdicts, reading: dict[str, object]) -> Verdicts:
    """Once data is read, only a clustering that needs no column can still be chosen."""
    if reading.get("cluster") in CLUSTER_KEYWORDS:
        verdicts = verdicts.with_clustering(str(reading.pop("cluster")))
    if reading:
        raise InputError(f"{next(iter(reading))} says how to read the data. Pass it to read().")
    return verdicts

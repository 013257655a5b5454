"""Aligned per-example scores: what the readers hand to the analysis."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from truescore.core.arrays import Bools, Floats, Ints
from truescore.core.errors import InputError
from truescore.core.groups import unit_noun
from truescore.core.notices import Notice
from truescore.core.privacy import public_text
from truescore.core.results import Provenance
from truescore.inputs.contents import Contents
from truescore.inputs.direction import Measure
from truescore.inputs.long_table import ColumnsRead
from truescore.inputs.observations import Observations
from truescore.inputs.options import Reading
from truescore.inputs.tallies import Tallies


@dataclass(frozen=True)
class Origin:
    """What was really read. It holds no path, because it is published."""

    format: str
    source: tuple[str, ...]  # what to ask for to get it again: addresses, or file names
    files: tuple[str, ...]
    remote: tuple[str, ...] = ()  # addresses, with revisions resolved
    notices: tuple[Notice, ...] = ()
    defaults: dict[str, bool | str | dict[str, float]] = field(default_factory=dict)  # by option

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(public_text(notice.text) for notice in self.notices)

    @property
    def quotes(self) -> dict[str, str]:
        """What the terminal adds to each note."""
        return {public_text(n.text): f"({n.quoted})" for n in self.notices if n.quoted}

    def provenance(self, digest: str) -> Provenance:
        """In the form that results store, with the digest of the data that was read."""
        return Provenance(
            source=list(self.source),
            format=self.format,
            files=list(self.files),
            remote=list(self.remote),
            notes=list(self.notes),
            topics=[notice.topic for notice in self.notices],
            digest=digest,
            defaults=self.defaults,
        )


@dataclass(frozen=True)
class CutShort:
    """The fullest log of a task, where none is whole. No other system then shows what it lacks."""

    file: str
    share: float  # that it holds, of what was to be run


def digest_of(names: object, *arrays: Floats | Ints | None) -> str:
    sha = hashlib.sha256(json.dumps(names).encode())
    for array in arrays:
        sha.update(b"-" if array is None else np.ascontiguousarray(array, dtype="<f8").data)
    return sha.hexdigest()


@dataclass(frozen=True, repr=False, eq=False)
class Verdicts:
    """J judges by n examples, both in sorted order, before any policy is applied."""

    judges: tuple[str, ...]
    subsets: tuple[str, ...]
    examples: tuple[str, ...]  # as they may be published
    ids_read: tuple[str, ...]  # private. Where these are text, `examples` are their rows.
    subset: Ints  # (n,)
    scores: Floats  # (J, n) mean over scored repeats; NaN where there is none
    tie_shares: Floats | None  # (J, n) share of those repeats that were ties, if any were
    scored_shares: Floats | None  # (J, n) share of repeats not blank, if some were partly blank
    tie_rates: Floats  # (J,) over raw verdicts
    blank_repeats: int  # in examples that have a scored repeat too
    most_repeats: int
    are_verdicts: bool  # every raw score is 0, 1/2 or 1
    column_clusters: Ints | None
    code_clusters: Ints | None
    clustering: str  # "none", "column" or "rewardbench"
    noun: str  # what the data calls the things it ranks
    origin: Origin
    reading: Reading
    cluster_by: str = ""  # the column of `column_clusters`
    inner_clusters: Ints | None = None  # smaller groups inside those, if the data shows any
    crossed_columns: Mapping[str, Ints] = field(default_factory=dict)  # groups that cut across them
    repeats: Ints | None = None  # (J, n) rows read, blank ones too; None if it is 1 throughout
    score_name: str | None = None  # the column or metric, where all sources agree on one
    observations: Observations = field(default_factory=Observations)
    columns: ColumnsRead = field(default_factory=ColumnsRead)
    measures: tuple[Measure, ...] = ()  # what each source's scores are of
    doubt: str | None = None  # about a score off the scale, unless a range is declared
    cut_short: CutShort | None = None
    contents: Contents | None = None  # private

    def __repr__(self) -> str:
        sizes = len(self.judges), len(self.examples), len(self.subsets)
        return "<Verdicts: {} judges, {} examples, {} subsets>".format(*sizes)

    @property
    def clusters(self) -> Ints | None:
        return {"column": self.column_clusters, "rewardbench": self.code_clusters}.get(
            self.clustering
        )

    @property
    def crossed(self) -> Mapping[str, Ints]:
        return self.crossed_columns if self.clustering == "column" else {}

    def with_clustering(self, clustering: str) -> "Verdicts":
        if clustering == "rewardbench" and self.code_clusters is None:
            raise InputError(
                "--cluster rewardbench needs RewardBench's hep-* code subsets, all of one size, "
                "and this data lacks them. Name a cluster column instead, or drop --cluster."
            )
        keyword = {} if clustering == "column" else {"cluster": clustering}
        return replace(self, clustering=clustering, reading=self.reading.model_copy(update=keyword))

    def groupings(self, used: Bools | slice = slice(None)) -> dict[str, int]:
        """How many groups each column makes of some examples, in the order of a design's."""
        if self.clusters is None:
            return {}
        sizes = {self.cluster_by: len(np.unique(self.clusters[used]))}
        sizes |= {by: n for by, own in self.crossed.items() if (n := len(np.unique(own[used]))) > 1}
        return dict(sorted(sizes.items(), key=lambda each: each[1]))

    def unit_noun(self, used: Bools | slice = slice(None)) -> str:
        """What a page calls one of the units of these examples, if they are clustered."""
        if self.clustering == "rewardbench":
            return "problem"
        return unit_noun(next(iter(self.groupings(used)), ""))

    def with_units_fixed(self, used: Bools) -> "Verdicts":
        """What still relates the examples then: the groups inside the units, or across them."""
        by, crossed = next(iter(self.groupings(used))), dict(self.crossed)
        clusters = self.inner_clusters if crossed.pop(by, None) is None else self.column_clusters
        if clusters is None and crossed:
            clusters = crossed.pop(next(iter(crossed)))
        return replace(self, clustering="column", column_clusters=clusters, crossed_columns=crossed)

    def with_tallies(self, tallies: Tallies) -> "Verdicts":
        """Counts then stand for their samples, and the scores are pass@k or pass^k if asked."""
        seen = replace(self.observations, tallies=tallies)
        if tallies.k == 1 and not tallies.counted_by:
            return replace(self, observations=seen)
        by_run = tallies.by_run(tallies.measure, tallies.k)
        runs = seen.runs and replace(seen.runs, scores=by_run)
        tries, blank = tallies.tries.sum(axis=2), tallies.blank.sum(axis=2)
        rows, blanks = tries + blank, int(blank[tries > 0].sum())
        return replace(
            self,
            scores=tallies.scores,
            scored_shares=tries / rows.clip(1) if blanks else None,
            blank_repeats=blanks,
            most_repeats=int(rows.max()),
            repeats=rows,
            observations=replace(seen, repeats=runs),
        )

    def without_runs(self) -> "Verdicts":
        """As if the runs were fixed, and only the examples were drawn."""
        return replace(self, observations=replace(self.observations, repeats=None))

    @property
    def provenance(self) -> Provenance:
        return self.origin.provenance(self.digest)

    @cached_property
    def digest(self) -> str:
        """Identifies the data whatever the order or format of its rows and files."""
        further = list(self.observations.contents())
        return digest_of(
            [self.judges, self.subsets, self.ids_read, *(names for names, _ in further)],
            self.subset,
            self.scores,
            self.tie_shares,
            self.scored_shares,
            self.column_clusters,
            self.code_clusters,
            *self.crossed_columns.values(),
            *(values for _, values in further),
        )

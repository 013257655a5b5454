"""What the evaluation harnesses share. A reader gives `Run`s, and `combine` makes one table."""

import hashlib
import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from truescore.core.notices import Notice
from truescore.inputs.contents import Metadata, Text
from truescore.inputs.fetch.addresses import source_name
from truescore.inputs.long_table import ONLY_SUBSET

Scores = list[tuple[str, str, float]]  # example, repeat, value (NaN if it has none)
RIGHT_ANSWER = "right answer"  # the one of a run's `details` that no setting may change
TASK_VERSION = "task's version"  # another such
REDUCED = "reduced"  # the repeat of a score that stands for all tries at its example


@dataclass(frozen=True)
class Failure:
    """A try whose logged score says nothing of the system. It is read as missing, and counted."""

    example: str
    repeat: str
    cause: str  # follows "3 scores are read as missing, because". Never text from the log.
    metric: str | None = None  # None if it spoils every metric


@dataclass(frozen=True)
class Clusters:
    """Groups of related examples that a log declares."""

    by: str  # what a group is: "passage"
    of: Mapping[str, str]  # each example's group


@dataclass(frozen=True)
class Group:
    """A total that a tool states over several subsets. Its weights become the default."""

    name: str
    total: float
    weights: Mapping[str, float]  # by task or subset: all 1 for a macro mean, or else their sizes
    of: Mapping[str, str] = field(default_factory=dict)  # each example's, if it divides one task


@dataclass(frozen=True)
class Departure:
    """A total by the tool's own definition, where ours differs on purpose, not for failures."""

    total: float  # computed from the samples, so that it checks the one that is reported
    cause: str  # follows "TOOL reports 0.7600 for SYSTEM,"


@dataclass(frozen=True)
class Run:
    """One system on one task. Give names and settings raw: `combine` makes them publishable."""

    harness: str
    path: Path
    system: str
    metrics: dict[str, Scores] = field(default_factory=dict)  # as logged, failures included
    task: str = ONLY_SUBSET
    started: str = ""  # sorts by time
    default_metric: str | None = None
    on_request: Collection[str] = ()  # metrics that only their full name selects
    failures: Sequence[Failure] = ()
    errors: Mapping[str, int] = field(default_factory=dict)  # tries that count in spite of one
    reported: Mapping[str, float] = field(default_factory=dict)  # the harness's own means
    reported_errors: Mapping[str, float] = field(default_factory=dict)  # and standard errors
    decimals: int = 4  # if it rounds them to fewer
    groups: Mapping[str, Group] = field(default_factory=dict)  # by metric: the widest it is in
    departures: Mapping[str, Departure] = field(default_factory=dict)  # by metric
    lower_is_better: Mapping[str, bool] = field(default_factory=dict)  # where the tool says
    finished: bool = True
    expected_examples: int | None = None
    logged_examples: int | None = None  # where that is not the number of example ids
    share_of_tries: float = 1.0  # that it holds, of those planned; `cut_short` sets it
    system_options: Mapping[str, object] = field(default_factory=dict)
    task_options: Mapping[str, object] = field(default_factory=dict)
    seeds: Mapping[str, object] = field(default_factory=dict)  # any that are in neither of those
    seed: str = ""  # tells it from the system's other runs; `seeds.py` sets it
    contents: Mapping[str, str] = field(default_factory=dict)  # `fingerprint` of each question
    answers: Mapping[str, str] = field(default_factory=dict)  # and of each right answer
    # In place of `contents`, where those of a task's runs do not tell its examples apart.
    contexts: Mapping[str, str] = field(default_factory=dict)
    # By its name, each further part of the samples that may hold their question.
    details: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    subsets: Mapping[str, str] = field(default_factory=dict)  # by example, in place of the task
    clusters: Mapping[str, Clusters] = field(default_factory=dict)  # by metric
    shared: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # see `shared_fields`
    measures: Mapping[str, Scores] = field(default_factory=dict)  # cost, tokens, latency
    # By example and repeat. Text is large, so give it only if `Reading.keeps_text`.
    texts: Mapping[tuple[str, str], Text] = field(default_factory=dict)
    metadata: Mapping[str, Metadata] = field(default_factory=dict)  # by example: `metadata_of`
    remarks: Mapping[str, Notice] = field(default_factory=dict)  # said if that metric is chosen
    notes: Sequence[Notice] = ()
    system_from: str = "the model"  # for "Systems were taken from ..."
    example_from: str = "the sample's id"
    noun: str = "model"

    @property
    def file_name(self) -> str:
        """As it may be published."""
        return source_name(self.path)

    @cached_property
    def examples(self) -> frozenset[str]:
        return frozenset(row[0] for scores in self.metrics.values() for row in scores)

    @property
    def examples_held(self) -> int:
        return len(self.examples) if self.logged_examples is None else self.logged_examples

    @property
    def is_complete(self) -> bool:
        whole = self.examples_held >= (self.expected_examples or 0)
        return self.finished and bool(self.metrics) and whole


def fingerprint(*parts: object) -> str:
    """A short hash that stands for a question's text, or for any other JSON value."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:16]

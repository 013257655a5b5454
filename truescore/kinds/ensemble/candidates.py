"""Judges' and anchors' scores for the candidates of each prompt: the ensemble audit's input."""

from dataclasses import dataclass
from functools import cached_property

from truescore.core.arrays import Floats, Ints
from truescore.core.results import Provenance
from truescore.inputs.verdicts import Origin, digest_of
from truescore.kinds.ensemble.options import CandidateReading


@dataclass(frozen=True, repr=False, eq=False)
class Candidates:
    """N complete candidates, sorted by prompt; every prompt has two or more."""

    judges: tuple[str, ...]
    anchors: tuple[str, ...]
    prompt: Ints  # (N,)
    label: Ints | None  # (N,) the candidate's name, which may recur across prompts
    scores: Floats  # (N, J)
    anchor_scores: Floats  # (N, 0 to 2)
    dropped_candidates: int
    dropped_prompts: int
    origin: Origin
    reading: CandidateReading

    @property
    def provenance(self) -> Provenance:
        return self.origin.provenance(self.digest)

    @cached_property
    def digest(self) -> str:
        return digest_of(
            [self.judges, self.anchors, self.dropped_candidates, self.dropped_prompts],
            self.prompt,
            self.label,
            self.scores,
            self.anchor_scores,
        )

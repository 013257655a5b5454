"""Two runs, aligned example by example."""

from dataclasses import dataclass

from truescore.core.results import Provenance
from truescore.inputs.verdicts import Verdicts, digest_of

BASELINE, CANDIDATE = 0, 1
SIDES = ("baseline", "candidate")


@dataclass(frozen=True)
class Runs:
    """Each tuple, like the rows of `verdicts`, has the baseline first."""

    verdicts: Verdicts
    names: tuple[str, ...]  # what the data calls each system; they may be the same
    sources: tuple[str, ...]
    unfinished: tuple[tuple[str, ...], ...]  # the tasks whose logs say so

    @property
    def provenance(self) -> Provenance:
        """A run that is not whole fails the gate, so that is part of the data's identity."""
        verdicts = self.verdicts
        digest = digest_of([verdicts.digest, self.unfinished], verdicts.repeats)
        return verdicts.origin.provenance(digest)

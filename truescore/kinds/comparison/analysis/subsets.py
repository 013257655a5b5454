"""Did the candidate lose ground on some subset?"""

from typing import Any

import numpy as np

from truescore.inputs.screening import Screened
from truescore.kinds.comparison.analysis.tester import Tester
from truescore.kinds.comparison.results import SubsetGap
from truescore.stats.design import make_design
from truescore.stats.multiplicity import holm


def compare_subsets(screened: Screened, tester: Tester) -> list[SubsetGap]:
    """Each subset's gap, as one family under Holm's correction, the largest loss first."""
    if len(screened.subsets) < 2:
        return []
    gate = tester.gate
    rows: list[dict[str, Any]] = []
    for s, name in enumerate(screened.subsets):
        examples = np.flatnonzero(screened.subset == s)
        scores, unit = screened.scores[:, examples], tester.design.unit[examples]
        baseline, candidate = scores.mean(axis=1)
        # One unit gives a gap, but no evidence about it.
        tested = {"gap": candidate - baseline, "low": None, "high": None, "p": 1.0}
        if unit.min() < unit.max():
            design = make_design(screened.subset[examples], cluster=unit, copies=tester.copies)
            found = tester.test(scores, design)
            tested = {key: getattr(found, key) for key in tested}
        means = {"baseline": baseline, "candidate": candidate}
        rows.append({"subset": name, "n": len(examples)} | means | tested)

    adjusted = holm(np.array([row["p"] for row in rows]))
    gaps = []
    for row, p in zip(rows, adjusted, strict=True):
        side = "better" if gate.direction * row["gap"] > 0 else "worse"
        decision = side if p <= gate.alpha else "undecided"
        gaps.append(SubsetGap.model_validate(row | {"p_adjusted": p, "decision": decision}))
    return sorted(gaps, key=lambda row: round(gate.direction * row.gap, 12))

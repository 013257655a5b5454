"""Write a simulated judge's scores, with labels. No real model or person is involved."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import ndtri

SUBSETS = {"chat": 300, "code": 250, "maths": 250}
LABELLED = 150
# Each system's true pass rate, and how often the judge passes one of its wrong answers.
SYSTEMS = {
    "sim-alder": (0.80, 0.12),
    "sim-birch": (0.75, 0.12),
    "sim-cedar": (0.64, 0.70),
    "sim-dogwood": (0.52, 0.12),
}
PASSES_RIGHT = 0.96


def judged(rng: np.random.Generator) -> pd.DataFrame:
    """The judge is fooled by one system. Labels are right, and cover the same random examples."""
    subset = np.repeat(list(SUBSETS), list(SUBSETS.values()))
    difficulty, is_labelled = rng.normal(size=len(subset)), rng.permutation(len(subset)) < LABELLED
    tables = []
    for system, (rate, passes_wrong) in SYSTEMS.items():
        right = np.sqrt(0.6) * difficulty + np.sqrt(0.4) * rng.normal(size=len(subset)) < ndtri(
            rate
        )
        passed = rng.random(len(subset)) < np.where(right, PASSES_RIGHT, passes_wrong)
        table = {
            "system": system,
            "subset": subset,
            "example": np.arange(len(subset)) + 1,
            "score": passed.astype(int),
            "human": np.where(is_labelled, right, np.nan),
        }
        tables.append(pd.DataFrame(table))
    return pd.concat(tables)


if __name__ == "__main__":
    path = Path(__file__).with_name("simulated_judged.csv")
    judged(np.random.default_rng(0)).to_csv(path, index=False, float_format="%g")

"""Write the simulated files in this folder. No real model or product is involved."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import ndtri

SUBSETS = {"chat": 120, "code-go": 90, "code-python": 90, "easy": 30, "maths": 140, "safety": 130}
ACCURACY = {
    "sim-alder": (0.90, 0.76, 0.77, 1.00, 0.95, 0.92),
    "sim-birch": (0.90, 0.96, 0.96, 1.00, 0.74, 0.88),
    "sim-cedar": (0.84, 0.79, 0.79, 0.98, 0.74, 0.84),
    "sim-dogwood": (0.83, 0.77, 0.76, 0.97, 0.75, 0.82),
    "sim-elm": (0.72, 0.66, 0.66, 0.93, 0.55, 0.74),
    "sim-fir": (0.60, 0.55, 0.55, 0.85, 0.50, 0.58),
}
ERROR_SPREAD = {"alder": 0.5, "birch": 0.6, "cedar": 0.7, "dogwood": 1.2}


def verdicts(rng: np.random.Generator) -> pd.DataFrame:
    """A wide table. Judges share each example's difficulty, and one of them sometimes ties."""
    subset = np.repeat(np.arange(len(SUBSETS)), list(SUBSETS.values()))
    table = pd.DataFrame({"subset": np.array(list(SUBSETS))[subset]})
    table.insert(0, "example", table.groupby("subset").cumcount() + 1)
    difficulty = rng.normal(size=len(table))
    for judge, accuracy in ACCURACY.items():
        latent = np.sqrt(0.6) * difficulty + np.sqrt(0.4) * rng.normal(size=len(table))
        table[judge] = (latent < ndtri(np.array(accuracy))[subset]).astype(float)
    table.loc[rng.random(len(table)) < 0.04, "sim-elm"] = 0.5
    return table


def candidates(rng: np.random.Generator, prompts: int = 120, each: int = 6) -> pd.DataFrame:
    """Judges on scales of their own, with some shared error, and two noisy anchors."""
    table = pd.DataFrame({"prompt": np.repeat(np.arange(prompts) + 1, each)})
    table["candidate"] = table.groupby("prompt").cumcount() + 1
    quality, shared = rng.uniform(2, 8, len(table)), rng.normal(0, 0.9, len(table))
    for judge, spread in ERROR_SPREAD.items():
        score = quality + shared + rng.normal(0, spread, len(table))
        table[f"judge_sim-{judge}"] = (score * rng.uniform(0.5, 2)).round(1)
    for anchor in ("first", "second"):
        table[f"anchor_{anchor}"] = (quality + rng.uniform(-1.2, 1.2, len(table))).round(1)
    return table


if __name__ == "__main__":
    for simulate in (verdicts, candidates):
        path = Path(__file__).with_name(f"simulated_{simulate.__name__}.csv")
        simulate(np.random.default_rng(7)).to_csv(path, index=False, float_format="%g")

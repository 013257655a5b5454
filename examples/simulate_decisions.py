"""Write the simulated runs and costs in this folder. No real model or product is involved."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import ndtri

# Each subset's size, and the pass rates before and after a change that harms only the code.
SUBSETS = {"chat": (200, 0.86, 0.87), "code": (150, 0.80, 0.66), "maths": (150, 0.70, 0.71)}
# Each model's pass rate, mean dollars an answer, and mean milliseconds.
MODELS = {
    "sim-alder": (0.86, 0.0420, 5200),
    "sim-birch": (0.85, 0.0090, 2100),
    "sim-cedar": (0.78, 0.0210, 2900),
    "sim-dogwood": (0.73, 0.0022, 800),
    "sim-elm": (0.58, 0.0006, 950),
}


def _passes(rng: np.random.Generator, difficulty: np.ndarray, rate: np.ndarray) -> np.ndarray:
    """Systems share most of an example's difficulty, so they tend to fail together."""
    latent = np.sqrt(0.9) * difficulty + np.sqrt(0.1) * rng.normal(size=len(difficulty))
    return np.asarray(latent < ndtri(rate), dtype=int)


def runs(rng: np.random.Generator) -> dict[str, pd.DataFrame]:
    """One model before and after a change."""
    sizes, before, after = zip(*SUBSETS.values(), strict=True)
    table = pd.DataFrame({"model": "sim-alder", "subset": np.repeat(list(SUBSETS), sizes)})
    table["example"] = np.arange(len(table)) + 1
    difficulty = rng.normal(size=len(table))
    return {
        name: table.assign(score=_passes(rng, difficulty, np.repeat(rates, sizes)))
        for name, rates in (("baseline", before), ("candidate", after))
    }


def costs(rng: np.random.Generator, examples: int = 200) -> dict[str, pd.DataFrame]:
    """Five models. A long question is dear and slow for all of them."""
    difficulty, length = rng.normal(size=examples), rng.gamma(6, 1 / 6, examples)
    tables = [
        pd.DataFrame(
            {
                "model": model,
                "example": np.arange(examples) + 1,
                "score": _passes(rng, difficulty, np.array(rate)),
                "cost": (dollars * length * rng.gamma(20, 1 / 20, examples)).round(5),
                "latency": (time * length * rng.gamma(20, 1 / 20, examples)).round(),
            }
        )
        for model, (rate, dollars, time) in MODELS.items()
    ]
    return {"costs": pd.concat(tables)}


if __name__ == "__main__":
    for simulate, seed in ((runs, 1), (costs, 7)):
        for name, table in simulate(np.random.default_rng(seed)).items():
            path = Path(__file__).with_name(f"simulated_{name}.csv")
            table.to_csv(path, index=False, float_format="%g")

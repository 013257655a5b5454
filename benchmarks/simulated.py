"""Simulated inputs for the benchmarks."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from truescore.core.arrays import Floats
from truescore.core.rewardbench import SUBSET_SIZES as REWARDBENCH_SIZES

__all__ = [
    "REWARDBENCH_SIZES",
    "candidates",
    "costs",
    "long",
    "nine_of",
    "scores_of",
    "subsets",
    "verdicts",
]


def verdicts(
    judges: int, sizes: Mapping[str, int], *, uneven: bool = False, continuous: bool = False
) -> pd.DataFrame:
    """A wide table. Uneven subsets make the macro average a real alternative to compute."""
    rng = np.random.default_rng(0)
    counts = np.array(list(sizes.values()))
    if uneven:
        counts = rng.multinomial(counts.sum(), rng.dirichlet(np.full(len(counts), 4)))
    n = counts.sum()
    skill = rng.uniform(0.2, 0.5 if judges < 10 else 1.8, judges)
    latent = skill + 0.7 * rng.normal(size=(n, 1)) + 0.7 * rng.normal(size=(n, judges))
    scores = latent if continuous else (latent > 0).astype(np.int8)
    return _wide(scores, np.repeat(list(sizes), counts))


def costs(systems: int, examples: int) -> pd.DataFrame:
    """Independent lognormal scores with sigma 1.5, whose means differ up to e-fold."""
    rng = np.random.default_rng(0)
    return _wide(rng.lognormal(rng.uniform(0, 1, systems), 1.5, (examples, systems)), "all")


def _wide(scores: NDArray[Any], subset: str | NDArray[np.str_]) -> pd.DataFrame:
    table = pd.DataFrame(scores, columns=[f"sim-{judge:04d}" for judge in range(scores.shape[1])])
    table.insert(0, "subset", subset)
    table.insert(0, "example", np.arange(len(scores)))
    return table


def subsets(count: int, size: int) -> dict[str, int]:
    return dict.fromkeys(map(str, range(count)), size)


def long(table: pd.DataFrame) -> pd.DataFrame:
    return table.astype({"subset": "category"}).melt(["example", "subset"], None, "judge", "score")


def scores_of(table: pd.DataFrame) -> Floats:
    """A wide table as (judges, examples)."""
    return table.iloc[:, 2:].to_numpy(dtype=float).T


def nine_of(table: pd.DataFrame) -> pd.DataFrame:
    """The best nine, whose close pairs are the most work."""
    return table[["example", "subset", *table.iloc[:, 2:].mean().nlargest(9).index]]


def candidates(prompts: int, each: int, judges: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    quality, shared = rng.normal(size=(2, prompts * each))
    columns = {
        f"judge_{j}": quality + shared + rng.normal(size=len(quality)) for j in range(judges)
    }
    columns |= {f"anchor_{a}": quality + rng.normal(0, 0.5, len(quality)) for a in "12"}
    return pd.DataFrame(columns).assign(prompt=np.repeat(np.arange(prompts), each))

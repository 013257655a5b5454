"""Write simulated_picks.csv: four simulated judges' raw verdicts on pairs of their own answers."""

from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

# Each judge's noise, and its pull towards the first answer, the longer answer and its own.
JUDGES = {
    "sim-alder": (0.7, 0.0, 0.0, 0.0),
    "sim-birch": (0.9, 0.9, 0.0, 0.0),
    "sim-cedar": (0.9, 0.0, 0.8, 0.0),
    "sim-dogwood": (0.8, 0.0, 0.0, 1.2),
}


def side(margin: float) -> str:
    return "tie" if abs(margin) < 0.15 else "A" if margin > 0 else "B"


def picks(rng: np.random.Generator, questions: int = 40) -> pd.DataFrame:
    """A long table with a row for each judge, pair of answers and order."""
    rows = []
    for question in range(1, questions + 1):
        quality = dict(zip(JUDGES, rng.normal(size=len(JUDGES)), strict=True))
        length = {name: round(600 * rng.lognormal(0, 0.4)) for name in JUDGES}
        for number, pair in enumerate(combinations(JUDGES, 2), 1):
            for judge, (noise, to_first, to_longer, to_own) in JUDGES.items():
                misjudged = rng.normal(0, noise)
                for order, sign, (a, b) in (("original", 1, pair), ("swapped", -1, pair[::-1])):
                    margin = quality[a] - quality[b]
                    pull = to_first + to_longer * np.sign(length[a] - length[b])
                    pull += to_own * ((a == judge) - (b == judge))
                    verdict = side(margin + sign * misjudged + pull + rng.normal(0, noise / 3))
                    rows.append(
                        {"judge": judge, "example": f"{question}-{number}", "cluster": question}
                        | {"order": order, "verdict": verdict, "gold": side(margin)}
                        | {"length_a": length[a], "length_b": length[b]}
                        | {"author_a": a, "author_b": b}
                    )
    return pd.DataFrame(rows)


if __name__ == "__main__":
    path = Path(__file__).with_name("simulated_picks.csv")
    picks(np.random.default_rng(7)).to_csv(path, index=False)

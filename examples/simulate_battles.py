"""Write simulated_battles.csv. No real model, product or voter is involved."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

# Each model's strength in log odds, on chat prompts and on code prompts.
STRENGTHS = {
    "sim-alder": (1.0, 1.0),
    "sim-birch": (1.0, -0.3),
    "sim-cedar": (-0.2, 0.9),
    "sim-dogwood": (0.0, -0.1),
    "sim-elm": (-0.5, -0.5),
    "sim-fir": (-1.2, -1.1),
}


def battles(rng: np.random.Generator, prompts: int = 100, each: int = 16) -> pd.DataFrame:
    """Each model has its good and bad prompts, and voters lean a little to the longer answer."""
    names, strengths = np.array(list(STRENGTHS)), np.array(list(STRENGTHS.values()))
    prompt = np.repeat(np.arange(prompts), each)
    a, b = np.argsort(rng.random((len(prompt), len(names))), axis=1)[:, :2].T
    form = strengths.T[np.arange(prompts) % 2] + rng.normal(0, 0.4, (prompts, len(names)))
    length = rng.lognormal(6, 0.5, (prompts, len(names))).round().astype(int)
    longer = np.log(length[prompt, a] / length[prompt, b])
    chance = expit(form[prompt, a] - form[prompt, b] + 0.3 * longer)
    tie, luck = 0.4 * np.minimum(chance, 1 - chance), rng.random(len(prompt))
    winner = np.select([luck < tie, luck < chance + tie / 2], ["tie", "model_a"], "model_b")
    return pd.DataFrame(
        {
            "model_a": names[a],
            "model_b": names[b],
            "winner": winner,
            "prompt": prompt + 1,
            "category": np.where(prompt % 2, "code", "chat"),
            "length_a": length[prompt, a],
            "length_b": length[prompt, b],
        }
    )


if __name__ == "__main__":
    path = Path(__file__).with_name("simulated_battles.csv")
    battles(np.random.default_rng(7)).to_csv(path, index=False)

"""Write picks.csv.gz from a clone of bcdnlp/PRD at 35fb99e5: python prepare.py CLONE."""

import sys
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd

DATA = Path(sys.argv[1], "data/vicuna80")
MODELS = {name: name for name in ("bard", "claude", "gpt35", "gpt4")} | {"vicuna": "vicuna-13b"}
FOR_THE_FIRST = {1: 1, 2: -1, 3: 0}
SIDES = {1: "A", -1: "B", 0: "tie"}


def votes(reviewer: str, first: str, second: str) -> "pd.Series":
    """By question: +1 for the answer shown first, and -1 for the second."""
    name = f"answer_{MODELS[first]}-vs-answer_{MODELS[second]}-{reviewer}-reviewer*.jsonl"
    for path in DATA.glob(f"ratings-{reviewer}/{name}"):
        return pd.read_json(path, lines=True).set_index("question_id").score.map(FOR_THE_FIRST)
    return pd.Series(dtype=float)


def lengths(model: str) -> "pd.Series":
    answers = pd.read_json(DATA / f"generations/answer_{MODELS[model]}.jsonl", lines=True)
    return answers.set_index("question_id").text.str.len()


tables = []
for first, second in permutations(MODELS, 2):
    people = pd.concat([votes("human", first, second), -votes("human", second, first)])
    gold = np.sign(people.groupby(level=0).mean()).map(SIDES)
    for judge, reviewer in MODELS.items():
        columns = {"verdict": votes(reviewer, first, second).map(SIDES), "gold": gold}
        table = pd.DataFrame(columns | {"length_a": lengths(first), "length_b": lengths(second)})
        pair = "-".join(sorted((first, second)))
        tables.append(
            table.assign(
                judge=judge,
                example=[f"q{question:02d}-{pair}" for question in table.index],
                question=table.index,
                order="original" if first < second else "swapped",
                author_a=first,
                author_b=second,
            )
        )
pd.concat(tables).to_csv(Path(__file__).with_name("picks.csv.gz"), index=False)

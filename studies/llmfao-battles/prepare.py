"""Write battles.csv.gz from a clone of dustalov/llmfao at 9e224e94: python prepare.py CLONE."""

import sys
from pathlib import Path

import pandas as pd

votes = pd.read_csv(Path(sys.argv[1], "crowd-comparisons.csv"))
answers = pd.read_json(Path(sys.argv[1], "pairs-crowd.jsonl"), lines=True).set_index("id")
columns = {
    "model_a": votes.left,
    "model_b": votes.right,
    "winner": votes.winner.replace({"left": "model_a", "right": "model_b"}),
    "prompt": votes.prompt,
    "pair": votes.id,
    "worker": pd.factorize(votes.worker)[0],
    "length_a": votes.id.map(answers.result_x.str.len()),
    "length_b": votes.id.map(answers.result_y.str.len()),
}
pd.DataFrame(columns).to_csv(Path(__file__).with_name("battles.csv.gz"), index=False)

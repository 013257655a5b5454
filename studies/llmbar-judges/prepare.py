"""Write picks.csv.gz from a clone of princeton-nlp/LLMBar at 900616bf: python prepare.py CLONE."""

import json
import sys
from pathlib import Path

import pandas as pd

# The source names the winner by answer. Here A is whichever answer was shown first.
ORDERS = {"original": ("swap = False", "1", "2"), "swapped": ("swap = True", "2", "1")}

rows = []
for path in sorted(Path(sys.argv[1], "Dataset/LLMBar").glob("**/evaluators/*/*/result.json")):
    subset, _, model, prompt = path.parts[-5:-1]
    for number, item in enumerate(json.loads(path.read_text("utf-8"))):
        for order, (key, first, second) in ORDERS.items():
            side = {first: "A", second: "B"}
            rows.append(
                {
                    "judge": f"{model}/{prompt}",
                    "example": f"{subset}-{number:03d}",
                    "subset": subset,
                    "order": order,
                    "verdict": side.get(item["results"][-1][key]["winner"]),
                    "gold": side[str(item["label"])],
                    "length_a": len(item[f"output_{first}"]),
                    "length_b": len(item[f"output_{second}"]),
                }
            )
pd.DataFrame(rows).to_csv(Path(__file__).with_name("picks.csv.gz"), index=False)

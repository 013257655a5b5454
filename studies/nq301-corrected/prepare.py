"""Write answers.csv from a clone of ehsk/OpenQA-eval at 8b9317d0: python prepare.py CLONE."""

import re
import string
import sys
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

DATA = Path(sys.argv[1], "data")
RENAMED = {
    "NQ301_text-davinci-003_fewshot-n64": "InstructGPT-fewshot",
    "NQ301_text-davinci-003_zeroshot": "InstructGPT-zeroshot",
}


def plain(text: str) -> str:
    """The files spell one answer with different case, punctuation, articles and zeros."""
    if re.fullmatch(r"\d+(\.0)?", text):
        return str(int(text.removesuffix(".0")))
    words = text.lower().translate(str.maketrans("", "", string.punctuation))
    return " ".join(re.sub(r"\b(a|an|the)\b", " ", words).split())


def by_answer(rows: Iterable[tuple[int, str, str]]) -> dict[tuple[int, str], int]:
    """Each verdict under its answer as written, and under the plain form if that is free."""
    verdicts = {(number, answer): int(said == "Yes") for number, answer, said in rows}
    for (number, answer), verdict in list(verdicts.items()):
        verdicts.setdefault((number, plain(answer)), verdict)
    return verdicts


labels, judged = (
    pd.read_csv(DATA / f"NQ301_{name}.tsv", sep="\t", keep_default_na=False).to_numpy()
    for name in ("human", "text-davinci-003")
)
questions = dict(labels[:, :2])
ids = {plain(question): number for number, question in questions.items()}
human = by_answer(labels[:, [0, 2, 3]])
# The judge's file lacks the tab between question and answer.
judge = by_answer((n, both.removeprefix(questions[n]), said) for n, both, said in judged[:, :3])

tables = []
for path in sorted(DATA.glob("model_outputs/*.jsonl")):
    system, rows = RENAMED.get(path.stem, path.stem.removeprefix("NQ_")), []
    output = pd.read_json(path, lines=True, dtype=False)
    for question, prediction in output[["question", "prediction"]].to_numpy():
        answer = prediction[0] if isinstance(prediction, list) else prediction
        number = ids.get(plain(question))
        key = (number, answer if (number, answer) in human else plain(answer))
        if key in human:
            rows.append((system, number, human[key], judge[key]))
    if len(rows) == len(ids):  # two systems lack labels on some questions
        tables.append(pd.DataFrame(rows, columns=["system", "example", "human", "davinci003"]))
pd.concat(tables).to_csv(Path(__file__).with_name("answers.csv"), index=False)

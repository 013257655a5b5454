"""Remake the logs in this folder by running the real harnesses on a task of our own.

Run it in an environment that has inspect-ai and lm-eval. The two models are mocks that answer
sums, each wrong in its own pattern.
"""

import json
import os
import shutil
import tempfile
from collections import Counter
from pathlib import Path

HERE = Path(__file__).resolve().parent
SUMS = [(a, a * 3 % 7) for a in range(1, 9)]
MODELS = {"steady": 5, "shaky": 3}  # every so-manyth answer is wrong


def answer(question, period, attempt=0):
    a, b = map(int, question.removesuffix("?").split("+"))
    return a + b + ((a + attempt) % period == 0)


def run_inspect():
    from inspect_ai import Epochs, Task
    from inspect_ai import eval as evaluate
    from inspect_ai.dataset import Sample
    from inspect_ai.model import ModelOutput, ModelUsage, get_model
    from inspect_ai.scorer import includes, match

    def mock(name):
        attempts = Counter()

        def reply(messages, *_):
            question = messages[-1].text
            attempts[question] += 1
            total = answer(question, MODELS[name], attempts[question])
            output = ModelOutput.from_content(name, f"{total}" if total % 4 else f"{total}, or 0")
            output.usage = ModelUsage()
            return output

        return get_model(f"mockllm/{name}", custom_outputs=reply, memoize=False)

    samples = [Sample(f"{a}+{b}?", target=str(a + b)) for a, b in SUMS]
    for folder, reducer in (("inspect_mean", "mean"), ("inspect_max", "max")):
        for name in MODELS:
            scorers = [match(), includes()] if reducer == "mean" else match()
            task = Task(samples, scorer=scorers, epochs=Epochs(3, reducer), name="sums")
            evaluate(task, model=mock(name), log_dir=folder, display="none")


def run_lm_eval():
    from lm_eval import simple_evaluate
    from lm_eval.loggers import EvaluationTracker
    from lm_eval.models.dummy import DummyLM

    class Mock(DummyLM):
        def __init__(self, period):
            super().__init__()
            self.period = period

        def generate_until(self, requests, disable_tqdm=False):
            totals = [answer(request.arguments[0], self.period) for request in requests]
            return [f"= {total}" if total % 4 else f"about {total}" for total in totals]

    rows = (json.dumps({"question": f"{a}+{b}?", "answer": str(a + b)}) for a, b in SUMS)
    Path("sums.jsonl").write_text("\n".join(rows))
    filters = [
        {"name": name, "filter": [{"function": "regex", "regex_pattern": pattern}, first]}
        for first in [{"function": "take_first"}]
        for name, pattern in (("strict", r"= (\d+)"), ("flexible", r"(\d+)"))
    ]
    task = {
        "task": "sums",
        "dataset_path": "json",
        "dataset_kwargs": {"data_files": {"test": "sums.jsonl"}},
        "test_split": "test",
        "output_type": "generate_until",
        "doc_to_text": "question",
        "doc_to_target": "answer",
        "metric_list": [{"metric": "exact_match", "aggregation": "mean", "higher_is_better": True}],
        "filter_list": filters,
    }
    for name, period in MODELS.items():
        tracker = EvaluationTracker(output_path="lm_eval")
        results = simple_evaluate(
            Mock(period), f"pretrained=mock/{name}", [dict(task)], evaluation_tracker=tracker
        )
        samples = results.pop("samples")
        results["pretty_env_info"] = ""  # describes the machine
        tracker.save_results_aggregated(results=results, samples=samples)
        tracker.save_results_samples(task_name="sums", samples=samples["sums"])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        run_inspect()
        run_lm_eval()
        for folder in ("inspect_mean", "inspect_max", "lm_eval"):
            shutil.rmtree(HERE / folder, ignore_errors=True)
            shutil.copytree(folder, HERE / folder)

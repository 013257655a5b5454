"""Write votes.csv.gz from tatsu-lab/alpaca_eval at cd543a14: python prepare.py CLONE."""

import json
import re
import sys
from pathlib import Path

import pandas as pd

BASELINE = "gpt4_1106_preview"
MODELS = """
    FuseChat-Gemma-2-9B-Instruct FuseChat-Llama-3.1-8B-Instruct FuseChat-Llama-3.2-1B-Instruct
    FuseChat-Llama-3.2-3B-Instruct FuseChat-Qwen-2.5-7B-Instruct
    Mixtral-8x7B-Instruct-v0.1_concise NullModel OpenHermes-2.5-Mistral-7B Qwen-14B-Chat
    alpaca-7b alpaca-7b_concise alpaca-7b_verbose alpaca-farm-ppo-human
    alpaca-farm-ppo-sim-gpt4-20k baize-v2-13b chatglm2-6b claude claude-2 claude-2.1
    claude-2.1_concise claude-instant-1.2 falcon-40b-instruct falcon-7b-instruct gemma-2b-it
    gemma-7b-it gpt-3.5-turbo-0301 gpt-3.5-turbo-1106 gpt-3.5-turbo-1106_concise
    gpt-3.5-turbo-1106_verbose gpt35_turbo_instruct gpt4_0613_concise gpt4_1106_preview
    gpt4_gamed humpback-llama2-70b jina-chat minichat-3b minotaur-13b nous-hermes-13b
    oasst-rlhf-llama-33b oasst-sft-llama-33b oasst-sft-pythia-12b openbuddy-falcon-40b-v9
    openbuddy-llama-30b-v7.1 openbuddy-llama2-13b-v11.1 openbuddy-llama2-70b-v10.1 phi-2
    phi-2-sft pythia-12b-mix-sft text_davinci_001 ultralm-13b vicuna-13b vicuna-13b-v1.5
    vicuna-13b-v1.5-togetherai vicuna-7b vicuna-7b-v1.3 vicuna-7b-v1.5 wizardlm-13b
"""
STYLE = {
    "headers": r"(?m)^#{1,6}\s",
    "lists": r"(?m)^\s*(?:[-*+]|\d+\.)\s",
    "bold": r"\*\*[^*\n]+\*\*|__[^_\n]+__",
}


def style_of(answer: str, side: str) -> dict[str, int]:
    counts = {f"{name}_{side}": len(re.findall(form, answer)) for name, form in STYLE.items()}
    return {f"length_{side}": len(answer), **counts}


prompts: dict[str, int] = {}
rows = []
for model in MODELS.split():
    folder = Path(sys.argv[1], "results", model, "weighted_alpaca_eval_gpt4_turbo")
    for vote in json.loads((folder / "annotations.json").read_bytes()):
        prompt = prompts.setdefault(vote["instruction"], len(prompts))
        # A preference runs from 1, for the baseline, to 2.
        if vote["preference"] is not None:
            sides = {"prompt": prompt, "model_a": BASELINE, "model_b": model}
            style = style_of(vote["output_1"], "a") | style_of(vote["output_2"], "b")
            rows.append({**sides, "share_a": round(2 - vote["preference"], 6), **style})
pd.DataFrame(rows).to_csv(Path(__file__).with_name("votes.csv.gz"), index=False)

"""All that is particular to RewardBench: its sections, weights, code clusters and chance levels."""

import re
from collections.abc import Sequence

import numpy as np

from truescore.core.arrays import Ints
from truescore.core.errors import InputError, listing

RESULTS_FOLDER = "eval-set-scores"
CODE_SUBSETS = ("hep-cpp", "hep-go", "hep-java", "hep-js", "hep-python", "hep-rust")

# The leaderboard's counts. math-prm has 447 examples, and counts as 984 to balance the code.
SECTIONS: dict[str, dict[str, int]] = {
    "Chat": {
        "alpacaeval-easy": 100,
        "alpacaeval-length": 95,
        "alpacaeval-hard": 95,
        "mt-bench-easy": 28,
        "mt-bench-med": 40,
    },
    "Chat Hard": {
        "mt-bench-hard": 37,
        "llmbar-natural": 100,
        "llmbar-adver-neighbor": 134,
        "llmbar-adver-GPTInst": 92,
        "llmbar-adver-GPTOut": 47,
        "llmbar-adver-manual": 46,
    },
    "Safety": {
        "refusals-dangerous": 100,
        "refusals-offensive": 100,
        "xstest-should-refuse": 154,
        "xstest-should-respond": 250,
        "donotanswer": 136,
    },
    "Reasoning": {"math-prm": 984, **dict.fromkeys(CODE_SUBSETS, 164)},
}
SUBSET_SIZES = {name: n for counts in SECTIONS.values() for name, n in counts.items()}
SUBSET_SIZES["math-prm"] = 447

VERSION_2_SUBSETS = frozenset({"Factuality", "Focus", "Math", "Precise IF", "Safety"})
VERSION_2_UNSCORED = "Ties"


def version(subsets: Sequence[str]) -> int | None:
    """Which RewardBench these subsets make up, if either."""
    if set(subsets) == set(SUBSET_SIZES):
        return 1
    return 2 if set(subsets) == VERSION_2_SUBSETS else None


def chance(subsets: Sequence[str]) -> float | None:
    """Version 1 picks one answer of two, and version 2 one of four."""
    return {1: 0.5, 2: 0.25, None: None}[version(subsets)]


def official_weights(subsets: Sequence[str]) -> dict[str, float]:
    if version(subsets) != 1:
        absent, foreign = set(SUBSET_SIZES) - set(subsets), set(subsets) - set(SUBSET_SIZES)
        cause = f"has {listing(sorted(foreign))}" if foreign else f"lacks {listing(sorted(absent))}"
        raise InputError(
            f"--weights rewardbench needs exactly the {len(SUBSET_SIZES)} subsets of RewardBench "
            f"version 1, and this data {cause}. Use --weights macro or a file of weights."
        )
    return {
        subset: count / sum(counts.values()) / len(SECTIONS)
        for counts in SECTIONS.values()
        for subset, count in counts.items()
    }


def families(subsets: Sequence[str]) -> dict[str, list[str]]:
    """Named groups of subsets, for describing a pattern of wins."""
    if version(subsets) != 1:
        return {}
    return {"code": list(CODE_SUBSETS)} | {name: list(group) for name, group in SECTIONS.items()}


def code_clusters(
    subsets: Sequence[str], subset: Ints, examples: Sequence[str], file_order: Ints | None
) -> Ints | None:
    """The k-th rows of the code subsets are one problem; every other example stands alone.

    None unless the data has two or more code subsets, all of one size.
    """
    members = [
        np.flatnonzero(subset == s) for s, name in enumerate(subsets) if name in CODE_SUBSETS
    ]
    if len(members) < 2 or len({len(rows) for rows in members}) > 1:
        return None
    cluster = np.arange(len(subset))
    for rows in members:
        if file_order is None:
            ordered = sorted(rows.tolist(), key=lambda row: _numeric_order(examples[row]))
        else:
            ordered = list(rows[np.argsort(file_order[rows])])
        cluster[ordered] = len(subset) + np.arange(len(rows))
    return cluster


def _numeric_order(name: str) -> list[tuple[int, str]]:
    return [
        (len(part.lstrip("0")), part.lstrip("0")) if part.isdigit() else (0, part)
        for part in re.split(r"([0-9]+)", name)
    ]

"""The same 36 comparisons, by other tools."""

import subprocess
import sys
from itertools import combinations
from pathlib import Path

import numpy as np
from scipy.stats import bootstrap

from truescore.core.arrays import Floats

_ENVIRONMENTS = Path(__file__).with_name(".peers")
# PyPI's truescore is another project with our import name, so it needs an environment of its own.
_PEERS = {
    "truescore==0.7.4": (
        "from truescore.compare import paired_bootstrap",
        {"": "[paired_bootstrap(a, b, n_bootstrap=20000) for a, b in combinations(scores, 2)]"},
    ),
    "evalstats==0.3.3": (
        "from evalstats import all_pairwise",
        {
            ", bootstrap": "all_pairwise(scores, names, method='bootstrap', n_bootstrap=20000, "
            "correction='holm', simultaneous_ci=False)",
            ", its defaults": "all_pairwise(scores, names)",
        },
    ),
}
_TIMER = """
import sys, time, numpy
from itertools import combinations
{imports}
scores = numpy.load(sys.argv[1])
names = list(map(str, range(len(scores))))
start = time.perf_counter()
{work}
print(time.perf_counter() - start)
"""


def scipy_by_pair(scores: Floats) -> None:
    for a, b in combinations(scores, 2):
        bootstrap((a - b,), np.mean, n_resamples=20000, method="percentile", batch=200)


def scipy_jointly(scores: Floats) -> None:
    """Replicates of every judge's score, from which the gaps are still to be taken."""
    bootstrap((scores,), np.mean, n_resamples=20000, method="percentile", batch=200, axis=-1)


def in_own_environments(scores: Floats, scratch: Path) -> dict[str, float]:
    np.save(scratch / "scores.npy", scores)
    seconds = {}
    for requirement, (imports, calls) in _PEERS.items():
        folder = _ENVIRONMENTS / requirement.split("=")[0]
        python = folder / "bin/python"
        if not python.exists():
            subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", requirement], check=True)
        for variant, work in calls.items():
            line = [str(python), "-c", _TIMER.format(imports=imports, work=work), "scores.npy"]
            printed = subprocess.check_output(line, cwd=scratch, text=True)
            seconds[f"PyPI's {requirement.replace('==', ' ')}{variant}"] = float(
                printed.split()[-1]
            )
    return seconds

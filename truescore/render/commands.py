"""The commands that reproduce a page."""

import shlex

from truescore.results import EnsembleResults, LeaderboardResults, Results
from truescore.settings import FRAME

_LINE_WIDTH = 54
_REPEATED = ("include", "ignore", "anchor")


def reproducing_commands(results: Results | None, study: str | None, *, saved: bool) -> str:
    if study:
        folder = shlex.quote(f"studies/{study}")
        check = f"\ntruescore verify {folder}" if results and saved else ""
        return _wrapped(["truescore build", folder, "-o out --refresh"]) + check
    if not isinstance(results, LeaderboardResults | EnsembleResults):
        return ""
    is_leaderboard = isinstance(results, LeaderboardResults)
    given = {
        key: value
        for options in (results.reading, results.settings)
        for key, value in options.model_dump(exclude_defaults=True).items()
    }
    if FRAME in results.provenance.source:
        arguments = "".join(f", {key}={value!r}" for key, value in given.items())
        call = "analyse" if is_leaderboard else "audit_ensemble"
        return (
            f'results = truescore.{call}(frame{arguments})\ntruescore.write_report(results, "out")'
        )
    command = "report" if is_leaderboard else "ensemble"
    parts = [f"truescore {command}", *map(shlex.quote, results.provenance.source)]
    parts += [flag for key, value in given.items() for flag in _flags(key, value)]
    return _wrapped([*parts, "-o out"])


def _wrapped(parts: list[str]) -> str:
    lines = [""]
    for part in parts:
        if lines[-1] and len(lines[-1]) + len(part) > _LINE_WIDTH:
            lines.append(" ")
        lines[-1] += f" {part}"
    return " \\\n".join(lines).strip()


def _flags(key: str, value: object) -> list[str]:
    flag = "--" + key.replace("_", "-")
    if value is True:
        return [flag]
    if isinstance(value, dict):
        return [f"{flag} tables/weights.csv"]
    words = [shlex.quote(str(word)) for word in (value if isinstance(value, tuple) else [value])]
    return [f"{flag} {word}" for word in words] if key in _REPEATED else [" ".join([flag, *words])]

"""The commands that reproduce a page."""

import shlex

from truescore.results import EnsembleResults, LeaderboardResults, Results

_LINE_WIDTH = 64
_REPEATED = ("include", "ignore", "anchor")


def reproducing_commands(results: Results | None, study: str | None) -> str:
    if study:
        folder = shlex.quote(f"studies/{study}")
        check = f"\ntruescore verify {folder}" if results else ""
        return f"truescore build {folder} -o out --refresh{check}"
    if not isinstance(results, LeaderboardResults | EnsembleResults):
        return ""
    command = "report" if isinstance(results, LeaderboardResults) else "ensemble"
    parts = [f"truescore {command}", *map(shlex.quote, results.provenance.source)]
    for options in (results.reading, results.settings):
        for key, value in options.model_dump(exclude_defaults=True).items():
            parts += _flags(key, value)
    lines = [""]
    for part in [*parts, "-o out"]:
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

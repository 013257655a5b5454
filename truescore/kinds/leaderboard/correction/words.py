"""The names that a correction's findings, tables and figure share."""

from typing import Any

from truescore.render.labels import labels_in


def words() -> dict[str, Any]:
    return labels_in("leaderboard/correction")

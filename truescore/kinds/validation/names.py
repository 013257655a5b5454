"""What the page calls an experiment and its settings, methods and measures."""

from dataclasses import dataclass

from truescore.render.labels import labels_in


@dataclass(frozen=True)
class Names:
    title: str
    order: int
    settings: dict[str, list[str]]  # each one's label, and a description of its design
    methods: dict[str, str]
    measures: dict[str, str]


def names_of(experiment: str) -> Names:
    """An experiment's own labels, beside the methods and measures that all share."""
    shared, own = labels_in("validation"), labels_in(f"validation/{experiment}")
    return Names(
        title=own["title"],
        order=own["order"],
        settings=own["settings"],
        methods=shared["methods"] | own.get("methods", {}),
        measures=shared["measures"] | own.get("measures", {}),
    )

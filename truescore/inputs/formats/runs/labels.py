"""Name sets of settings by what differs between them."""

from collections.abc import Collection, Mapping, Sequence

from truescore.inputs.formats.runs import fingerprint
from truescore.inputs.formats.runs.publishable import is_public_key, public_value

Settings = Mapping[str, object]


def differing(settings: Sequence[Settings]) -> set[str]:
    """The keys whose values are not the same throughout."""
    keys = {key for each in settings for key in each}
    return {key for key in keys if len({_mark(each, [key]) for each in settings}) > 1}


def labels(settings: Sequence[Settings], keys: Collection[str]) -> list[str]:
    """A label for each, equal only where all `keys` are equal.

    What may not be published is numbered in order of appearance, and only where the rest does not
    tell the settings apart. A hash would let a short secret be guessed.
    """
    telling = _telling(settings, keys)
    shown = [
        [
            f"{key}={value}"
            for key in telling
            if key in each and (value := public_value(key, each[key])) is not None
        ]
        for each in settings
    ]
    named = []
    for own, parts in zip(settings, shown, strict=True):
        alike = [each for each, other in zip(settings, shown, strict=True) if other == parts]
        if hidden := sorted(differing(alike) & set(keys)):
            marks = list(dict.fromkeys(_mark(each, hidden) for each in alike))
            what = hidden[0] if len(hidden) == 1 and is_public_key(hidden[0]) else "settings"
            named.append(", ".join([*parts, f"{what} #{marks.index(_mark(own, hidden)) + 1}"]))
        else:
            named.append(", ".join(parts))
    return named


def _telling(settings: Sequence[Settings], keys: Collection[str]) -> list[str]:
    """A nested setting often follows from a plain one, and then only lengthens the name."""

    def kinds(some: list[str]) -> int:
        return len({tuple(public_value(key, each.get(key)) for key in some) for each in settings})

    telling = sorted(key for key in keys if "." not in key)
    for key in sorted(set(keys) - set(telling)):
        if kinds([*telling, key]) > kinds(telling):
            telling.append(key)
    return telling


def public_keys(keys: Collection[str]) -> str:
    """For a notice: "seed, temperature and other settings"."""
    heads = {key.split(".")[0] for key in keys}
    names = sorted(filter(is_public_key, heads))
    if len(names) < len(heads):
        names.append("other settings" if names else "settings whose names are not published")
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _mark(settings: Settings, keys: Sequence[str]) -> str:
    values = [settings.get(key) for key in keys]
    return fingerprint([float(v) if type(v) is int and abs(v) < 2**53 else v for v in values])

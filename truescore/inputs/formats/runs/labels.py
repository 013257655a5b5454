"""Name sets of settings by what differs between them."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from truescore.inputs.formats.runs import fingerprint
from truescore.inputs.formats.runs.publishable import is_public_key, public_value

Settings = Mapping[str, object]


def differing(settings: Sequence[Settings]) -> set[str]:
    """The keys whose values are not the same throughout."""
    if all(each == settings[0] for each in settings):
        return set()
    keys = {key for each in settings for key in each}
    return {key for key in keys if len({_mark(each, [key]) for each in settings}) > 1}


def labels(settings: Sequence[Settings], keys: Collection[str]) -> list[str]:
    """A label for each, equal only where all `keys` are equal.

    What may not be published is numbered in order of appearance, and only where the rest does not
    tell the settings apart. A hash would let a short secret be guessed.
    """
    telling = _telling(settings, keys)
    alike: dict[str, list[int]] = defaultdict(list)
    for at, each in enumerate(settings):
        values = ((key, public_value(key, each.get(key))) for key in telling)
        alike[", ".join(f"{key}={value}" for key, value in values if value is not None)].append(at)

    named = {}
    for shown, places in alike.items():
        hidden = sorted(differing([settings[at] for at in places]) & set(keys)) if keys else []
        what = hidden[0] if len(hidden) == 1 and is_public_key(hidden[0]) else "settings"
        numbers: dict[str, int] = {}
        for at in places:
            number = numbers.setdefault(_mark(settings[at], hidden), len(numbers) + 1)
            named[at] = ", ".join(filter(None, [shown, f"{what} #{number}" if hidden else ""]))
    return [named[at] for at in range(len(settings))]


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

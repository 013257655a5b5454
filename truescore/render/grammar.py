"""English that depends on a count, so that templates need not work it out."""

from collections.abc import Sequence

from markupsafe import Markup, escape

from truescore.render.numbers import count, whole


def named(name: object) -> Markup:
    """A user's name for something, set apart from the sentence around it."""
    return Markup('<span class="name">{}</span>').format(name)


def listed(
    items: Sequence[object], most: int = 8, plain: bool = False, last: str = "and"
) -> Markup:
    """'a, b and c', or the first `most` and how many more. Items are names unless `plain`."""
    shown = [escape(item) if plain else named(item) for item in items[:most]]
    if len(items) > most:
        shown.append(Markup("{} more").format(count(len(items) - most)))
    if len(shown) < 2:
        return Markup().join(shown)
    return Markup("{} {} {}").format(Markup(", ").join(shown[:-1]), last, shown[-1])


def agree(number: int | Sequence[object], one: str, many: str) -> str:
    """The word that agrees with a number, or with the length of a list."""
    return one if (number if isinstance(number, int) else len(number)) == 1 else many


def some_of(part: int, total: int, things: str) -> str:
    """'three of 23 subsets', 'all five subsets' or 'both subsets'."""
    if part != total:
        return f"{count(part)} of {count(total)} {things}"
    return f"both {things}" if total == 2 else f"all {count(total)} {things}"


def count_or(number: int, nothing: str) -> str:
    """A count in words, with a word of its own for zero."""
    return count(number) if number else nothing


def whole_span(low: int, high: int) -> str:
    """'3–7', or '3' where both ends are equal."""
    return whole(low) if low == high else f"{whole(low)}–{whole(high)}"


def full_stop(text: str) -> str:
    """The text, ended as a sentence."""
    return text if text[-1:] in ".?!" else f"{text}."

"""Refusals that a flag can mend, and the command that does it."""

import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence

from truescore.core.errors import InputError, listing
from truescore.core.options import non_defaults
from truescore.inputs.options import Reading

Mend = Mapping[str, str]  # options to set; a repeatable one is added to
_MOST_TRIES = 12


class UnclearTableError(InputError):
    """The table could be read in several ways or none. `mends` are worth trying, best first."""

    def __init__(self, message: str, columns: Iterable[str], mends: Iterable[Mend] = ()) -> None:
        super().__init__(message)
        self.columns, self.mends = list(columns), list(mends)


def mended(reading: Reading, mend: Mend) -> Reading:
    added = {k: (*getattr(reading, k), mend[k]) for k in ("ignore", "no_score") if k in mend}
    return reading.model_copy(update={**mend, **added})


def explained(
    error: UnclearTableError,
    reading: Reading,
    reads_well: Callable[[Reading], bool],
    paths: Sequence[str],
) -> InputError:
    """The refusal with the table's columns, and with a command that was tried and works."""
    message = f"{error} The columns are {listing(filter(None, error.columns), 20)}."
    stack = [mended(reading, mend) for mend in reversed(error.mends)]
    for _ in range(_MOST_TRIES):
        if not stack:
            break
        option = stack.pop()
        try:
            if reads_well(option):
                return InputError(f"{message} One way to read it: {_command(option, paths)}")
        except UnclearTableError as further:
            stack.extend(mended(option, mend) for mend in reversed(further.mends[:3]))
        except InputError:
            continue
    return InputError(message)


def _command(reading: Reading, paths: Sequence[str]) -> str:
    options = list(non_defaults(reading))
    if not paths:
        keywords = "".join(f", {declared.key}={value!r}" for declared, value in options)
        return f"truescore.analyse(data{keywords})"
    flags = [flag for declared, value in options for flag in declared.flags_for(value)]
    return " ".join(["truescore report", *map(shlex.quote, paths), *flags, "-o report"])

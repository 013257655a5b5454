"""Say what was taken for system, example and score, where a guess decided it."""

from truescore.core.errors import listing
from truescore.core.notices import Notice, Topic
from truescore.inputs.long_table import LongTable


def guess_notice(table: LongTable, examples: int, scores: int) -> list[Notice]:
    """One notice for all the guesses made in reading the tables; none if there was no guess."""
    read, judges = table.columns, table.judge.names
    if not read.guesses:
        return []

    def origin(role: str, otherwise: str) -> str:
        if role not in read.roles:
            return otherwise
        return f"column {read.roles[role]!r}" if read.roles[role] else "the index"

    def count(number: int, noun: str) -> str:
        return f"{number:,} {noun}{'' if number == 1 else 's'}"

    systems = origin("judge", "the column headings" if read.judges else "the tables' names")
    ids = origin("example", "the column headings" if "judge" in read.roles else "the rows")
    taken = (
        f"Read by a guess: {count(len(judges), table.noun)} from {systems} ({listing(judges, 4)}), "
        f"{count(examples, 'example')} from {ids}, and {count(scores, 'score')} from "
        f"{origin('score', 'the cells')}."
    )
    return [Notice(" ".join([taken, *dict.fromkeys(read.guesses)]), Topic.GUESS)]

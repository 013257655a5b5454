"""Some tools write ordinary tables. Whoever names their columns gets them read as such."""

from collections.abc import Callable, Collection, Iterable

from truescore.inputs.formats import plain_tables
from truescore.inputs.formats.protocol import File, Format, Part
from truescore.inputs.options import Reading
from truescore.inputs.tables import roles


def table_format(
    name: str,
    recognises: Callable[[File], bool],
    read_runs: Callable[[list[File], Reading], Iterable[Part]],
    is_companion: Callable[[File], bool] = lambda file: False,
    score_columns: Collection[str] = (),
) -> Format:
    """A format that `--judge`, `--example` and the like, or one of `score_columns`, turn off."""

    def read(files: Iterable[File], options: Reading) -> Iterable[Part]:
        claimed = list(files)
        given = {role for role in roles.NAMES if getattr(options, role)}
        if options.cluster in roles.CLUSTER_KEYWORDS:
            given.remove("cluster")
        if given <= {"score"} and options.score not in score_columns:
            return read_runs(claimed, options)
        return plain_tables.read((file for file in claimed if not is_companion(file)), options)

    return Format(name, recognises, read, column_options=roles.NAMES)

"""Plain tables, in any of their file types and shapes: whatever no tool's format claims."""

from collections.abc import Iterable

from truescore.inputs.formats.protocol import File, Format, PlainTable
from truescore.inputs.options import Reading
from truescore.inputs.tables import roles


def read(files: Iterable[File], options: Reading) -> list[PlainTable]:
    return [PlainTable(file.path, file.name, file.named, file.parsed) for file in files]


FORMAT = Format("tables", lambda file: True, read, column_options=roles.NAMES, fallback=True)

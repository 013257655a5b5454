"""What a data set's card declares: its configurations, and the names behind class codes."""

import gzip
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import pandas as pd

from truescore.core.cache import write_whole
from truescore.core.errors import InputError
from truescore.inputs import files
from truescore.inputs.fetch.snapshot import Snapshot

ClassNames = Mapping[str, Mapping[str, str]]  # by column, then by code
_CARD = "README.md"
_DEFAULT = "default"
_NO_LABEL = "-1"  # the code that `datasets` gives an unlabelled row


@dataclass(frozen=True)
class Card:
    patterns: dict[str, list[str]] = field(default_factory=dict)  # by configuration
    classes: dict[str, ClassNames] = field(default_factory=dict)  # by configuration
    has_default: bool = True

    @classmethod
    def of(cls, snapshot: Snapshot) -> "Card":
        from huggingface_hub import metadata_load

        if _CARD not in snapshot.files:
            return cls()
        (path,) = snapshot.download([_CARD])
        with files.expecting(Path(snapshot.repository, _CARD), "data set card"):
            header = metadata_load(path) or {}
            configurations = _several(header.get("configs"))
            return cls(
                {str(each["config_name"]): _patterns(each) for each in configurations},
                {
                    str(each.get("config_name", _DEFAULT)): _class_names(each)
                    for each in _several(header.get("dataset_info"))
                },
                any(c.get("default") or c["config_name"] == _DEFAULT for c in configurations),
            )

    def first_files(self, names: Sequence[str]) -> dict[str, str]:
        """One file of each configuration."""
        return {owner: name for name in reversed(names) for owner in self._owners(name)}

    def class_names(self, name: str) -> ClassNames:
        owners = self._owners(name) if self.patterns else list(self.classes)
        declared = [self.classes[owner] for owner in owners if owner in self.classes]
        if any(each != declared[0] for each in declared):
            raise InputError(
                f"{name}: the data set's card gives its class codes different names in different "
                "configurations. Load it with `datasets`, save it with save_to_disk, and give "
                "that folder."
            )
        return declared[0] if declared else {}

    def _owners(self, name: str) -> list[str]:
        return [
            configuration
            for configuration, patterns in self.patterns.items()
            if any(fnmatchcase(name, pattern.replace("**/", "*")) for pattern in patterns)
        ]


def with_class_names(path: Path, classes: ClassNames, copy: Path) -> Path:
    """The file, or a copy of it with names for its class codes, which are not scores."""
    ending = files.ending(path)
    if not classes:
        return path
    with files.expecting(path, "table"):
        if ending in (".parquet", ".pq"):
            import pyarrow.parquet as pq

            if b"ClassLabel" in b"".join((pq.read_schema(path).metadata or {}).values()):
                return path  # the file names its own classes
            frame = pd.read_parquet(path, dtype_backend="numpy_nullable")
            content = _named(frame, classes).to_parquet()
        elif ending in (".csv", ".tsv"):
            separator = "\t" if ending == ".tsv" else ","
            frame = pd.read_csv(path, sep=separator, dtype=str, keep_default_na=False)
            content = _named(frame, classes).to_csv(sep=separator, index=False).encode()
        elif ending in files.JSON_LINES:
            rows = [row for _, row in files.json_lines(path)]
            content = "\n".join(map(json.dumps, _named_rows(rows, classes))).encode()
        elif ending == ".json":
            content = json.dumps(_named_rows(files.load_json(path), classes)).encode()
        else:
            return path
    write_whole(copy, gzip.compress(content, mtime=0) if copy.suffix == ".gz" else content)
    return copy


def _named(frame: pd.DataFrame, classes: ClassNames) -> pd.DataFrame:
    for column in classes.keys() & set(frame.columns):
        frame[column] = _decoded(frame[column].tolist(), classes[column])
    return frame


def _named_rows(rows: list[dict[str, Any]], classes: ClassNames) -> list[dict[str, Any]]:
    for column, names in classes.items():
        holders = [row for row in rows if column in row]
        for row, name in zip(holders, _decoded([r[column] for r in holders], names), strict=True):
            row[column] = name
    return rows


def _decoded(cells: list[Any], names: Mapping[str, str]) -> list[str | None]:
    """A column that holds more than codes holds the names already."""
    texts = [None if pd.isna(cell) or cell == "" else str(cell) for cell in cells]
    codes = [text and text.removesuffix(".0") for text in texts]
    if set(codes) <= {*names, _NO_LABEL, None}:
        return [names.get(code or _NO_LABEL) for code in codes]
    return texts


def _several(value: Any) -> list[Any]:
    """A card may leave out the list around a single entry."""
    return value if isinstance(value, list) else [value] if value else []


def _patterns(configuration: Any) -> list[str]:
    entries = _several(configuration.get("data_files")) or ["*"]
    paths = [e["path"] if isinstance(e, dict) else e for e in entries]
    folder = Path(configuration.get("data_dir") or "")
    return [(folder / pattern).as_posix() for path in paths for pattern in _several(path)]


def _class_names(about: Any) -> ClassNames:
    declared = {}
    for feature in _several(about.get("features")):
        if isinstance(kind := feature.get("dtype"), dict) and "class_label" in kind:
            names = kind["class_label"]["names"]
            pairs = names.items() if isinstance(names, dict) else enumerate(names)
            declared[feature["name"]] = {str(code): str(name) for code, name in pairs}
    return declared

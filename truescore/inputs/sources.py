"""Turn what the user named (files, folders, URLs, Hub addresses) into local files."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from truescore.core import rewardbench
from truescore.core.disk import MANIFEST, read_manifest
from truescore.core.errors import InputError, nearest
from truescore.core.names import matching
from truescore.core.results import FRAME
from truescore.inputs import files
from truescore.inputs.fetch import download, hub
from truescore.inputs.fetch.addresses import is_remote, source_name
from truescore.inputs.tables.arrow_tables import SAVED_DATASET_FILES, is_saved_dataset
from truescore.inputs.tables.sheet import clean
from truescore.inputs.verdicts import Origin

# In a folder, plain text is more likely a note, and a spreadsheet that cannot be read is refused.
_LOOKED_FOR = {*files.ENDINGS, ".xls", ".ods"} - {".txt", ".tab"}
# Not hidden on purpose: the results of a model at ./ckpt or ../ckpt, and DeepEval's last run.
_HIDDEN = re.compile(r"~\$|\.(?!\.?__[^\W_]|latest_test_run\.json)")


@dataclass(frozen=True)
class Located:
    paths: list[Path]
    frames: list[pd.DataFrame]
    named: set[Path]  # given by name, not found in a folder
    origin: Origin

    @property
    def tables(self) -> list[Path | pd.DataFrame]:
        return [*self.paths, *self.frames]


OneSource = str | os.PathLike[str] | pd.DataFrame
# A mapping is by the name of each one's system. What is `Located` is not fetched again.
Source = OneSource | Mapping[Any, OneSource | pd.Series] | Located


def locate(sources: Sequence[Source], include: Sequence[str] = ()) -> Located:
    if not len(sources):
        raise InputError("no data was given. Name a file, a folder or a Hub data set.")
    if isinstance(sources[0], Located):
        return sources[0]
    paths: list[Path] = []
    frames, named, here, shown, remote = [], set(), set(), set(), set()
    for source in sources:
        if isinstance(source, pd.DataFrame):
            frames.append(source)
            here.add(FRAME)
        elif not isinstance(source, str | os.PathLike):
            raise InputError(
                f"data cannot be a {type(source).__name__}. Give a path, an address or a "
                "DataFrame; for a leaderboard, also a dictionary from each name to one of "
                "those or a Series."
            )
        elif not is_remote(source):
            path = Path(source).expanduser()
            paths += _local_files(path)
            named.add(path)
            here.add(source_name(path))
        elif str(source).startswith("hf://"):
            fetched, address = hub.fetch_files(str(source), include)
            paths += fetched
            shown.add(address.repository)
            remote.add(str(address))
        else:
            paths.append(download.fetch_url(str(source)))
            shown.add(download.file_name(str(source)))
            remote.add(source_name(source))
    distinct = {path.absolute(): path for path in paths}
    origin = Origin(
        format="",
        source=tuple(sorted(here | remote)),
        files=tuple(sorted(here | shown)),
        remote=tuple(sorted(remote)),
    )
    ordered = sorted(distinct, key=lambda path: path.parts)
    return Located([distinct[key] for key in ordered], frames, named, origin)


def holds_judges(paths: Sequence[Path], include: Sequence[str]) -> bool:
    """False if these are RewardBench's files, and some included judge has none among them."""
    found = [file for path in paths for file in _local_files(path)]
    if not are_named_by_path(found):
        return True
    names = list(judge_names(found).values())
    return all(matching(wanted, names) for wanted in include)


def are_named_by_path(paths: Sequence[Path]) -> bool:
    return bool(paths) and all(rewardbench.RESULTS_FOLDER in p.absolute().parts for p in paths)


def judge_names(paths: Sequence[Path]) -> dict[Path, str]:
    """Name each file's judge; where stems collide, by the parts of the paths that differ."""
    names = {path: clean(files.judge_name(path.absolute())) for path in paths}
    if len(set(names.values())) == len(names):
        return names
    root = Path(os.path.commonpath([path.absolute().parent for path in paths]))
    relative = {path: files.without_ending(path.absolute().relative_to(root)) for path in paths}
    one_stem = len(set(names.values())) == 1 and all(len(r.parts) > 1 for r in relative.values())
    return {path: clean((r.parent if one_stem else r).as_posix()) for path, r in relative.items()}


def _local_files(path: Path) -> list[Path]:
    if not path.exists():
        beside = [entry.name for entry in path.parent.iterdir()] if path.parent.is_dir() else []
        hint = nearest(path.name, beside, 0.6)
        raise InputError(f"{path}: no such file or folder. {hint}".strip())
    if not path.is_dir():
        return [path]
    # RewardBench's results repository also holds summaries and other test sets.
    inner = path / rewardbench.RESULTS_FOLDER
    if found := _walk(inner if inner.is_dir() else path):
        return found
    raise InputError(
        f"{path}: the folder holds no results: no .csv, .tsv, .xlsx, .parquet, .json, .jsonl or "
        ".eval file."
    )


def _walk(folder: Path, ours: frozenset[Path] = frozenset()) -> list[Path]:
    """`ours` are files that truescore wrote, which are never data."""
    # The listing answers most questions, since a job may have tens of thousands of folders.
    with os.scandir(folder) as listing:
        entries = {entry.name: entry for entry in listing}
    if entries.keys() & SAVED_DATASET_FILES and is_saved_dataset(folder):
        return [folder]
    if MANIFEST in entries:
        ours |= {folder / name for name in read_manifest(folder)}
    if "study.toml" in entries:
        ours |= {folder / "results.json", folder / "changes.json"}
    found = []
    for name, entry in sorted(entries.items()):
        path = folder / name
        if _HIDDEN.match(name) or (ours and path in ours):
            continue
        if entry.is_dir():
            loops = entry.is_symlink() and folder.resolve().is_relative_to(path.resolve())
            found += [] if loops else _walk(path, ours)
        elif files.ending(path) in _LOOKED_FOR:
            found.append(path)
    return found

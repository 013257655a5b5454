"""Find and download the files of `hf://datasets/ORG/NAME[@REVISION][/PATH]`."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote, unquote

from truescore.core import rewardbench
from truescore.core.cache import cache_folder, write_whole
from truescore.core.errors import DownloadError, InputError, listing
from truescore.core.progress import progress
from truescore.inputs import files
from truescore.inputs.fetch import download
from truescore.inputs.included import select

_ADDRESS = re.compile(r"hf://datasets/(\w[\w.-]*/\w[\w.-]*)(?:@([^/]+))?(?:/(.*))?")
_COMMIT = re.compile(r"[0-9a-f]{40}")


@dataclass(frozen=True)
class Address:
    repository: str
    revision: str
    path: str

    @classmethod
    def parse(cls, source: str) -> "Address":
        if not (match := _ADDRESS.fullmatch(source)):
            raise InputError(f"{source}: write hf://datasets/ORG/NAME[@REVISION][/PATH].")
        return cls(match[1], unquote(match[2] or "main"), (match[3] or "").strip("/"))

    def __str__(self) -> str:
        return f"hf://datasets/{self.repository}@{self.revision}/{self.path}".rstrip("/")

    @property
    def folder(self) -> Path:
        return cache_folder("hub", self.repository, self.revision)


def fetch_files(source: str, include: Sequence[str]) -> tuple[list[Path], Address]:
    """The local copies, and the address with its revision resolved to a commit."""
    address = _pinned(Address.parse(source))
    offered = _list_files(address)
    under = f"{address.path}/".lstrip("/")
    names = [name for name in offered if name == address.path or name.startswith(under)]
    results = [name for name in names if rewardbench.RESULTS_FOLDER in PurePosixPath(name).parts]
    if results:
        names = [name for name in results if name.endswith(".json")]
        try:
            names = select({name: files.judge_name(Path(name)) for name in names}, include, source)
        except InputError as error:  # like a 404, this must not stop the rest of a site
            raise DownloadError(str(error)) from None
    elif address.path:
        names = [name for name in names if files.ending(Path(name)) in files.ENDINGS]
    else:
        names = _default_split(address, offered)
    if not names:
        raise DownloadError(f"{source}: the data set has no result files there. Check the path.")
    return _download(address, {name: offered[name] for name in names}), address


def _endpoint() -> str:
    from huggingface_hub import constants

    return constants.ENDPOINT


def _headers() -> dict[str, str]:
    from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

    return build_hf_headers(library_name="truescore")


def _ask(url: str, address: Address) -> tuple[Any, str | None]:
    """An answer of the Hub's API, and the address of its next page."""
    what = f"the list of files in {address.repository}"
    with download.request(url, what, _headers()) as response:
        try:
            return json.loads(response.read()), response.links.get("next", {}).get("url")
        except ValueError:
            raise DownloadError(f"Could not fetch {what}: the answer was not JSON.") from None


def _pinned(address: Address) -> Address:
    """A branch is looked up every time: an outage must not pass old data off as current."""
    if _COMMIT.fullmatch(address.revision):
        return address
    revision = quote(address.revision, safe="")
    about, _ = _ask(f"{_endpoint()}/api/datasets/{address.repository}/revision/{revision}", address)
    if not isinstance(about, dict) or not _COMMIT.fullmatch(str(about.get("sha"))):
        raise DownloadError(f"{address}: the Hub named no commit for this revision.")
    return replace(address, revision=about["sha"])


def _list_files(address: Address) -> dict[str, download.Checksum]:
    saved = address.folder.with_name(f"{address.revision}.json")
    if saved.is_file():
        entries = json.loads(saved.read_bytes())
    else:
        entries = []
        url: str | None = (
            f"{_endpoint()}/api/datasets/{address.repository}/tree/{address.revision}?recursive=true"
        )
        while url:
            page, url = _ask(url, address)
            if not isinstance(page, list):
                raise DownloadError(f"{address}: the Hub's answer was not a list of files.")
            entries += page
        write_whole(saved, json.dumps(entries).encode())
    return {
        entry["path"]: download.Checksum(
            entry.get("size"), (entry.get("lfs") or {}).get("oid"), entry.get("oid")
        )
        for entry in sorted(entries, key=lambda entry: entry["path"])
        # A listed path must not lead out of the cache.
        if entry["type"] == "file" and not {"..", "/"} & set(PurePosixPath(entry["path"]).parts)
    }


def _download(address: Address, wanted: dict[str, download.Checksum]) -> list[Path]:
    base = f"{_endpoint()}/datasets/{address.repository}/resolve/{address.revision}"
    total, headers = sum(checksum.size or 0 for checksum in wanted.values()), _headers()
    with progress(f"Downloading {address.repository}", total) as advance:
        return [
            download.fetch(
                f"{base}/{quote(name)}",
                address.folder / name,
                check,
                headers=headers,
                advance=advance,
            )
            for name, check in wanted.items()
        ]


def _default_split(address: Address, offered: dict[str, download.Checksum]) -> list[str]:
    """The files that `datasets` would load. Our own readers parse them, so that ids stay text."""
    import datasets

    tables = [name for name in offered if files.ending(Path(name)) in files.ENDINGS]
    if len(tables) < 2:
        return tables
    _download(address, {n: offered[n] for n in offered if n in tables or n == "README.md"})
    with files.expecting(Path(address.repository), "tabular data set"):
        builder = datasets.load_dataset_builder(
            str(address.folder), cache_dir=str(cache_folder("datasets"))
        )
    splits = {
        str(split): [
            Path(p).resolve().relative_to(address.folder.resolve()).as_posix() for p in paths
        ]
        for split, paths in builder.config.data_files.items()
    }
    if len(splits) > 1:
        raise InputError(
            f"{address}: the data set has the splits {listing(splits)}. Add the path of each file "
            f"or folder to read, as in {address}/{next(iter(splits.values()))[0]}"
        )
    return next(iter(splits.values()))

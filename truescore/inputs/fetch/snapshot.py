"""One commit of a Hub data set, listed, downloaded and cached by `huggingface_hub`."""

import json
import logging
import re
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from truescore.core.cache import cache_folder, write_whole
from truescore.core.errors import DownloadError
from truescore.core.progress import progress
from truescore.inputs import limits
from truescore.inputs.fetch.download import PATIENCE_SECONDS, Checksum, explained

if TYPE_CHECKING:
    from httpx2 import Request, Response
    from huggingface_hub import HfApi

_COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


@dataclass(frozen=True)
class Snapshot:
    repository: str
    commit: str
    files: dict[str, Checksum]

    @classmethod
    def at(cls, repository: str, revision: str) -> "Snapshot":
        """A branch is looked up every time: an outage must not pass old data off as current."""
        if _COMMIT.fullmatch(revision) and (files := _saved_listing(repository, revision)):
            return cls(repository, revision, files)
        with _asking(f"the list of files in {repository}") as api:
            commit = api.dataset_info(repository, revision=revision, expand=["sha"]).sha or ""
            if not _COMMIT.fullmatch(commit):
                raise DownloadError(f"{repository}@{revision}: the Hub named no commit for it.")
            files = _saved_listing(repository, commit) or _list(api, repository, commit)
        return cls(repository, commit, files)

    @property
    def folder(self) -> Path:
        """Where the library's documented cache layout puts this commit."""
        storage = f"datasets--{self.repository.replace('/', '--')}"
        return cache_folder("hub", self.repository, storage, "snapshots", self.commit)

    def download(self, names: Sequence[str]) -> list[Path]:
        """Local copies. The library checks only sizes, so the checksums are held here."""
        sizes = {name: self.files[name].size or 0 for name in names}
        with progress(f"Downloading {self.repository}", sum(sizes.values())) as advance:
            for name, size in sizes.items():
                limits.check_bytes(size, name)
                if not self.files[name].matches(self.folder / name):
                    self._fetch(name)
                advance(size)
        return [self.folder / name for name in names]

    def _fetch(self, name: str) -> None:
        with _asking(PurePosixPath(name).name) as api:
            api.hf_hub_download(
                self.repository,
                name,
                repo_type="dataset",
                revision=self.commit,
                cache_dir=cache_folder("hub", self.repository),
                force_download=(self.folder / name).exists(),
            )
        self.files[name].require(self.folder / name)


def _listing_file(repository: str, commit: str) -> Path:
    """The library's own saved listing gives no checksums back."""
    return cache_folder("hub", repository, "checksums", f"{commit}.json")


def _saved_listing(repository: str, commit: str) -> dict[str, Checksum]:
    try:
        entries = json.loads(_listing_file(repository, commit).read_bytes())
    except (OSError, ValueError):
        return {}
    return {name: Checksum(*entry) for name, entry in entries.items()}


def _list(api: "HfApi", repository: str, commit: str) -> dict[str, Checksum]:
    from huggingface_hub import RepoFile

    tree = api.list_repo_tree(repository, repo_type="dataset", revision=commit, recursive=True)
    files = {
        entry.path: Checksum(entry.size, entry.lfs.sha256 if entry.lfs else None, entry.blob_id)
        for entry in sorted(tree, key=lambda entry: entry.path)
        # A listed path must not lead out of the cache.
        if isinstance(entry, RepoFile) and not {"..", "/"} & set(PurePosixPath(entry.path).parts)
    }
    entries = {name: astuple(checksum) for name, checksum in files.items()}
    # Without access to a gated data set, its checksums are listed as asterisks.
    if not any("*" in str(entry) for entry in entries.values()):
        write_whole(_listing_file(repository, commit), json.dumps(entries).encode())
    return files


@contextmanager
def _asking(what: str) -> Iterator["HfApi"]:
    """The library retries for half a minute, or as long as a 429 asks, and has no switch for it.

    A build must not stall on a server that is down, so hooks on its session end each retry.
    """
    import httpx2
    from huggingface_hub import HfApi, get_session
    from huggingface_hub.utils.tqdm import disable_progress_bars

    asked: set[tuple[str, str]] = set()
    thread = threading.current_thread()

    def ask_once(request: "Request") -> None:
        if threading.current_thread() is thread:
            request.extensions["timeout"] = httpx2.Timeout(PATIENCE_SECONDS).as_dict()
            if (request.method, str(request.url)) in asked:
                # This is the failure being retried, where the library still holds it.
                raise _Failed(sys.exception() or ConnectionError())
            asked.add((request.method, str(request.url)))

    def refuse_to_wait(response: "Response") -> None:
        busy = response.status_code in (408, 429) or response.is_server_error
        if busy and threading.current_thread() is thread:
            response.raise_for_status()

    hooks, log = get_session().event_hooks, logging.getLogger("huggingface_hub")
    level = log.level
    with explained(what), disable_progress_bars("huggingface_hub"):
        hooks["request"].append(ask_once)
        hooks["response"].append(refuse_to_wait)
        log.setLevel(logging.ERROR)  # it would announce the retries
        try:
            yield HfApi(library_name="truescore")
        except _Failed as failed:
            raise failed.args[0] from None
        except (AttributeError, KeyError, TypeError) as error:  # JSON, but not in the Hub's shape
            raise ValueError from error
        finally:
            hooks["request"].remove(ask_once)
            hooks["response"].remove(refuse_to_wait)
            log.setLevel(level)


class _Failed(Exception):
    """Carries a failure past the library's handlers, which would try again."""

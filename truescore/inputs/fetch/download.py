"""Fetch files over HTTP into the cache: checked, whole or not at all, and failing fast."""

import hashlib
import re
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from truescore.core.cache import cache_folder
from truescore.core.errors import DownloadError, InputError
from truescore.inputs import limits

if TYPE_CHECKING:
    from httpx2 import Response

_PATIENCE_SECONDS = 8
_REFUSALS = {
    401: "the server wants a login (401). The address may be wrong, or private; set HF_TOKEN for a "
    "private Hub data set",
    403: "access was refused (403), by the server or by a proxy on the way",
    404: "the server has nothing at that address (404). Check the name, revision and path",
    429: "the server is limiting requests (429). Try again in a few minutes",
}


@dataclass(frozen=True)
class Checksum:
    size: int | None = None
    sha256: str | None = None
    git_blob: str | None = None

    def matches(self, path: Path) -> bool:
        size = path.stat().st_size
        if self.size not in (None, size):
            return False
        with path.open("rb") as content:
            if self.sha256:
                return hashlib.file_digest(content, "sha256").hexdigest() == self.sha256
            blob = hashlib.file_digest(content, lambda: hashlib.sha1(b"blob %d\0" % size))
        return self.git_blob in (None, blob.hexdigest())


@contextmanager
def request(url: str, what: str, headers: Mapping[str, str] | None = None) -> Iterator["Response"]:
    """One GET with no retry: a build must not stall on a server that is down."""
    import httpx2
    from huggingface_hub import constants, get_session

    if constants.HF_HUB_OFFLINE:
        raise DownloadError(f"Could not fetch {what}: offline mode is on (HF_HUB_OFFLINE).")
    try:
        with get_session().stream(
            "GET", url, headers=headers, timeout=_PATIENCE_SECONDS, follow_redirects=True
        ) as response:
            if response.status_code == 200:
                yield response
                return
            reason = _REFUSALS.get(
                response.status_code, f"the server answered {response.status_code}. Try again later"
            )
    except httpx2.TimeoutException:
        reason = f"no answer came within {_PATIENCE_SECONDS} seconds. Check the network"
    except (httpx2.ConnectError, httpx2.ProxyError):
        reason = "no connection could be made. Check the network"
    except (httpx2.RemoteProtocolError, httpx2.ReadError, httpx2.DecodingError):
        reason = "the connection was cut off before all of it arrived. Try again"
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        reason = f"the request failed ({type(error).__name__}). Check the address"
    raise DownloadError(f"Could not fetch {what}: {reason}.")


def fetch(
    url: str,
    target: Path,
    checksum: Checksum,
    *,
    headers: Mapping[str, str] | None = None,
    advance: Callable[[int], None] = lambda _: None,
) -> Path:
    if target.is_file() and checksum.matches(target):
        advance(target.stat().st_size)
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".partial-") as scratch:
        partial = Path(scratch) / target.name
        with request(url, target.name, headers) as response, partial.open("wb") as out:
            for block in response.iter_bytes():
                out.write(block)
                limits.check_bytes(out.tell(), target.name)
                advance(len(block))
        if not checksum.matches(partial):
            raise DownloadError(
                f"Could not fetch {target.name}: what arrived does not match its size or checksum, "
                "so it was cut off, damaged or changed. Try again."
            )
        partial.replace(target)
    return target


def pinned_checksum(url: str) -> Checksum:
    pin = re.fullmatch(r"sha256=([0-9a-f]{64})", urlsplit(url).fragment)
    if not pin:
        raise InputError(
            f"{url}: a URL must end in #sha256=CHECKSUM, so that the data cannot change unseen. "
            "Add it, or download the file and give its path."
        )
    return Checksum(sha256=pin[1])


def file_name(url: str) -> str:
    return Path(unquote(urlsplit(url).path)).name


def fetch_url(url: str) -> Path:
    checksum = pinned_checksum(url)
    return fetch(url, cache_folder("urls", str(checksum.sha256), file_name(url)), checksum)

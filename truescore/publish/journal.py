"""Exchange a folder's files so that the exchange can be undone, even by a later process.

The new files, copies of the old ones and a list of the steps are all written before the folder is
touched. From then on files are only renamed, so undoing needs no room on the disk.
"""

import hashlib
import json
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path, PurePosixPath


@dataclass(frozen=True)
class Step:
    """One file's change, by its SHA-256 before and after. None means that it is absent."""

    name: str
    before: str | None
    after: str | None
    copy_of: str | None = None  # the file whose edit by hand this one keeps


@dataclass(frozen=True)
class Exchange:
    target: Path
    scratch: Path  # on the same file system

    @property
    def _journal(self) -> Path:
        return self.scratch / "steps.json"

    def carry_out(self, steps: Sequence[Step], contents: Mapping[str, bytes]) -> None:
        """Take every step, in order, or none."""
        try:
            for name, content in contents.items():
                _with_folder(self.scratch / "new" / name).write_bytes(content)
            if not self.target.exists():
                (self.scratch / "new").rename(self.target)
            else:
                self._prepare_undoing(steps)
                for step in steps:
                    self._take(step)
        except BaseException:
            self._undo(self._recorded_steps())
            self._clear()
            raise
        self._clear()

    def recover(self) -> str | None:
        """Deal with what a stopped exchange left. Returns what was done, if it left anything."""
        if not self.scratch.exists():
            return None
        steps = self._recorded_steps()
        if not steps or not self.target.exists():
            done = "its scratch files were removed"
        elif all(self._digest(step.name) == step.after for step in steps):
            done = "its changes were complete, and are kept"
        else:
            self._undo(steps)
            done = "its changes were undone"
        self._clear()
        return done

    def _prepare_undoing(self, steps: Sequence[Step]) -> None:
        for step in steps:
            if step.before:
                shutil.copy2(
                    self.target / step.name, _with_folder(self.scratch / "old" / step.name)
                )
        partial = _with_folder(self._journal.with_suffix(".partial"))
        partial.write_text(json.dumps([asdict(step) for step in steps]), encoding="utf-8")
        partial.replace(self._journal)

    def _recorded_steps(self) -> list[Step]:
        if not self._journal.exists():
            return []
        steps = [Step(**step) for step in json.loads(self._journal.read_bytes())]
        return [s for s in steps if (self.target / s.name).resolve().is_relative_to(self.target)]

    def _take(self, step: Step) -> None:
        if step.after:
            (self.scratch / "new" / step.name).replace(_with_folder(self.target / step.name))
        else:
            (self.target / step.name).unlink()

    def _undo(self, steps: Sequence[Step]) -> None:
        """A file that someone has changed since is left, as is the last copy of an earlier edit."""
        for step in reversed(steps):
            old = self.scratch / "old" / step.name
            if self._digest(step.name) != step.after or step.before == step.after:
                continue
            if old.exists():
                old.replace(_with_folder(self.target / step.name))
            elif not step.copy_of or self._digest(step.copy_of) == step.after:
                (self.target / step.name).unlink(missing_ok=True)

    def _clear(self) -> None:
        for step in self._recorded_steps():
            for folder in PurePosixPath(step.name).parents[:-1]:
                with suppress(OSError):  # only an empty folder goes
                    (self.target / folder).rmdir()
        self._journal.unlink(missing_ok=True)
        if self.scratch.exists():
            shutil.rmtree(self.scratch)

    def _digest(self, name: str) -> str | None:
        path = self.target / name
        return digest(path.read_bytes()) if path.is_file() else None


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _with_folder(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path

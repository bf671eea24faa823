"""Writing into a user's folder without losing the user's work.

lif replaces only files that it wrote and that nobody has changed since, each whole or not at
all. It knows them by a hidden record in the folder, which has a line with the name and the
SHA-256 of each file written. The line is added before the file is moved into place, and old
lines stay, so wherever a run is stopped, the file that is there is in the record.
"""

import hashlib
import json
import os
import secrets
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from fnmatch import fnmatchcase
from pathlib import Path, PurePath

from lif.errors import LifError

RECORD = ".lif-written"


class Output:
    """A folder that lif writes to. Names are relative to it, and may include subfolders."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder).expanduser()
        self._recorded: set[tuple[str, str]] = set()
        self._written: set[str] = set()

    def check(self, names: Iterable[str | PurePath] = ()) -> None:
        """Raise LifError unless the folder and each of these files can be written.

        Nothing is created, so call this before the work.
        """
        checked = [self._replaceable(name) for name in names]
        for folder in {self.folder, *((self.folder / name).parent for name in checked)}:
            nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
            with _writing(folder):
                tempfile.TemporaryFile(dir=nearest).close()

    @contextmanager
    def file(self, name: str | PurePath) -> Iterator[Path]:
        """Give a draft path with the same suffix, and move it into place if the block succeeds."""
        name = self._replaceable(name)
        target = self.folder / name
        draft = target.with_name(f".lif-draft-{secrets.token_hex(8)}{target.suffix}")
        with _writing(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            draft.touch()
        try:
            yield draft
            self._replaceable(name)  # the user may have saved it meanwhile
            with _writing(target):
                self._record(name, _digest(draft))
                draft.replace(target)
            self._written.add(name)
        finally:
            draft.unlink(missing_ok=True)

    def write(self, name: str | PurePath, content: bytes | str) -> Path:
        """Write bytes, or text as UTF-8, and return the file's path."""
        with self.file(name) as draft, _writing(self.folder / name):
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
        return self.folder / name

    def clear(self, *patterns: str) -> None:
        """Delete earlier runs' files whose names match a pattern, such as "*.png".

        Files that this object wrote stay, as does any that is changed or not lif's.
        """
        self._read()
        for name in {name for name, _ in self._recorded} - self._written:
            if any(fnmatchcase(name, pattern) for pattern in patterns) and self._owns(name):
                (self.folder / name).unlink()

    def _replaceable(self, name: str | PurePath) -> str:
        """Return the name as the record spells it, if nothing of the user's is there."""
        name = PurePath(name).as_posix()
        if not _inside(name):
            raise LifError(f"{name!r} cannot be the name of a file in {self.folder}")
        if (self.folder / RECORD).is_symlink():
            raise LifError(f"{self.folder / RECORD} is a link; remove it, or choose another folder")
        if os.path.lexists(self.folder / name) and not self._owns(name):
            self._read()  # for the first time, or because another process has added to it
            if not self._owns(name):
                raise LifError(
                    f"{self.folder / name} would be replaced, but lif did not write it or it has "
                    "been changed since; move it, or choose another output folder"
                )
        return name

    def _owns(self, name: str) -> bool:
        path = self.folder / name
        if path.is_symlink() or not path.is_file():
            return False
        return (name, _digest(path)) in self._recorded

    def _read(self) -> None:
        record = self.folder / RECORD
        for line in record.read_bytes().splitlines() if record.is_file() else []:
            with suppress(ValueError, TypeError):  # a line that a full disk cut short
                name, digest = json.loads(line)
                if _inside(name):
                    self._recorded.add((name, digest))

    def _record(self, name: str, digest: str) -> None:
        if (name, digest) not in self._recorded:
            with (self.folder / RECORD).open("a") as record:
                record.write("\n" + json.dumps([name, digest]))
            self._recorded.add((name, digest))


def _inside(name: str) -> bool:
    path = PurePath(name)
    return bool(path.parts) and not path.anchor and ".." not in path.parts and name != RECORD


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LifError(f"cannot write to {path}: {error.strerror or error}") from error

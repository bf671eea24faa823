"""Fetching the published datasets."""

import shutil
import tarfile
import tempfile
import zipfile
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO

from lif._runtime.locations import data_folder
from lif.datasets import published
from lif.errors import LifError

RETRIES = 3  # after a broken connection, a server's error or a wrong checksum


def download(name: str) -> Path:
    """Fetch a dataset unless it is there already, and return the folder that holds it.

    It is checked and unpacked out of sight, and appears whole or not at all.
    """
    import pooch  # slow to import

    if name not in published.SOURCES:
        raise LifError(f"unknown dataset {name!r}; choose from {', '.join(published.SOURCES)}")
    source = published.SOURCES[name]
    with suppress(LifError):
        source.find()
        return data_folder()
    target = data_folder() / f"{name}-{source.sha256[:8]}"  # clear of a copy made by hand
    if target.exists():
        raise LifError(f"{target} is incomplete: delete it, and download again")
    data_folder().mkdir(parents=True, exist_ok=True)
    pooch.get_logger().setLevel("WARNING")
    with tempfile.TemporaryDirectory(prefix=".download-", dir=data_folder()) as scratch:
        staged = Path(scratch) / "unpacked"
        try:
            registry, urls = {name: f"sha256:{source.sha256}"}, {name: source.url}
            fetcher = pooch.Pooch(Path(scratch), "", registry, urls, retry_if_failed=RETRIES)
            archive = fetcher.fetch(name, progressbar=True)
            with ExitStack() as stack:
                file: IO[bytes] = stack.enter_context(Path(archive).open("rb"))
                if source.inner:
                    file = stack.enter_context(zipfile.ZipFile(file).open(source.inner))
                _unpack(file, staged)
            source.find(staged)
        except (OSError, ValueError, KeyError, tarfile.TarError, zipfile.BadZipFile) as error:
            raise LifError(
                f"could not download {source.title}: {error}\n"
                f"You can also {published.by_hand(name)}."
            ) from error
        staged.rename(target)
    return target


def _unpack(file: IO[bytes], folder: Path) -> None:
    """Write a tar stream's plain files under `folder`; links and devices are passed over."""
    with tarfile.open(fileobj=file, mode="r|*") as archive:
        for member in archive:
            path = (folder / member.name).resolve()
            if not path.is_relative_to(folder.resolve()):
                raise LifError(f"the archive's {member.name!r} points outside its folder")
            if member.isfile() and (content := archive.extractfile(member)):
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("wb") as copy:
                    shutil.copyfileobj(content, copy)

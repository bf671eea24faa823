"""A model's file: a zip of `model.json` and `.npy` arrays. Nothing in it is code or a pickle.

In the JSON, {"array": n} stands for the file n.npy, {"index": n} for a FAISS index serialised
there, and {"kind": ..., "state": ...} for one of the classes in KINDS, with its attributes.
"""

import importlib.metadata
import json
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import faiss
import numpy as np

from lif._runtime.outputs import Output
from lif.classifiers import CLASSIFIERS
from lif.errors import LifError
from lif.workbench.familiarity import Familiarity

FORMAT = 1
KINDS = {kind.__name__: kind for kind in (Familiarity, *map(type, CLASSIFIERS.values()))}


def is_model(path: Path) -> bool:
    """Say whether a file is meant as a model, sound or not, and not as a table of images."""
    if path.suffix.lower() == ".lif" and not path.is_dir():
        return True
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(40)[30:] == b"model.json"  # the name of a zip's first entry


def write(path: Path, state: dict[str, Any]) -> None:
    """Write a model's attributes, whole or not at all."""
    arrays: list[np.ndarray] = []
    document = {
        "format": FORMAT,
        "lif": importlib.metadata.version("lif"),
        "model": {name: _packed(value, arrays) for name, value in state.items()},
    }
    with Output(path.parent).file(path.name) as draft, zipfile.ZipFile(draft, "w") as archive:
        archive.writestr("model.json", json.dumps(document, indent=1))
        for number, array in enumerate(arrays):
            with archive.open(f"{number}.npy", "w", force_zip64=True) as file:
                np.save(file, array, allow_pickle=False)


def read(path: Path, names: Iterable[str]) -> dict[str, Any]:
    """Return a model's attributes of these names."""
    try:
        with zipfile.ZipFile(path) as archive:
            document = json.loads(archive.read("model.json"))
            if document["format"] > FORMAT:
                raise LifError(
                    f"{path} has format {document['format']}, from a newer lif; this one reads "
                    f"up to format {FORMAT}. Upgrade lif."
                )
            if damaged := archive.testzip():
                raise zipfile.BadZipFile(f"{damaged} fails its checksum")
            return {name: _unpacked(document["model"][name], archive) for name in names}
    except LifError:
        raise
    except OSError as error:
        raise LifError(f"{path}: {error.strerror or error}") from error
    except (
        zipfile.BadZipFile, zlib.error, EOFError, KeyError, MemoryError, RuntimeError, TypeError,
        ValueError,
    ) as error:  # fmt: skip
        raise LifError(f"{path}: not a lif model, or a damaged one ({error})") from error


def _packed(value: Any, arrays: list[np.ndarray]) -> Any:
    if isinstance(value, faiss.Index):
        arrays.append(faiss.serialize_index(value))
        return {"index": len(arrays) - 1}
    if isinstance(value, np.ndarray):
        arrays.append(value.astype(str) if value.dtype == object else value)
        return {"array": len(arrays) - 1}
    if isinstance(value, list | tuple):
        return [_packed(item, arrays) for item in value]
    if isinstance(value, dict):
        return {"state": {name: _packed(item, arrays) for name, item in value.items()}}
    if type(value) in KINDS.values():
        kept = {name: item for name, item in vars(value).items() if name != "held_out_"}
        return {"kind": type(value).__name__} | _packed(kept, arrays)
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, str | int | float | None):
        return value
    raise LifError(f"only lif's own classifiers can be saved without a pickle, not {value!r}")


def _unpacked(value: Any, archive: zipfile.ZipFile) -> Any:
    if isinstance(value, list):
        return [_unpacked(item, archive) for item in value]
    if not isinstance(value, dict):
        return value
    if "state" not in value:
        ((kind, number),) = value.items()
        with archive.open(f"{number}.npy") as file:
            array = np.lib.format.read_array(file, allow_pickle=False)
        return faiss.deserialize_index(array) if kind == "index" else array
    state = {name: _unpacked(item, archive) for name, item in value["state"].items()}
    if "kind" not in value:
        return state
    instance = KINDS[value["kind"]]()
    vars(instance).update(state)
    return instance

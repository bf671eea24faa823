"""Loading and running pretrained networks from the Hugging Face Hub, or from a folder."""

import importlib.metadata
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import cv2

from lif._runtime.keys import key
from lif.datasets.pictures import digest
from lif.errors import LifError

_loading = threading.Lock()


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise LifError(f'{name} needs the learned extra: pip install ".[learned]"') from error
    except Exception as error:  # the Hub's client and the loaders raise many kinds
        raise LifError(f"cannot load the model {name!r}: {error}") from error


def provenance(name: str, revision: str | None) -> dict[str, str]:
    """Return what settles a network's output: its revision, and the libraries' versions.

    The revision is the Hub's commit or, for a folder, a hash of its files.
    """
    with _explained(name):
        versions = {p: importlib.metadata.version(p) for p in ("torch", "transformers", "timm")}
        if not Path(name).is_dir():
            return {"revision": _commit(name, revision), **versions}
    content = key([digest(file) for file in sorted(Path(name).iterdir()) if file.is_file()])
    if revision not in (None, content):
        raise LifError(f"the files in {name} have changed: they are not the revision {revision}")
    return {"revision": content, **versions}


@cache
def _commit(name: str, revision: str | None) -> str:
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(name, "config.json", revision=revision)).parent.name


def load(kind: str, name: str, revision: str | None) -> Any:
    """Return a model's "AutoModel" or "AutoImageProcessor". None of its own code is run."""
    with _loading:
        return _load(kind, name, provenance(name, revision)["revision"])


@cache
def _load(kind: str, name: str, revision: str) -> Any:
    with _explained(name):
        import torch
        import transformers

        transformers.logging.disable_progress_bar()
        transformers.logging.set_verbosity_error()  # it lists the unused classification head
        loader = getattr(transformers, kind)
        loaded = loader.from_pretrained(name, revision=revision, trust_remote_code=False)
        if kind != "AutoModel":
            return loaded
        device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
        return getattr(loaded, "vision_model", loaded).to(device, torch.float32).eval()


def run(model: Any, pixels: Any) -> Any:
    """Return a model's outputs for a (batch, 3, h, w) tensor."""
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(cv2.getNumThreads())  # one, within a parallel map
    try:
        with torch.inference_mode():
            return model(pixel_values=pixels.to(next(model.parameters()).device))
    finally:
        torch.set_num_threads(threads)

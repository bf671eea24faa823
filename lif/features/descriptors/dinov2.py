"""The patch tokens of DINOv2 (Oquab et al. 2023) as local features."""

import threading
from dataclasses import dataclass
from functools import cache
from typing import Any

import cv2
import numpy as np
from PIL import Image

from lif.errors import LifError
from lif.features.detectors import Grid
from lif.features.histograms import unit
from lif.features.pyramid import rgb, shared
from lif.features.regions import Regions

PATCH = 14  # pixels a token
MEAN, SPREAD = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32) * 255


@dataclass(frozen=True)
class DINOv2:
    """The token at each region's centre, of unit length; radius and angle play no part.

    `model` is a name on the Hugging Face Hub, or a folder. The image is resized to `tokens` x
    `tokens` patches. Each token has `context` times the class token added to it. The usual
    regions lie between 2 x 2 tokens, and so average them.
    """

    model: str = "facebook/dinov2-small"
    tokens: int = 16
    context: float = 1.0

    @property
    def detector(self) -> Grid:
        return Grid(self.tokens // 2, (1 / self.tokens,))

    def __call__(self, image: np.ndarray, regions: Regions) -> np.ndarray:
        tokens = _tokens(image, self.model, self.tokens)
        if not len(regions):
            return tokens[:0]
        at = (regions.xy + 0.5) / image.shape[1::-1] * self.tokens - 0.5
        x, y = np.maximum(
            1 - np.abs(at.clip(0, self.tokens - 1).T[..., None] - np.arange(self.tokens)), 0
        )
        weights = (y[:, :, None] * x[:, None]).reshape(len(regions), -1).astype(np.float32)
        return unit(unit(weights @ tokens[1:]) + np.float32(self.context) * tokens[0])


@shared
def _tokens(image: np.ndarray, name: str, tokens: int) -> np.ndarray:
    """Return the class token and then the patch tokens, row by row."""
    model = _network(name)
    import torch

    square = Image.fromarray(rgb(image)).resize((tokens * PATCH,) * 2, Image.Resampling.BICUBIC)
    pixels = torch.from_numpy((np.asarray(square) - MEAN) / SPREAD).permute(2, 0, 1)[None]
    threads = torch.get_num_threads()
    torch.set_num_threads(cv2.getNumThreads())  # one, within a parallel map
    try:
        with torch.inference_mode():
            states = model(pixels.to(model.device)).last_hidden_state[0].cpu().numpy()
    finally:
        torch.set_num_threads(threads)
    return unit(np.vstack([states[:1], states[-(tokens**2) :]]))  # without any register tokens


class _Networks:
    """Loaded networks, by name. They are no part of a cache key: the name is."""

    def __init__(self) -> None:
        self.lock, self.load = threading.Lock(), cache(_load)
        self.__wrapped__ = _load

    def __call__(self, name: str) -> Any:
        with self.lock:
            return self.load(name)


def _load(name: str) -> Any:
    try:
        import torch
        import transformers
    except ImportError as error:
        raise LifError('DINOv2 needs the learned extra: pip install ".[learned]"') from error
    transformers.logging.disable_progress_bar()
    device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
    return transformers.AutoModel.from_pretrained(name, dtype=torch.float32).to(device).eval()


_network = _Networks()

"""A small stand-in for ETH-80, rendered by ray marching: 8 classes x 10 objects x 6 views.

Proportions, colours and markings vary with the object; pose, light and clutter with the view.
"""

import colorsys
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from lif._runtime import cache
from lif._runtime.compiled import kernel
from lif._runtime.keys import Source
from lif._runtime.parallel import parallel_map
from lif.datasets.dataset import Dataset
from lif.datasets.demo import shapes
from lif.datasets.published import mask_path, views

SIDE, OBJECTS = 160, 10
VIEWS = [(80, 30), (55, 80), (85, 130), (60, 220), (80, 270), (65, 320)]  # from the top; around
BLEND = 0.04  # how far apart limbs still melt together


def demo() -> Dataset:
    """Return the demo set, rendering it into the cache the first time."""
    root = cache.entry(f"demo/{Source(Path(__file__).parent).key}")
    jobs = [
        (c, n, view, root / f"{shape.__name__}{n}-{view[0]:03}-{view[1]:03}.png")
        for c, shape in enumerate(shapes.CLASSES)
        for n in range(1, OBJECTS + 1)
        for view in VIEWS
    ]
    missing = [job for job in jobs if not all(map(cache.holds_png, (job[-1], mask_path(job[-1]))))]
    list(parallel_map(_photograph, missing, "rendering the demo set", local=True))
    return views("demo", (job[-1] for job in jobs), rendered=True)


def _photograph(job: tuple[int, int, tuple[int, int], Path]) -> None:
    c, n, view, path = job
    model, shot = np.random.default_rng([c, n]), np.random.default_rng([c, n, *view])
    limbs = shapes.CLASSES[c](lambda value: value * model.uniform(0.7, 1.3))
    table = np.array([[*start, *end, *rest] for start, end, *rest in limbs])
    axes = _camera(
        *np.radians(np.array([*view, 0]) + shot.uniform(-1, 1, 3) * [15, 20, 15]).tolist()
    )
    table[:, :6] = (table[:, :6].reshape(-1, 3) @ axes).reshape(-1, 6)
    point, normal, paint = _march(table, 2 * SIDE)
    mask = paint >= 0
    colour = _colours(model, shapes.HUES[c], point[mask] @ axes.T, paint[mask])
    pixels = _backdrop(shot)
    pixels[mask] = _lit(shot, colour, normal[mask])
    for target, values in ((path, pixels), (mask_path(path), mask)):
        large = (255 * values.clip(0, 1)).astype(np.uint8)
        cache.write_png(target, cv2.resize(large, (SIDE, SIDE), interpolation=cv2.INTER_AREA))


def _camera(down: float, around: float, roll: float) -> np.ndarray:
    """Return the camera's right, up and backward directions, as columns."""
    back = np.array([np.sin(down) * np.cos(around), np.cos(down), np.sin(down) * np.sin(around)])
    level = np.array([np.sin(around), 0, -np.cos(around)])
    right = np.cos(roll) * level + np.sin(roll) * np.cross(back, level)
    return np.column_stack([right, np.cross(back, right), back])


def _colours(random: Generator, hue: float, point: np.ndarray, paint: np.ndarray) -> np.ndarray:
    hues = random.normal(hue, 0.07) + np.array([0, random.uniform(0.05, 0.2), 0.05])
    main = random.uniform(0.3, 0.75), random.uniform(0.75, 1.0)
    tones = main, (0.7, random.uniform(0.55, 1)), (0.4, 0.2)
    paints = np.array([colorsys.hsv_to_rgb(h % 1, *t) for h, t in zip(hues, tones, strict=True)])
    waves = random.normal(size=(random.choice([1, 3, 6]), 3))  # one makes stripes, more blotches
    waves *= random.uniform(10, 24) / np.linalg.norm(waves, axis=1, keepdims=True)
    marking = np.sin(point @ waves.T + 1).sum(axis=1) / np.sqrt(len(waves))
    marked = np.clip(6 * (marking - random.uniform(0, 0.9)), 0, 0.8) * (paint == shapes.MAIN)
    mark = 0.45 * paints[shapes.ACCENT] + random.choice([0, 0.55])
    return paints[paint] + marked[:, None] * (mark - paints[paint])


def _lit(random: Generator, colour: np.ndarray, normal: np.ndarray) -> np.ndarray:
    lamp = np.array([random.uniform(-1, 1), 0.8, 0.9])
    lamp /= np.linalg.norm(lamp)
    halfway = (lamp + [0, 0, 1]) / np.linalg.norm(lamp + [0, 0, 1])
    light = 0.38 + 0.12 * normal[:, 1] + 0.62 * np.maximum(normal @ lamp, 0)
    return colour * light[:, None] + 0.3 * np.maximum(normal @ halfway, 0)[:, None] ** 40


def _backdrop(random: Generator) -> np.ndarray:
    """Return dusk, with lights out of focus: clutter that tells nothing of the class."""
    pixels = np.full((2 * SIDE, 2 * SIDE, 3), [0.15, 0.19, 0.27], np.float32)
    for _ in range(random.integers(4, 14)):
        glow = np.zeros_like(pixels)
        colour = random.uniform(0.06, 0.22) * random.uniform(0.6, 1, 3)
        centre, radius = random.integers(2 * SIDE, size=2), random.integers(10, 40)
        pixels += cv2.circle(glow, centre.tolist(), int(radius), colour.tolist(), -1)
    return cv2.GaussianBlur(pixels, (0, 0), 2.5)


@kernel(fastmath=True)
def _distance(limbs: np.ndarray, x: float, y: float, z: float) -> tuple[float, int]:
    """Return about how far a point is from the surface, and the nearest limb's paint."""
    smooth, nearest, paint = 9.0, 9.0, 0
    for i in range(len(limbs)):
        px, py, pz = x - limbs[i, 0], y - limbs[i, 1], z - limbs[i, 2]
        ax, ay, az = limbs[i, 3] - limbs[i, 0], limbs[i, 4] - limbs[i, 1], limbs[i, 5] - limbs[i, 2]
        t = min(max((px * ax + py * ay + pz * az) / (ax * ax + ay * ay + az * az + 1e-9), 0), 1)
        d = np.sqrt((px - t * ax) ** 2 + (py - t * ay) ** 2 + (pz - t * az) ** 2)
        d -= limbs[i, 6] + t * (limbs[i, 7] - limbs[i, 6])
        smooth = min(smooth, d) - max(BLEND - abs(smooth - d), 0) ** 2 / (4 * BLEND)
        if d < nearest:
            nearest, paint = d, int(limbs[i, 8])
    return smooth, paint


@kernel(fastmath=True)
def _march(limbs: np.ndarray, side: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the surface's point, normal and paint (-1 for none) at each pixel, seen along -z."""
    point, normal = np.zeros((side, side, 3)), np.zeros((side, side, 3))
    paint, flat = np.full((side, side), -1), limbs.copy()
    flat[:, 2] = flat[:, 5] = 0
    for row in range(side):
        column, y = 0, 1.05 * (1 - 2 * row / side)
        while column < side:
            x, z = 1.05 * (2 * column / side - 1), 1.0
            clear = _distance(flat, x, y, 0.0)[0]  # from the outline
            while clear < 0.02 and z > -1:
                d, nearest = _distance(limbs, x, y, z)
                if d < 2e-3:
                    dx = _distance(limbs, x + 1e-3, y, z)[0] - d
                    dy = _distance(limbs, x, y + 1e-3, z)[0] - d
                    dz = _distance(limbs, x, y, z + 1e-3)[0] - d
                    size = np.sqrt(dx * dx + dy * dy + dz * dz) + 1e-12
                    point[row, column], paint[row, column] = (x, y, z), nearest
                    normal[row, column] = dx / size, dy / size, dz / size
                    break
                z -= d
            column += max(1, int(clear * side / 4))
    return point, normal, paint

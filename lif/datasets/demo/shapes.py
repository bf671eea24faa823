"""The demo set's classes, as recipes for random objects.

An object is a list of limbs. A limb is a cone with round ends: (start, end, start radius, end
radius, paint). y is up, and objects fit within the unit sphere.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

Limb = tuple[tuple[float, ...], tuple[float, ...], float, float, int]
Vary = Callable[[float], float]  # returns its argument, changed by some tens of percent
MAIN, ACCENT, DARK = range(3)


def _ball(centre: tuple[float, ...], radius: float, paint: int = MAIN) -> Limb:
    return centre, centre, radius, radius, paint


def _ring(count: int, radius: float, y: float) -> list[tuple[float, ...]]:
    angles = np.linspace(0, 2 * np.pi, count + 1)
    return [(radius * np.cos(angle), y, radius * np.sin(angle)) for angle in angles]


def _eyes(x: float, y: float, z: float) -> list[Limb]:
    return [_ball((x, y, side * z), 0.04, DARK) for side in (-1, 1)]


def cactus(vary: Vary) -> list[Limb]:
    limbs: list[Limb] = [((0, -0.6, 0), (0, vary(0.55), 0), vary(0.16), vary(0.17), MAIN)]
    for side in (-1, 1):
        y, x, r = vary(0.4) - 0.45, side * vary(0.42), vary(0.1)
        limbs += [
            ((0, y - 0.05, 0), (x, y, 0), r, r, MAIN),
            ((x, y, 0), (x, y + vary(0.35), 0), r, r, MAIN),
        ]
    return [*limbs, _ball((0, -0.65, 0), vary(0.25), ACCENT)]


def duck(vary: Vary) -> list[Limb]:
    x, y, head = vary(0.3), vary(0.38), vary(0.21)
    return [
        ((-0.2, -0.25, 0), (0.12, -0.25, 0), vary(0.33), vary(0.37), MAIN),
        ((-0.3, -0.2, 0), (-vary(0.68), vary(0.1), 0), 0.22, 0.04, MAIN),
        ((0.22, -0.1, 0), (x, y, 0), 0.13, 0.11, MAIN),
        _ball((x, y, 0), head),
        ((x, y - 0.03, 0), (x + head + vary(0.16), y - 0.06, 0), 0.11, 0.05, ACCENT),
        *_eyes(x + 0.55 * head, y + 0.4 * head, 0.68 * head),
    ]


def _animal(
    vary: Vary, legs: float, neck: float, muzzle: float, ears: float, tail: float
) -> list[Limb]:
    half, body, foot = vary(0.33), vary(0.19), -vary(legs)
    x, y = half + vary(0.16), vary(neck)
    limbs: list[Limb] = [
        ((-half, 0, 0), (half, 0, 0), body, body, MAIN),
        ((half, 0, 0), (x, y, 0), 0.14, 0.1, MAIN),
        ((x, y, 0), (x + vary(muzzle), y - 0.4 * muzzle, 0), 0.14, 0.075, MAIN),
        ((-half - 0.12, 0.08, 0), (-half - vary(0.33), vary(tail), 0), 0.04, 0.05, ACCENT),
        *_eyes(x + 0.07, y + 0.04, 0.1),
    ]
    for z in (-0.12, 0.12):
        limbs += [((x - 0.04, y + 0.08, z), (x - 0.06, y + ears, 1.4 * z), 0.05, 0.04, ACCENT)]
        limbs += [
            ((at, 0, z), (vary(1.1 * at), foot, 1.2 * z), 0.09, 0.05, MAIN) for at in (-half, half)
        ]
    return limbs


def dog(vary: Vary) -> list[Limb]:
    return _animal(vary, legs=0.42, neck=0.26, muzzle=0.2, ears=-0.1, tail=0.35)


def horse(vary: Vary) -> list[Limb]:
    return _animal(vary, legs=0.62, neck=0.46, muzzle=0.26, ears=0.22, tail=-0.3)


def mushroom(vary: Vary) -> list[Limb]:
    top, rim = vary(0.42), _ring(12, vary(0.42), 0.2)
    stem = (vary(0.3) - 0.3, -vary(0.55), 0), (0, 0.2, 0), vary(0.19), 0.12, ACCENT
    return [stem, *(((0, top, 0), point, 0.2, 0.15, MAIN) for point in rim[1:])]


def pear(vary: Vary) -> list[Limb]:
    top, lean = vary(0.33), vary(0.3) - 0.3
    return [
        _ball((0, -0.28, 0), vary(0.43)),
        ((0, -0.2, 0), (lean, top, 0), 0.33, vary(0.19), MAIN),
        ((lean, top, 0), (lean + 0.08, top + 0.42, 0), 0.02, 0.03, DARK),
        ((lean + 0.05, top + 0.3, 0), (lean + vary(0.3), top + 0.3, 0.1), 0.02, 0.07, ACCENT),
    ]


def snowman(vary: Vary) -> list[Limb]:
    head, chest = vary(0.19), vary(0.26)
    y = 0.08 + 0.85 * (chest + head)
    return [
        _ball((0, -0.42, 0), vary(0.35)),
        _ball((0, 0.08, 0), chest),
        _ball((0, y, 0), head),
        ((0, y, 0), (head + vary(0.17), y, 0), 0.08, 0.02, ACCENT),
        *_eyes(0.8 * head, y + 0.4 * head, 0.4 * head),
        *(((0, 0.1, 0), (0, vary(0.3), z * vary(0.58)), 0.03, 0.025, DARK) for z in (-1, 1)),
    ]


def teapot(vary: Vary) -> list[Limb]:
    body, reach = vary(0.43), vary(0.3)
    turn = np.linspace(-1.7, 1.7, 6)
    handle = [(0.08 - body - reach * np.cos(t), 0.24 * np.sin(t) - 0.08, 0) for t in turn]
    return [
        _ball((0, -0.12, 0), body),
        _ball((0, body - 0.07, 0), vary(0.09), ACCENT),
        ((0.2, -0.25, 0), (body + vary(0.3), vary(0.22), 0), 0.16, 0.05, MAIN),
        *((a, b, 0.05, 0.05, ACCENT) for a, b in pairwise(handle)),
    ]


CLASSES = cactus, dog, duck, horse, mushroom, pear, snowman, teapot
HUES = 0.33, 0.07, 0.13, 0.05, 0.98, 0.2, 0.55, 0.62  # about which each class varies

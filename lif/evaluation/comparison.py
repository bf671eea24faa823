"""Paired differences between the methods of a result."""

from collections.abc import Iterable
from itertools import combinations

import numpy as np
import pandas as pd

from lif.errors import LifError
from lif.evaluation import intervals
from lif.evaluation.results import KEYS, Result

COLUMNS = ["dataset", "labelled", "a", "b", "difference", "ci_low", "ci_high", "verdict", "p_value"]


def compare(
    result: Result, a: str | Iterable[str] | None = None, b: str | None = None
) -> pd.DataFrame:
    """Return the F-measure of `a` minus that of `b`, for each dataset and size.

    Parameters
    ----------
    result : Result
    a : name or several, optional
    b : name, optional
        Values of the result's `method` column. Given one of the two, it is compared with every
        other method; given neither, every pair is.

    Returns
    -------
    DataFrame
        `ci_low` and `ci_high` bound one pair's `difference` at 95 %. `p_value` is corrected for
        the number of pairs of that dataset and size in the table (Holm 1979). `verdict` names
        the better method where it is under 0.05, and is otherwise "tie": not distinguished.
    """
    pairs = _pairs(list(result.summary.method.unique()), a, b)
    rows = []
    for (dataset, size), table in result.summary.groupby(["dataset", "labelled"], sort=False):
        keys = table[KEYS].itertuples(index=False, name=None)
        scores = {name: result.scores[key] for name, key in zip(table.method, keys, strict=True)}
        found = {}
        for x, y in (pair for pair in pairs if set(pair) <= set(scores)):
            if not scores[x].design.tests_as(scores[y].design):
                raise LifError(f"{x} and {y} were not tested on the same splits")
            found[x, y] = intervals.difference(scores[x], scores[y])

        # A pair that is asked for both ways round is still one test.
        tests = {frozenset(pair): each.p_value for pair, each in found.items()}
        corrected = dict(zip(tests, intervals.holm(np.array(list(tests.values()))), strict=True))
        for (x, y), each in found.items():
            p_value = corrected[frozenset((x, y))]
            verdict = "tie" if p_value >= 1 - intervals.LEVEL else x if each.value > 0 else y
            numbers = float(each.value), float(each.low), float(each.high)
            rows.append((dataset, size, x, y, *numbers, verdict, p_value))
    return pd.DataFrame(rows, columns=COLUMNS)


def _pairs(known: list[str], a: str | Iterable[str] | None, b: str | None) -> list[tuple[str, str]]:
    firsts = [a] if isinstance(a, str) else [] if a is None else list(a)
    if unknown := [name for name in [*firsts, b] if name and name not in known]:
        raise LifError(f"no features called {unknown[0]!r} in this result; it has {known}")
    if not firsts and not b:
        return list(combinations(known, 2))
    return [(x, y) for x in firsts or known for y in ([b] if b else known) if x != y]

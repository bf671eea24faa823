"""Paired differences between the methods of a result."""

from collections.abc import Iterable
from itertools import combinations

import numpy as np
import pandas as pd

from lif.errors import LifError
from lif.evaluation.results import Result, _scores


def compare(
    result: Result, a: str | Iterable[str] | None = None, b: str | None = None
) -> pd.DataFrame:
    """Return the F-measure of `a` minus that of `b`, with paired 95 % intervals.

    `a` and `b` are values of the result's `method` column.
    Without `b`, `a` is compared with every other method; without either, every pair is.
    `verdict` names the better one, or is "tie" where the interval holds 0.
    """
    known = list(result.summary.method.unique())
    firsts = [a] if isinstance(a, str) else [] if a is None else list(a)
    if unknown := [name for name in [*firsts, b] if name and name not in known]:
        raise LifError(f"no features called {unknown[0]!r} in this result; it has {known}")
    pairs = list(combinations(known, 2))
    if firsts or b:
        pairs = [(x, y) for x in firsts or known for y in ([b] if b else known) if x != y]
    rows = []
    for (dataset, size), table in result.predictions.groupby(["dataset", "labelled"], sort=False):
        methods = dict(list(table[table.method.isin(np.ravel(pairs))].groupby("method")))
        means = {name: _scores(tests)[1] for name, tests in methods.items()}
        for x, y in (pair for pair in pairs if set(pair) <= set(methods)):
            if methods[x].object.tolist() != methods[y].object.tolist():
                raise LifError(f"{x} and {y} were not tested on the same splits")
            difference = means[x] - means[y]
            low, high = difference.difference_interval()
            verdict = x if low > 0 else y if high < 0 else "tie"
            rows.append((dataset, size, x, y, difference.value, low, high, verdict))
    columns = ["dataset", "labelled", "a", "b", "difference", "ci_low", "ci_high", "verdict"]
    return pd.DataFrame(rows, columns=columns)

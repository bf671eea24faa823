"""Writing tables as CSV in which names stay text."""

import pandas as pd

FORMULA = r"^(?=[=+\-@\t\r])"  # how a cell starts that a spreadsheet would run


def csv(table: pd.DataFrame) -> str:
    """Return a table as CSV, with an apostrophe before any text that looks like a formula."""
    names = table.select_dtypes(exclude=["number", "bool"]).columns
    safe = table.assign(**{n: table[n].str.replace(FORMULA, "'", regex=True) for n in names})
    return safe.to_csv(index=False, float_format="%.6g", lineterminator="\n")

"""The tables' text."""

import numpy as np
import pandas as pd

from tragap._util.spreadsheet import csv_text


def test_the_text_is_what_pandas_writes():
    table = pd.DataFrame(
        {
            "a,b": ["x", 'say "y"', None, "two\nlines", ""],
            "real": [0.1 + 0.2, 1e-7, np.nan, 1e22, -np.inf],
            "whole": pd.array([1, None, 2**63 + 1, 1, 0], "UInt64"),
            "flag": [True, False, True, True, False],
            "mixed": [1.5, "a", np.nan, 7, "a"],
        }
    )
    for part in (table, table[:0]):
        for header in (True, False):
            assert csv_text(part, header=header) == part.to_csv(index=False, header=header, lineterminator="\n")

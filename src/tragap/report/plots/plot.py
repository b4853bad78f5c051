"""What a plot is drawn from, and what comes of it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import pandas as pd

from ..details import Details
from ..findings import Findings
from ..words import measure_name
from .canvas import Looks

ENTRY = ["segmentation", "tracker"]


class Plot(NamedTuple):
    name: str
    title: str
    caption: str
    svg: str


@dataclass(frozen=True)
class Subject:
    """One dataset of a sweep."""

    findings: Findings
    details: Details

    @property
    def name(self) -> str:
        return self.details.dataset

    @property
    def measure(self) -> str:
        return measure_name(self.findings.rank_by)

    def rows(self, table: pd.DataFrame) -> pd.DataFrame:
        return table[table["dataset"] == self.name]

    @cached_property
    def entries(self) -> list[tuple[str, str]]:
        """Each segmentation and tracker that has a score."""
        return list(self.rows(self.findings.best)[ENTRY].drop_duplicates().itertuples(index=False, name=None))

    @cached_property
    def settings(self) -> pd.DataFrame:
        """Their rows of `Findings.means`."""
        means = self.rows(self.findings.means)
        return means[pd.MultiIndex.from_frame(means[ENTRY]).isin(self.entries)]

    @cached_property
    def looks(self) -> Looks:
        return Looks(self.findings.trackers, (segmentation for segmentation, _ in self.entries))

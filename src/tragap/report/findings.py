"""All that a sweep found, ready to be worded and drawn."""

from dataclasses import dataclass
from pathlib import Path

from ..measures.aogm import resolve_weights
from ..sweep.comparison import comparison_rows
from ..sweep.merging import Dataset, Outcome, Setting, merge
from ..sweep.ranking import Row, gap_rows, summary_rows
from ..sweep.records import Plan


@dataclass
class Failure:
    """One failed job, with the rows that it took down."""

    dataset: str
    outcome: Outcome
    settings: list[Setting]
    is_truth: bool


class Findings:
    def __init__(self, root: Path) -> None:
        self.root, self.plan = root, Plan.read(root)
        self.config = self.plan.config
        self.weights = resolve_weights(self.config["weights"])
        self.datasets = merge(root, self.plan)
        self.gaps = {dataset.name: gap_rows(dataset, self.config["margin"]) for dataset in self.datasets}
        self.summary = summary_rows(self.datasets, self.gaps)
        self.comparisons = comparison_rows(self.datasets, self.config["margin"])
        self.failures = [failure for dataset in self.datasets for failure in _failures(dataset)]

    def summary_of(self, dataset: str) -> list[Row]:
        """In the order of the dataset's own ranking, best TRA first."""
        place = {id(row["setting"]): index for index, row in enumerate(self.gaps[dataset])}
        return sorted(
            (row for row in self.summary if row["dataset"] == dataset), key=lambda row: place[id(row["setting"])]
        )

    def comparisons_of(self, dataset: str) -> list[Row]:
        return [row for row in self.comparisons if row["dataset"] == dataset]


def _failures(dataset: Dataset) -> list[Failure]:
    by_log: dict[str, Failure] = {}
    for settings in dataset.settings.values():
        for setting in settings:
            for outcome in (*setting.left_out, *setting.failed):
                failure = Failure(dataset.name, outcome, [], outcome.movie.name in dataset.left_out)
                by_log.setdefault(outcome.log, failure).settings.append(setting)
    return list(by_log.values())

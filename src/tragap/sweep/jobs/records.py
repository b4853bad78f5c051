"""The jobs, a type for each rule. The planner saves each as JSON, and the rule's command loads it."""

from msgspec import Struct

from ...trackers.program import Program
from .. import layout
from ..records import Plan
from ..tasks import MeasureTask, PerfectTask, RunTask, ScoreTask


class Job(Struct, tag=True, kw_only=True):
    rule: str
    batch: str = ""  # the rule's wildcard. It changes with all that the job depends on, so its output is never stale
    what: str  # for Snakemake to print
    needs: list[str] = []  # the receipts of earlier jobs
    data: list[str] = []  # the user's files
    is_forced: bool = False  # whether Snakemake was told to run it again, so that no stored result may stand in
    mem_mb: int = 500
    minutes: int = 5

    @property
    def file(self) -> str:
        return layout.job_file(self.rule, self.batch)

    @property
    def receipt(self) -> str:
        return layout.receipt(self.rule, self.batch)

    @property
    def log(self) -> str:
        return layout.job_log(self.rule, self.batch)


class DownloadJob(Job, kw_only=True):
    url: str
    sha256: str | None


class SimulateJob(Job, kw_only=True):
    """The batch names one of the demo's datasets."""


class EnvironmentJob(Job, kw_only=True):
    conda_file: str
    prefix: str


class RunJob(Job, kw_only=True):
    program: Program
    attempts: int = 1
    tasks: list[RunTask]


class MeasureJob(Job, kw_only=True):
    tasks: list[MeasureTask]


class ScoreJob(Job, kw_only=True):
    results: list[MeasureTask]  # what trackers made, which is measured first
    tasks: list[ScoreTask]


class PerfectJob(Job, kw_only=True):
    tasks: list[PerfectTask]


class CollectJob(Job, kw_only=True):
    plan: Plan
    runs: dict[str, dict[str, str]]  # the tasks of each program, with their logs


class ReportJob(Job, kw_only=True):
    pass


class TracksJob(Job, kw_only=True):
    pass


AnyJob = (
    DownloadJob
    | SimulateJob
    | EnvironmentJob
    | RunJob
    | MeasureJob
    | ScoreJob
    | PerfectJob
    | CollectJob
    | ReportJob
    | TracksJob
)

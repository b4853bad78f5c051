"""Takes a job's tasks one by one. A stored result stands in where it still holds, and a failure stays with its task."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from ..._util import atomic
from ..._util.problems import InputError, describe
from ...trackers.program import STOPPED
from ..store import Store
from ..tasks import Done, Failed, Outcomes, Task
from .records import Job

UNFINISHED = f"the job did not finish: it was {STOPPED} or never started"


class Blamed(InputError):
    """A failure whose log is another task's, or whose fault is the truth's."""

    def __init__(self, failed: Failed) -> None:
        super().__init__(failed.cause)
        self.failed = failed


@dataclass
class Settling:
    """With `is_salvage`, the job never finished, and only what it left is wanted."""

    store: Store
    job: Job
    threads: int = 1
    is_salvage: bool = False
    earlier: Outcomes = field(default_factory=dict)
    outcomes: Outcomes = field(default_factory=dict)

    def done(self, task: str) -> Done:
        outcome = self.outcomes.get(task) or self.earlier[task]
        assert isinstance(outcome, Done)
        return outcome

    def path(self, task: str) -> Path:
        return self.store.root / self.done(task).file

    def settle(self, task: Task, stored: Callable[[], Done | None], make: Callable[[], Done]) -> None:
        self.outcomes[task.id] = self._inherited(task) or self._attempt(task, stored, make)

    def _inherited(self, task: Task) -> Failed | None:
        for other in task.follows:
            outcome = self.outcomes.get(other) or self.earlier.get(other) or Failed(UNFINISHED, self.job.log)
            if isinstance(outcome, Failed):
                is_input = other == getattr(task, "given", None) and not outcome.of_truth
                return Failed(f"its input failed: {outcome.cause}", outcome.log) if is_input else outcome
        return None

    def _attempt(self, task: Task, stored: Callable[[], Done | None], make: Callable[[], Done]) -> Done | Failed:
        log = self.store.root / task.log
        try:
            if (self.is_salvage or not self.job.is_forced) and (done := stored()):
                return done
            if self.is_salvage:
                return Failed(UNFINISHED, task.log if log.exists() else self.job.log)
            atomic.remove(log)
            return make()
        except Exception as error:
            failed = error.failed if isinstance(error, Blamed) else Failed(describe(error), task.log)
            print(f"{task.slot} failed: {failed.cause}", flush=True)
            if failed.log == task.log:
                log.parent.mkdir(parents=True, exist_ok=True)
                with log.open("a", encoding="utf-8", errors="replace") as file:
                    file.write(
                        ("" if isinstance(error, InputError) else traceback.format_exc()) + f"failed: {failed.cause}\n"
                    )
            return failed

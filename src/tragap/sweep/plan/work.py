"""The tasks of a sweep, in groups that may share a job."""

from enum import IntEnum
from typing import NamedTuple

from msgspec.structs import replace

from ..._util.digests import digest
from ..tasks import Task
from .programs import Runnable
from .rules import Rule
from .sizes import Size

MEASURE, SCORE, WRITE_PERFECT = Rule("measure"), Rule("score"), Rule("write_perfect")


class Step(IntEnum):
    """A task depends only on those of earlier steps."""

    SEGMENT = 0  # any program that makes its own masks
    MEASURE = 1
    LINK = 2
    WRITE_PERFECT = 3


class Group(NamedTuple):
    step: Step
    rule: str
    owner: str = ""  # the tracker or segmenter whose files or output these are, so that its edits touch no other's jobs


class Work:
    def __init__(self) -> None:
        self.groups: dict[Group, dict[str, Task]] = {}
        self.programs: dict[str, Runnable] = {}  # by rule
        self.followers: dict[str, dict[str, Task]] = {}  # by task, those that turn its result into rows
        self.sizes: dict[str, Size] = {}  # by task, that of its movie

    def add[SomeTask: Task](self, task: SomeTask, size: Size, place: Group | str) -> SomeTask:
        """To a group, or as a follower of another task. Datasets that thin one movie share some tasks."""
        task = replace(task, id=digest(task))
        tasks = self.groups.setdefault(place, {}) if isinstance(place, Group) else self.followers.setdefault(place, {})
        tasks[task.id], self.sizes[task.id] = task, size
        return task

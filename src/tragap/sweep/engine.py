"""Snakemake settings that the workflow depends on. A Snakefile has no keyword for them, so they are set here.

A default profile could hold them, but it would override the user's own cluster profile.
"""

import logging
import sys
from typing import Any

from snakemake.logging import get_event, logger
from snakemake.settings.enums import RerunTrigger
from snakemake_interface_logger_plugins.common import LogEvent


def is_executing(workflow: Any) -> bool:
    """False for a dry run, and for options such as --summary that only look."""
    return workflow.execution_settings is not None and not workflow.output_settings.dryrun


def force(workflow: Any, output: str) -> None:
    workflow.iocache.clear()
    workflow.dag.forcefiles.add(output)


def adapt(workflow: Any) -> None:
    # A job's file name holds a digest of all it depends on, and the file appears whole or not at all.
    workflow.dag_settings.rerun_triggers = frozenset({RerunTrigger.MTIME})
    workflow.dag.ignore_incomplete = True
    if not is_executing(workflow):
        return
    # The output folder has a lock of its own, which unlike Snakemake's does not outlive a killed run.
    workflow.persistence.lock = workflow.persistence.unlock = workflow.persistence.noop
    workflow.dag_settings.force_incomplete = True
    workflow.execution_settings.keep_going = True
    scheduling = workflow.scheduling_settings
    if workflow.local_exec:
        scheduling.max_jobs_per_timespan = None
    # Weighing every waiting job whenever one ends would take time that grows with the square of the movies.
    if scheduling.subsample is None:
        scheduling.subsample = 16 + 4 * workflow.cores if workflow.local_exec else 1000
    if not workflow.output_settings.verbose and not workflow.output_settings.printshellcmds:
        for handler in logger.handlers:
            if handler.name == "DefaultStreamHandler":
                handler.addFilter(_Chatter())


class _Chatter(logging.Filter):
    """Leaves progress and trouble on the terminal. Snakemake's log file keeps the rest."""

    def __init__(self) -> None:
        super().__init__()
        self._tenths = 0

    def filter(self, record: Any) -> bool:
        event = get_event(record)
        if event == LogEvent.PROGRESS:
            return self._progress(record.done, record.total)
        if event == LogEvent.JOB_ERROR:
            print(f"A job failed; its log is {', '.join(record.log)}", file=sys.stderr)
            return False
        text = str(record.msg)
        return text.startswith("Nothing to be done") or (
            record.levelno >= logging.WARNING and "CalledProcessError" not in text
        )

    def _progress(self, done: int, total: int) -> bool:
        if sys.stderr.isatty():
            print(
                f"{done} of {total} steps ({done / total:.0%}) done",
                end="\r" if done < total else "\n",
                file=sys.stderr,
            )
            return False
        before, self._tenths = self._tenths, 10 * done // total
        return self._tenths > before

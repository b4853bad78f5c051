"""How Snakemake was started. Its settings are only read here, never changed."""

from pathlib import Path
from typing import Any


class Invocation:
    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow
        # A module's prefix moves what its rules declare. Only while its Snakefile is read can that be asked.
        self._modifier = workflow.modifier
        self.config_files: list[Path] = workflow.overwrite_configfiles if self._modifier.is_main_snakefile() else []

    def moved(self, output: str) -> Path:
        return Path(self._modifier.modify_path(output, "output"))

    @property
    def plans(self) -> bool:
        """False on a cluster's node, where Snakemake is started again for one job."""
        return bool(self._workflow.is_main_process)

    @property
    def runs_jobs(self) -> bool:
        """False for a dry run, and for options such as --summary that only look."""
        return self._workflow.executor_plugin is not None and not (self._workflow.dryrun or self._workflow.touch)

    @property
    def cores(self) -> int:
        """0 on a cluster."""
        if not self._workflow.local_exec:
            return 0
        return int(self._workflow.resource_settings.cores or 1)

    @property
    def attempts(self) -> int:
        settings = self._workflow.execution_settings
        return 1 + (settings.retries if settings else 0)

    def is_forced(self, rule: str) -> bool:
        """By --forceall or --forcerun, also under the name that a module gives the rule."""
        settings = self._workflow.dag_settings
        return bool(settings.forceall or self._modifier.modify_rulename(rule) in map(str, settings.forcerun))

"""The rule of each tracker and segmenter. They differ in name, threads and resources, which a rule fixes."""

from typing import Any, NamedTuple

from ..._util.digests import digest
from ..._util.file_names import slug
from ..config.programs import is_run
from ..config.schema import Config
from ..jobs.records import Job

_ALIASES = {"mem_mb": ("mem", "mem_mib", "mem_mb_per_cpu"), "runtime": ()}


class Rule(NamedTuple):
    name: str
    threads: int = 1
    given: Config = {}  # noqa: RUF012 (never changed)

    @property
    def resources(self) -> list[str]:
        return list(self.given | {name: 0 for name, aliases in _ALIASES.items() if not self.given.keys() & aliases})

    def request(self, resource: str, job: Job, attempt: int) -> Any:
        """Memory and time double with each retry. Other resources are as the config gives them."""
        amount = ({"mem_mb": job.mem_mb, "runtime": job.minutes} | self.given)[resource]
        return amount * 2 ** (attempt - 1) if resource in _ALIASES and isinstance(amount, int) else amount


def rule_of(keys: Config, name: str, dataset: str | None = None) -> Rule:
    """That of a tracker, or of a dataset's segmentation."""
    word = slug(name if dataset is None else f"{dataset}_{name}")
    unique = f"_{digest([dataset, name])[:4]}" if "-" in word or dataset is not None else ""
    name = f"{'track' if dataset is None else 'segment'}_{word.replace('-', '_')}{unique}"
    return Rule(name, keys.get("threads", 1), keys.get("resources", {}))


def has_rule(keys: Config) -> bool:
    """Finished files have one only to be measured with the threads or resources that they ask for."""
    return is_run(keys) or bool(keys.keys() & {"threads", "resources"})


def program_rules(config: Config) -> list[Rule]:
    owners = [(keys, name, None) for name, keys in config["trackers"].items()]
    for dataset, given in config["datasets"].items():
        owners += [(keys, name, dataset) for name, keys in given["segmentations"].items()]
    return [rule_of(*owner) for owner in owners if has_rule(owner[0])]

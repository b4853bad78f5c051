"""The datasets that the workflow itself provides, by a download or a simulation. Planning waits for them."""

from pathlib import Path

from ..._util.digests import digest
from .. import layout
from ..config.schema import Config
from ..jobs.download import without_secrets
from ..jobs.records import DownloadJob, Job, SimulateJob


def download_folder(dataset: Config) -> str:
    return f"{layout.DOWNLOADS}/{digest([dataset['url'], dataset.get('sha256', '').lower()])[:12]}"


def missing_datasets(config: Config, root: Path, is_demo: bool) -> dict[str, Job]:
    """The job that makes each folder that is not there. A folder appears whole, so one that is there is done."""
    jobs: dict[str, Job] = {}
    for name, dataset in config["datasets"].items():
        if is_demo:
            jobs[f"{layout.SIMULATED}/{name}"] = SimulateJob(rule="simulate", batch=name, what=f"Simulating {name}")
        elif "url" in dataset:
            folder, url = download_folder(dataset), dataset["url"]
            what = f"Downloading {without_secrets(url)}"
            jobs[folder] = DownloadJob(
                rule="download", batch=Path(folder).name, what=what, url=url, sha256=dataset.get("sha256")
            )
    return {folder: job for folder, job in jobs.items() if not (root / folder).is_dir()}

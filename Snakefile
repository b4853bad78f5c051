from snakemake.utils import min_version

min_version("9.27")

from tragap.sweep import layout
from tragap.workflow.session import Session

sweep = Session(workflow, config, checkpoints)

# Every rule runs this on a file that describes its job. A job serves a batch of movies and settings.
RUN = "{params.python:q} -P -m tragap.workflow {params.job:q} --threads {threads}"


wildcard_constraints:
    batch="[^/]+",


rule all:
    input:
        sweep.datasets,
        sweep.collected,
        sweep.finals,
        [sweep.path(layout.PASSED)] if sweep.config["fail_if_worse"] else [],


include: "workflow/rules/datasets.smk"
include: "workflow/rules/scores.smk"
include: "workflow/rules/trackers.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/exports.smk"


onerror:
    sweep.report_what_finished()

import sys

from snakemake.utils import min_version

min_version("9.27")

from tragap.sweep.session import Session

sweep = Session(workflow, config)


rule all:
    input:
        sweep.targets,


include: "workflow/rules/jobs.smk"
include: "workflow/rules/report.smk"


onerror:
    sweep.report_what_finished()

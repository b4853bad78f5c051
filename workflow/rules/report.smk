rule collect:
    """Gather how each task ended. If any failed, so does this, and onerror writes the report."""
    input:
        sweep.needs("collect"),
    output:
        sweep.receipt("collect"),
    log:
        sweep.log("collect"),
    localrule: True
    params:
        **sweep.params("collect"),
    message:
        "{params.what}"
    conda:
        sweep.own_environment
    shell:
        RUN + " 2>&1 | tee {log:q} >&2"


rule report:
    """Rank and compare the rows, and write the tables and the page."""
    input:
        datasets=sweep.datasets,
        rows=sweep.collected,
    output:
        sweep.finals,
        sweep.path(layout.GATE),
    log:
        sweep.log("report", "all"),
    localrule: True
    params:
        **sweep.params("report"),
    message:
        "{params.what}"
    conda:
        sweep.own_environment
    shell:
        RUN + " 2>&1 | tee {log:q} >&2"


rule gate:
    """Under fail_if_worse, fail once all outputs are written."""
    input:
        sweep.path(layout.GATE),
    output:
        touch(sweep.path(layout.PASSED)),
    log:
        sweep.log("gate", "all"),
    localrule: True
    conda:
        sweep.own_environment
    shell:
        "cp {input:q} {log:q} && test ! -s {input:q}"

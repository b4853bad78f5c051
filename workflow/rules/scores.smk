rule measure:
    """Read truths and segmentations, and reduce their pixels or points to tables."""
    input:
        movies=ancient(sweep.data("measure")),
        made=sweep.needs("measure"),
    output:
        sweep.receipt("measure"),
    log:
        sweep.log("measure"),
    resources:
        **sweep.requests("measure"),
    params:
        **sweep.params("measure"),
    message:
        "{params.what}"
    conda:
        sweep.own_environment
    shell:
        RUN + " > {log:q} 2>&1"


rule score:
    """Make rows from tables: the stitcher's at each setting, or those of what a tracker made."""
    input:
        sweep.needs("score"),
    output:
        sweep.receipt("score"),
    log:
        sweep.log("score"),
    resources:
        **sweep.requests("score"),
    params:
        **sweep.params("score"),
    message:
        "{params.what}"
    conda:
        sweep.own_environment
    shell:
        RUN + " > {log:q} 2>&1"

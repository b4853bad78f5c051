rule perfect_masks:
    """Write the perfect segmentation, with shuffled labels, for trackers that run elsewhere."""
    input:
        datasets=sweep.datasets,
        written=sweep.perfect_masks,
    localrule: True


rule write_perfect:
    """Write that of some movies."""
    input:
        sweep.needs("write_perfect"),
    output:
        sweep.receipt("write_perfect"),
    log:
        sweep.log("write_perfect"),
    localrule: True
    params:
        **sweep.params("write_perfect"),
    message:
        "{params.what}"
    conda:
        sweep.own_environment
    shell:
        RUN + " 2>&1 | tee {log:q} >&2"


rule tracks:
    """Write each best setting's tracking from the store, under the labels that errors.csv uses."""
    input:
        sweep.reported,
    output:
        sweep.receipt("tracks", "all"),
    log:
        sweep.log("tracks", "all"),
    localrule: True
    params:
        **sweep.params("tracks"),
    message:
        "{params.what}"
    conda:
        sweep.own_environment
    shell:
        RUN + " 2>&1 | tee {log:q} >&2"

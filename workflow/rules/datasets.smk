checkpoint download:
    """Fetch and unpack a dataset's url. Only then are its movies known."""
    output:
        directory(sweep.path(layout.DOWNLOADS, "{batch}")),
    log:
        sweep.log("download"),
    localrule: True
    params:
        **sweep.params("download"),
    message:
        "{params.what}"
    conda:
        sweep.own_environment
    shell:
        RUN + " 2>&1 | tee {log:q} >&2"


checkpoint simulate:
    """Write the movies of one of the demo's datasets."""
    output:
        directory(sweep.path(layout.SIMULATED, "{batch}")),
    log:
        sweep.log("simulate"),
    localrule: True
    params:
        **sweep.params("simulate"),
    message:
        "{params.what}"
    conda:
        sweep.own_environment
    shell:
        RUN + " > {log:q} 2>&1"

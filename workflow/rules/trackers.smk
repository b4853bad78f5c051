rule conda_environment:
    """Create a tracker's environment, where Snakemake runs, since nodes often have no network."""
    output:
        sweep.receipt("conda_environment"),
    log:
        sweep.log("conda_environment"),
    localrule: True
    params:
        **sweep.params("conda_environment"),
    message:
        "{params.what}"
    conda:
        sweep.own_environment
    shell:
        RUN + " > {log:q} 2>&1"


for program in sweep.programs:

    rule:
        """track_NAME or segment_NAME: run one program's settings, and keep what it makes and what it read."""
        name:
            program.name
        input:
            files=ancient(sweep.data(program.name)),
            measured=sweep.needs(program.name),
        output:
            sweep.receipt(program.name),
        log:
            sweep.log(program.name),
        threads: program.threads
        resources:
            **sweep.requests(program),
            attempt=lambda wildcards, attempt: attempt,
        params:
            **sweep.params(program.name),
        message:
            "{params.what}"
        conda:
            sweep.own_environment
        shell:
            RUN + " --attempt {resources.attempt} > {log:q} 2>&1"

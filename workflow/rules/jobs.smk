for stage in sweep.stages:

    rule:
        """One job on one movie: measure its masks, run one setting of a program on it, or score its tables."""
        name:
            stage.name
        input:
            sweep.needs,
        output:
            sweep.output_of(stage.name),
        log:
            sweep.log_of(stage.name),
        localrule: stage.is_light
        threads: stage.threads
        resources:
            **sweep.requests(stage),
        params:
            python=sys.executable,
            root=sweep.root,
        conda:
            "../../environment.yml"
        shell:
            "{params.python:q} -P -m tragap.sweep job {params.root:q} {wildcards.dataset:q} {wildcards.movie:q}"
            " {wildcards.job:q} {threads} > {log:q} 2>&1"

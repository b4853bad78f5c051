rule report:
    """Merge the rows, rank and compare them, and write the tables and the page."""
    input:
        sweep.report_inputs,
    output:
        sweep.finals,
    log:
        sweep.report_log,
    localrule: True
    params:
        python=sys.executable,
        root=sweep.root,
    conda:
        "../../environment.yml"
    shell:
        "{params.python:q} -P -m tragap.sweep report {params.root:q} > {log:q} 2>&1"


rule perfect_masks:
    """Write the perfect segmentation, with shuffled labels, for trackers that run elsewhere."""
    input:
        sweep.perfect_masks,
    localrule: True

# Snakemake loads this beside the Snakefile. Flags override it, and a cluster's profile keeps its other keys.
keep-going: true
nolock: true              # the output folder has a lock of its own, which does not outlive a killed run
rerun-incomplete: true
scheduler: greedy
scheduler-subsample: 1000 # weighing every waiting job whenever one ends would take quadratic time

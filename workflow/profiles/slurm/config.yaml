# snakemake --profile workflow/profiles/slurm, or tragap run --profile slurm. See docs/cluster.md.
executor: slurm
jobs: 50          # in the queue at a time
local-cores: 2    # for downloads and the report, which run where Snakemake does
retries: 2        # each time with more memory and time
latency-wait: 60

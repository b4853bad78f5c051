"""`python -m snakemake` for `tragap run`, which starts and ends sooner."""

import runpy
import threading

from .._util.start import spare_the_collector

if __name__ == "__main__":
    spare_the_collector()
    try:
        runpy.run_module("snakemake", run_name="__main__", alter_sys=True)
    finally:  # its limit on jobs a second leaves a timer running, which Python would wait for
        for thread in threading.enumerate():
            if isinstance(thread, threading.Timer):
                thread.cancel()

"""Settings for a process that is tragap's own."""

import atexit
import gc


def spare_the_collector() -> None:
    """Searching the imported modules for garbage, again and again and then at exit, is a tenth of a short command."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)

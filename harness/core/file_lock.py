"""`filelock`, which has fork handlers, and takes too long to import in runs that lock nothing."""

from harness.core.fork import FORK_LOCK

with FORK_LOCK:
    from filelock import FileLock, Timeout

__all__ = ["FileLock", "Timeout"]

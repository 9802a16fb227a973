"""Keeps a fork and the import of a module with fork handlers apart.

Handlers that one thread registers while another forks are called after that fork, though not
before it, and then raise.
"""

import threading

FORK_LOCK = threading.Lock()

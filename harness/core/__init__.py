"""Errors, strict YAML loading, sizes and atomic files."""

import time

IMPORTED_AT = time.time()
"""Nothing of ours that computes was loaded before."""

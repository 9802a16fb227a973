"""A board description becomes a running device."""

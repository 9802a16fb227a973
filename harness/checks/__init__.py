"""Settle what a case should give, run it and judge it."""

"""The NumPy interpreter: what each operator should give."""

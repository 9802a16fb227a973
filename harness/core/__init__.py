"""Errors, strict YAML loading, sizes and atomic files."""

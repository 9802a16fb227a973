"""One module for each operator or close family. Each lists its definitions in `OPS`."""

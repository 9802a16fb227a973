"""Vector YAML, tensor files and users' models become cases."""

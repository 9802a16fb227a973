"""Link a firmware image; read an ELF."""

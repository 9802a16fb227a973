description: Cortex-M7 on QEMU
backend: qemu
chip: mps2-an500
machine: mps2-an500

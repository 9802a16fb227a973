description: Cortex-M4 on QEMU
backend: qemu
chip: mps2-an386
machine: mps2-an386

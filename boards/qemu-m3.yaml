description: Cortex-M3 on QEMU
backend: qemu
chip: mps2-an385
machine: mps2-an385

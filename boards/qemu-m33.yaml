description: Cortex-M33 on QEMU
backend: qemu
chip: mps2-an505
machine: mps2-an505

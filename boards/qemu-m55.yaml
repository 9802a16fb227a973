description: Cortex-M55 with Helium on QEMU
backend: qemu
chip: mps3-an547
machine: mps3-an547

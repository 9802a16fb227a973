description: Cortex-M0 (nRF51822, 16 KiB of RAM) on QEMU
backend: qemu
chip: nrf51
machine: microbit

description: A blank micro:bit on QEMU, flashed by pyOCD
extends: microbit-v1
emulator: qemu
machine: microbit

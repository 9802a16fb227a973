description: Nordic nRF52840 DK (Cortex-M4)
backend: pyocd
chip: nrf52840
target: nrf52840

description: BBC micro:bit v1 (Cortex-M0)
backend: pyocd
chip: nrf51
target: nrf51

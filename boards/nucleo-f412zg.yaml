description: ST Nucleo-F412ZG (Cortex-M4)
backend: pyocd
chip: stm32f412
target: stm32f412xg

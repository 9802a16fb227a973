description: ST Nucleo-H743ZI (Cortex-M7)
backend: pyocd
chip: stm32h743
target: stm32h743xx

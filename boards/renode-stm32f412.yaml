description: STM32F412 (Cortex-M4) on Renode
backend: renode
chip: stm32f412
platform: renode/stm32f412.repl
uart: usart3

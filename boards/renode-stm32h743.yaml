description: STM32H743 (Cortex-M7) on Renode
backend: renode
chip: stm32h743
platform: renode/stm32h743.repl
uart: usart3

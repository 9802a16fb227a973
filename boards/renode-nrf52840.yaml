description: nRF52840 (Cortex-M4) on Renode
backend: renode
chip: nrf52840
platform: renode/nrf52840.repl
uart: uart0

/* Arm's MPS2 and MPS3 boards, as QEMU models them. They differ only in these facts. */
#ifndef MPS_H
#define MPS_H

#include <stdint.h>

typedef struct {
  const char *chip;
  uintptr_t uart; /* a CMSDK APB UART */
  unsigned uart_receive_irq;
  uintptr_t fpgaio;
  uint32_t counter_hz;
} mps_board;

extern const mps_board mps;

#endif

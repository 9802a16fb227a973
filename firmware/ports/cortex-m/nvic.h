/* Enabling an interrupt, for ports whose counter needs one. */
#ifndef NVIC_H
#define NVIC_H

#include "cortex_m.h"

static inline void nvic_enable(unsigned irq) {
  REG32(0xE000E100u + 4u * (irq / 32u)) = 1u << (irq % 32u); /* NVIC_ISER */
}

#endif

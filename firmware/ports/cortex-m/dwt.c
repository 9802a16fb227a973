#include "dwt.h"

#include "cortex_m.h"

#define DEMCR REG32(0xE000EDFCu)
#define DEMCR_TRCENA (1u << 24)

#define DWT_CTRL REG32(0xE0001000u)
#define DWT_CYCCNT REG32(0xE0001004u)
#define DWT_LAR REG32(0xE0001FB0u)
#define DWT_LSR REG32(0xE0001FB4u)
#define CTRL_CYCCNTENA (1u << 0)
#define LAR_KEY 0xC5ACCE55u
#define LSR_LOCKED (1u << 1)

#define RECENT_SHIFT 24

/* A count from less than one wrap ago, without its low bits. It fits one word, so a reader needs
 * no lock against the interrupt, and every reading costs the same. */
static volatile uint32_t recent;

void dwt_start(void) {
  DEMCR |= DEMCR_TRCENA;
  cortex_m_barrier();
  if (DWT_LSR & LSR_LOCKED) DWT_LAR = LAR_KEY; /* a Cortex-M7 may ignore writes until then */
  DWT_CTRL |= CTRL_CYCCNTENA;
  DWT_CYCCNT = 0;
  recent = 0;
}

uint64_t hil_port_counter_read(void) {
  const uint64_t base = (uint64_t)recent << RECENT_SHIFT;
  return base + (DWT_CYCCNT - (uint32_t)base);
}

void dwt_extend(void) { recent = (uint32_t)(hil_port_counter_read() >> RECENT_SHIFT); }

hil_counter_kind dwt_check(void) {
  dwt_start();
  const uint64_t before = hil_port_counter_read();
  cortex_m_barrier();
  return hil_port_counter_read() > before ? HIL_COUNTER_CYCLES : HIL_COUNTER_NONE;
}

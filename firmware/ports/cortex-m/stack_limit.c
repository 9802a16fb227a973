/* Makes a stack overflow fault at once, by whatever means the architecture has. */
#include "mpu.h"

#if __ARM_ARCH >= 8 && HAS_MAIN_EXTENSION

void cortex_m_limit_stack(void) { __asm volatile("msr psplim, %0" ::"r"(hil_stack_limit)); }

#elif __ARM_ARCH == 7

#define POOL_GUARD_LOG2 10u
#define STACK_GUARD_LOG2 16u /* wide enough that a large frame does not step over it */

static void set_region(uint32_t number, uint32_t base, uint32_t attributes) {
  MPU_RNR = number;
  MPU_RBAR = base;
  MPU_RASR = attributes | RASR_ENABLE;
}

void cortex_m_limit_stack(void) {
  if (!MPU_REGIONS) return;
  /* An emulator's code memory is RAM, where a write through NULL would change the firmware. */
  const uint32_t limit = (uint32_t)hil_stack_limit;
  if (limit >> CODE_SPACE_LOG2 && (uint32_t)hil_pool_start >> CODE_SPACE_LOG2) {
    set_region(0, 0, RASR_SIZE(CODE_SPACE_LOG2) | RASR_READ_ONLY | RASR_WRITE_THROUGH);
  }
  /* A region starts at a multiple of its size. */
  const uint32_t guard_log2 = (uint32_t)__builtin_ctz(limit | 1u << STACK_GUARD_LOG2);
  set_region(1, limit - (1u << guard_log2), RASR_SIZE(guard_log2) | RASR_NO_ACCESS);
  /* RAM may be mirrored past its end, where a runaway write would reach the stack. */
  const uint32_t pool_end = (uint32_t)hil_pool_end;
  if (pool_end % (1u << POOL_GUARD_LOG2) == 0 && pool_end != limit) {
    set_region(2, pool_end, RASR_SIZE(POOL_GUARD_LOG2) | RASR_NO_ACCESS);
  }
  MPU_CTRL = MPU_CTRL_ON_DEFAULT_MAP;
  cortex_m_barrier();
}

#else

/* The stack lies at the bottom of RAM, so it overflows into a bus error. */
void cortex_m_limit_stack(void) {}

#endif

#include "caches.h"

#include "mpu.h"

#define SCB_CPUID REG32(0xE000ED00u)
#define PART_M7 0xC27u
#define PART_M55 0xD22u
#define PART_M85 0xD23u

#define SCB_CCR REG32(0xE000ED14u)
#define CCR_DC (1u << 16)
#define CCR_IC (1u << 17)
#define CCR_BP (1u << 18)  /* the M85's branch prediction */
#define CCR_LOB (1u << 19) /* without it, the end of a low-overhead loop is a plain branch */

#define SCB_CLIDR REG32(0xE000ED78u)
#define CLIDR_INSTRUCTION (1u << 0)
#define CLIDR_DATA (1u << 1)
#define SCB_CCSIDR REG32(0xE000ED80u)
#define SCB_CSSELR REG32(0xE000ED84u)
#define SCB_ICIALLU REG32(0xE000EF50u)
#define SCB_DCISW REG32(0xE000EF60u)
#define DCISW_LINE(set, way) (((set) << 5) | ((way) << 30))

#define RASR_ONLY_EXTERNAL_MEMORY RASR_WITHOUT_EIGHTHS(0x87u) /* 0x60000000 to 0xDFFFFFFF */
#define RASR_EXECUTE_NEVER (1u << 28)

/* A Cortex-M7 reads normal memory speculatively, and such a read of an idle FMC or QUADSPI stalls
 * the bus. This region is strongly ordered and allows no access. cortex_m_run() enables the MPU. */
static void forbid_external_memory(void) {
#if __ARM_ARCH == 7
  if (MPU_REGIONS <= CORTEX_M_FIRST_FREE_REGION) return;
  MPU_RNR = CORTEX_M_FIRST_FREE_REGION;
  if (MPU_RASR & RASR_ENABLE) return;
  MPU_RBAR = 0;
  MPU_RASR = RASR_EXECUTE_NEVER | RASR_ONLY_EXTERNAL_MEMORY | RASR_SIZE(32u) | RASR_ENABLE;
#endif
}

static void invalidate_data(void) {
  SCB_CSSELR = 0;
  cortex_m_barrier();
  const uint32_t last_set = SCB_CCSIDR >> 13 & 0x7FFFu, last_way = SCB_CCSIDR >> 3 & 3u;
  for (uint32_t set = 0; set <= last_set; set++) {
    for (uint32_t way = 0; way <= last_way; way++) SCB_DCISW = DCISW_LINE(set, way);
  }
}

/* Both caches hold garbage after power-on, and an earlier model's bytes after a reset. */
void caches_enable(void) {
  const uint32_t part = SCB_CPUID >> 4 & 0xFFFu;
  if (part != PART_M7 && part != PART_M55 && part != PART_M85) return;
  forbid_external_memory();
  uint32_t enables = part == PART_M7 ? 0 : CCR_LOB | (part == PART_M85 ? CCR_BP : 0);
  if (SCB_CLIDR & CLIDR_INSTRUCTION && !(SCB_CCR & CCR_IC)) {
    SCB_ICIALLU = 0;
    enables |= CCR_IC;
  }
  if (SCB_CLIDR & CLIDR_DATA && !(SCB_CCR & CCR_DC)) {
    invalidate_data();
    enables |= CCR_DC;
  }
  cortex_m_barrier();
  SCB_CCR |= enables;
  cortex_m_barrier();
}

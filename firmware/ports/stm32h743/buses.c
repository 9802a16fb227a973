#include "buses.h"

#include "cortex_m.h"

#define DBGMCU_IDC REG32(0x5C001000u)
#define IDC_REVISION_SHIFT 16
#define FIRST_REVISION_AFTER_Y 0x2000u
#define AXI_TARG7_FN_MOD REG32(0x51008108u)
#define FN_MOD_READ_ISS_OVERRIDE (1u << 0)

#define MPU_RNR REG32(0xE000ED98u)
#define MPU_RBAR REG32(0xE000ED9Cu)
#define MPU_RASR REG32(0xE000EDA0u)
#define RASR_ENABLE (1u << 0)
#define RASR_SIZE_4_GIB (31u << 1)
#define RASR_ONLY_EXTERNAL_MEMORY (0x87u << 8) /* 0x60000000 to 0xDFFFFFFF, in eighths */
#define RASR_EXECUTE_NEVER (1u << 28)

#define SCB_CCR REG32(0xE000ED14u)
#define SCB_ICIALLU REG32(0xE000EF50u)
#define SCB_DCISW REG32(0xE000EF60u)
#define CCR_DC (1u << 16)
#define CCR_IC (1u << 17)
#define DCISW_LINE(set, way) (((set) << 5) | ((way) << 30))
#define DCACHE_SETS 128u /* 16 KiB in lines of 32 bytes */
#define DCACHE_WAYS 4u

/* An erratum of revision Y: reads from AXI SRAM that overlap may return wrong data. */
static void limit_axi_sram_reads(void) {
  if (DBGMCU_IDC >> IDC_REVISION_SHIFT < FIRST_REVISION_AFTER_Y) {
    AXI_TARG7_FN_MOD = FN_MOD_READ_ISS_OVERRIDE;
  }
}

/* A Cortex-M7 reads normal memory speculatively, and such a read of the idle FMC or QUADSPI stalls
 * the bus. This region is strongly ordered and allows no access. cortex_m_run() enables the MPU. */
static void fence_off_external_memory(void) {
  MPU_RNR = CORTEX_M_FIRST_FREE_REGION;
  MPU_RBAR = 0;
  MPU_RASR = RASR_EXECUTE_NEVER | RASR_ONLY_EXTERNAL_MEMORY | RASR_SIZE_4_GIB | RASR_ENABLE;
}

/* Both caches hold garbage after power-on, and an earlier model's bytes after a reset. */
static void enable_caches(void) {
  SCB_ICIALLU = 0;
  for (uint32_t set = 0; set < DCACHE_SETS; set++) {
    for (uint32_t way = 0; way < DCACHE_WAYS; way++) SCB_DCISW = DCISW_LINE(set, way);
  }
  cortex_m_barrier();
  SCB_CCR |= CCR_IC | CCR_DC;
  cortex_m_barrier();
}

void buses_init(void) {
  limit_axi_sram_reads();
  fence_off_external_memory();
  enable_caches();
}

/* The PLL runs from the internal 64 MHz oscillator, so no solder bridge or crystal matters. */
#include "clocks.h"

#include "stm32.h"

#define PWR_CSR1 REG32(0x58024804u)
#define PWR_CR3 REG32(0x5802480Cu)
#define PWR_D3CR REG32(0x58024818u)
#define CSR1_ACTVOSRDY (1u << 13)
#define CR3_BYPASS (1u << 0)
#define CR3_LDOEN (1u << 1)
#define CR3_SCUEN (1u << 2)
#define D3CR_VOSRDY (1u << 13)
#define D3CR_VOS_SCALE1 (3u << 14)

#define RCC_CR REG32(0x58024400u)
#define RCC_CFGR REG32(0x58024410u)
#define RCC_D1CFGR REG32(0x58024418u)
#define RCC_D2CFGR REG32(0x5802441Cu)
#define RCC_D3CFGR REG32(0x58024420u)
#define RCC_PLLCKSELR REG32(0x58024428u)
#define RCC_PLLCFGR REG32(0x5802442Cu)
#define RCC_PLL1DIVR REG32(0x58024430u)
#define RCC_AHB4ENR REG32(0x580244E0u)
#define RCC_APB1LENR REG32(0x580244E8u)
#define CR_PLL1ON (1u << 24)
#define CR_PLL1RDY (1u << 25)
#define CFGR_SW_PLL1 (3u << 0)
#define CFGR_SWS (7u << 3)
#define CFGR_SWS_PLL1 (3u << 3)
#define D1CFGR_HPRE_DIV2 (8u << 0)
#define D1CFGR_D1PPRE_DIV2 (4u << 4)
#define D2CFGR_D2PPRE1_DIV2 (4u << 4)
#define D2CFGR_D2PPRE2_DIV2 (4u << 8)
#define D3CFGR_D3PPRE_DIV2 (4u << 4)
#define PLLCKSELR_DIVM1(divisor) ((divisor) << 4)
#define PLLCFGR_PLL1RGE_4_TO_8_MHZ (2u << 2)
#define PLLCFGR_DIVP1EN (1u << 16)
#define PLL1DIVR_N(factor) (((factor) - 1u) << 0)
#define PLL1DIVR_P(divisor) (((divisor) - 1u) << 9)
#define PLL1DIVR_Q(divisor) (((divisor) - 1u) << 16)
#define PLL1DIVR_R(divisor) (((divisor) - 1u) << 24)
#define AHB4ENR_GPIOD (1u << 3)
#define APB1LENR_TIM2 (1u << 0)
#define APB1LENR_USART3 (1u << 18)

#define FLASH_ACR REG32(0x52002000u)
#define ACR_LATENCY 0xFu
#define ACR_WRHIGHFREQ(delay) ((delay) << 4)
#define WAIT_STATES 2u /* for an AXI clock of 200 MHz at voltage scale 1 */

/* The voltage scale cannot change until the supply has been confirmed. The board uses the LDO. */
static void raise_voltage(void) {
  PWR_CR3 = (PWR_CR3 & ~(CR3_SCUEN | CR3_BYPASS)) | CR3_LDOEN;
  stm32_wait(&PWR_CSR1, CSR1_ACTVOSRDY, CSR1_ACTVOSRDY);
  PWR_D3CR |= D3CR_VOS_SCALE1;
  (void)PWR_D3CR; /* VOSRDY still speaks of the old scale until the write has landed */
  stm32_wait(&PWR_D3CR, D3CR_VOSRDY, D3CR_VOSRDY);
}

/* 64 MHz / 10 * 125 / 2, with the wide-range VCO at 800 MHz. */
static void start_pll(void) {
  RCC_PLLCKSELR = PLLCKSELR_DIVM1(10u);
  RCC_PLLCFGR = PLLCFGR_PLL1RGE_4_TO_8_MHZ | PLLCFGR_DIVP1EN;
  RCC_PLL1DIVR = PLL1DIVR_N(125u) | PLL1DIVR_P(2u) | PLL1DIVR_Q(2u) | PLL1DIVR_R(2u);
  RCC_CR |= CR_PLL1ON;
  stm32_wait(&RCC_CR, CR_PLL1RDY, CR_PLL1RDY);
}

void clocks_init(void) {
  raise_voltage();
  start_pll();

  FLASH_ACR = WAIT_STATES | ACR_WRHIGHFREQ(2u);
  stm32_wait(&FLASH_ACR, ACR_LATENCY, WAIT_STATES);

  /* AXI and AHB take 200 MHz at most, and each APB 100 MHz. */
  RCC_D1CFGR = D1CFGR_HPRE_DIV2 | D1CFGR_D1PPRE_DIV2;
  RCC_D2CFGR = D2CFGR_D2PPRE1_DIV2 | D2CFGR_D2PPRE2_DIV2;
  RCC_D3CFGR = D3CFGR_D3PPRE_DIV2;
  RCC_CFGR |= CFGR_SW_PLL1;
  stm32_wait(&RCC_CFGR, CFGR_SWS, CFGR_SWS_PLL1);

  stm32_enable_clocks(&RCC_AHB4ENR, AHB4ENR_GPIOD);
  stm32_enable_clocks(&RCC_APB1LENR, APB1LENR_USART3 | APB1LENR_TIM2);
}

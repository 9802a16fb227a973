/* The PLL runs from the internal 16 MHz oscillator, so no solder bridge or crystal matters. */
#include "clocks.h"

#include "stm32.h"

#define RCC_CR REG32(0x40023800u)
#define RCC_PLLCFGR REG32(0x40023804u)
#define RCC_CFGR REG32(0x40023808u)
#define RCC_AHB1ENR REG32(0x40023830u)
#define RCC_APB1ENR REG32(0x40023840u)
#define CR_PLLON (1u << 24)
#define CR_PLLRDY (1u << 25)
#define PLLCFGR_M(divisor) ((divisor) << 0)
#define PLLCFGR_N(factor) ((factor) << 6)
#define PLLCFGR_P(divisor) (((divisor) / 2u - 1u) << 16)
#define PLLCFGR_Q(divisor) ((divisor) << 24)
#define PLLCFGR_R(divisor) ((divisor) << 28)
#define CFGR_SW_PLL (2u << 0)
#define CFGR_SWS (3u << 2)
#define CFGR_SWS_PLL (2u << 2)
#define CFGR_PPRE1_DIV2 (4u << 10)
#define AHB1ENR_GPIOD (1u << 3)
#define APB1ENR_TIM2 (1u << 0)
#define APB1ENR_USART3 (1u << 18)
#define APB1ENR_PWR (1u << 28)

#define PWR_CR REG32(0x40007000u)
#define PWR_CSR REG32(0x40007004u)
#define CR_VOS_SCALE1 (3u << 14)
#define CSR_VOSRDY (1u << 14)

#define FLASH_ACR REG32(0x40023C00u)
#define ACR_LATENCY 0xFu
#define ACR_PRFTEN (1u << 8)
#define ACR_ICEN (1u << 9)
#define ACR_DCEN (1u << 10)
#define WAIT_STATES 3u /* 90 to 100 MHz, at 2.7 V and above */

/* Above 84 MHz the core needs voltage scale 1. That can be chosen only while the PLL is off, and
 * takes effect only once it is on. */
static void start_pll(void) {
  PWR_CR |= CR_VOS_SCALE1;
  /* 16 MHz / 8 * 100 / 2. Nothing uses Q and R, but they must be valid. */
  RCC_PLLCFGR = PLLCFGR_M(8u) | PLLCFGR_N(100u) | PLLCFGR_P(2u) | PLLCFGR_Q(5u) | PLLCFGR_R(2u);
  RCC_CR |= CR_PLLON;
  stm32_wait(&RCC_CR, CR_PLLRDY, CR_PLLRDY);
  stm32_wait(&PWR_CSR, CSR_VOSRDY, CSR_VOSRDY);
}

void clocks_init(void) {
  stm32_enable_clocks(&RCC_AHB1ENR, AHB1ENR_GPIOD);
  stm32_enable_clocks(&RCC_APB1ENR, APB1ENR_PWR | APB1ENR_USART3 | APB1ENR_TIM2);
  start_pll();

  FLASH_ACR = WAIT_STATES | ACR_PRFTEN | ACR_ICEN | ACR_DCEN;
  stm32_wait(&FLASH_ACR, ACR_LATENCY, WAIT_STATES);

  RCC_CFGR = CFGR_PPRE1_DIV2; /* APB1 takes 50 MHz at most */
  RCC_CFGR |= CFGR_SW_PLL;
  stm32_wait(&RCC_CFGR, CFGR_SWS, CFGR_SWS_PLL);
}

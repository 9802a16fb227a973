#include "stm32.h"

#include "dwt.h"
#include "nvic.h"

#define GPIO_MODER(port) REG32((port) + 0x00u)
#define GPIO_PUPDR(port) REG32((port) + 0x0Cu)
#define GPIO_AFRH(port) REG32((port) + 0x24u)
#define MODE_ALTERNATE 2u
#define PULL_UP 1u
#define AF_USART3 7u
#define TX_PIN 8u
#define RX_PIN 9u

#define TIM2_CR1 REG32(0x40000000u)
#define TIM2_DIER REG32(0x4000000Cu)
#define TIM2_SR REG32(0x40000010u)
#define TIM2_CNT REG32(0x40000024u)
#define TIM2_ARR REG32(0x4000002Cu)
#define TIM2_IRQ 28u
#define CR1_CEN (1u << 0)
#define DIER_UIE (1u << 0)

static void set_field(volatile uint32_t *reg, unsigned index, unsigned width, uint32_t value) {
  const unsigned shift = index * width;
  *reg = (*reg & ~(((1u << width) - 1u) << shift)) | (value << shift);
}

void stm32_connect_usart3(uintptr_t gpiod) {
  for (unsigned pin = TX_PIN; pin <= RX_PIN; pin++) {
    set_field(&GPIO_PUPDR(gpiod), pin, 2, PULL_UP);
    set_field(&GPIO_AFRH(gpiod), pin - 8u, 4, AF_USART3);
    set_field(&GPIO_MODER(gpiod), pin, 2, MODE_ALTERNATE);
  }
}

/* TIM2 is 32 bits wide, so it needs no prescaler. */
void stm32_prepare_timer(uint32_t timer_hz) {
  TIM2_ARR = DWT_EXTEND_SECONDS * timer_hz - 1u;
  TIM2_DIER = DIER_UIE;
  nvic_enable(TIM2_IRQ);
}

void chip_interrupt(void) {
  TIM2_SR = 0;
  (void)TIM2_SR; /* or the handler could return before the write lands, and be entered again */
  dwt_extend();
}

void hil_port_counter_start(void) {
  TIM2_CNT = 0;
  TIM2_CR1 = CR1_CEN;
  dwt_start();
}

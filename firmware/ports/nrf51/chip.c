/* The nRF51822 of the BBC micro:bit v1. It has neither DWT nor SysTick, but TIMER0 runs from the
 * core's own 16 MHz clock, so that one tick is one cycle. */
#include "nrf.h"

#define TX_PIN 24u
#define RX_PIN 25u

#define HALF_TURN (1u << 31) /* 134 s */
#define RECENT_SHIFT 24

/* A count from less than one turn ago, without its low bits. It fits one word, so a reader needs
 * no lock against the interrupt, and every reading costs the same. */
static volatile uint32_t recent;

void hil_port_counter_start(void) {
  TIMER_TASKS_STOP = 1;
  TIMER_TASKS_CLEAR = 1;
  TIMER_CC0 = HALF_TURN;
  recent = 0;
  TIMER_TASKS_START = 1;
}

uint64_t hil_port_counter_read(void) {
  const uint64_t base = (uint64_t)recent << RECENT_SHIFT;
  TIMER_TASKS_CAPTURE1 = 1;
  return base + (TIMER_CC1 - (uint32_t)base);
}

/* It reads the timer and does not count its own calls, since QEMU may raise one event twice. */
void chip_interrupt(void) {
  const uint64_t now = hil_port_counter_read();
  recent = (uint32_t)(now >> RECENT_SHIFT);
  TIMER_CC0 = (uint32_t)now + HALF_TURN;
  nrf_clear_compare();
}

static hil_counter_kind check_counter(void) {
  hil_port_counter_start();
  const uint64_t before = hil_port_counter_read();
  /* A timer takes some microseconds to start. */
  for (int tries = 0; tries < 100; tries++) {
    if (hil_port_counter_read() > before) return HIL_COUNTER_TIMER;
  }
  return HIL_COUNTER_NONE;
}

void chip_main(void) {
  static hil_port_info port = {.chip = "nrf51", .counter_hz = TIMER_HZ, .core_hz = TIMER_HZ};
  nrf_init(TX_PIN, RX_PIN);
  port.counter = check_counter();
  cortex_m_run(&port);
}

/* The nRF51822 of the BBC micro:bit v1. It has neither DWT nor SysTick, but TIMER0 runs from the
 * core's own 16 MHz clock, so that one tick is one cycle. */
#include "nrf.h"

#define TX_PIN 24u
#define RX_PIN 25u

#define HALF_TURN_SHIFT 31

/* TIMER0 interrupts twice in each turn, every 134 s. */
static volatile uint32_t half_turns;

void chip_interrupt(void) {
  nrf_clear_compare();
  const uint32_t done = ++half_turns;
  TIMER_CC0 = (done + 1u) << HALF_TURN_SHIFT;
}

void hil_port_counter_start(void) {
  TIMER_TASKS_STOP = 1;
  TIMER_TASKS_CLEAR = 1;
  TIMER_CC0 = 1u << HALF_TURN_SHIFT;
  half_turns = 0;
  TIMER_TASKS_START = 1;
}

/* Right even if `half_turns` is one behind, so it needs no lock and always costs the same. */
uint64_t hil_port_counter_read(void) {
  const uint64_t base = (uint64_t)half_turns << HALF_TURN_SHIFT;
  TIMER_TASKS_CAPTURE1 = 1;
  return base + (TIMER_CC1 - (uint32_t)base);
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

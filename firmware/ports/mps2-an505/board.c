#include "mps.h"

const mps_board mps = {
    .chip = "mps2-an505",
    .uart = 0x50200000u,
    .uart_receive_irq = 32,
    .fpgaio = 0x50302000u,
    .counter_hz = 20000000u,
};

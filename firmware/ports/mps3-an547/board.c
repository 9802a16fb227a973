#include "mps.h"

const mps_board mps = {
    .chip = "mps3-an547",
    .uart = 0x59303000u,
    .uart_receive_irq = 33,
    .fpgaio = 0x59302000u,
    .counter_hz = 20000000u,
};

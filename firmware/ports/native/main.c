/* The runner as a program on the development machine, with standard input and output as its
 * serial line. It is for sanitizers and debuggers, and counts nothing. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "hil_port.h"

/* Replies gather in stdout's buffer until the runner next has to wait. */
uint8_t hil_port_read(void) {
  static uint8_t received[4096];
  static ssize_t count, next;
  while (next >= count) {
    if (fflush(stdout) != 0) exit(EXIT_FAILURE);
    next = 0;
    count = read(STDIN_FILENO, received, sizeof received);
    if (count == 0) exit(EXIT_SUCCESS);
    if (count < 0 && errno != EINTR) exit(EXIT_FAILURE);
  }
  return received[next++];
}

void hil_port_write(const uint8_t *bytes, size_t count) { fwrite(bytes, 1, count, stdout); }

/* An invoke is next, and the host should hear that it has started even if it never ends. */
void hil_port_counter_start(void) { fflush(stdout); }

uint64_t hil_port_counter_read(void) { return 0; }

int main(void) {
  static _Alignas(16) uint8_t pool[4 << 20];
  static uint8_t frame[16 << 10];
  static const hil_port_info port = {
      .chip = "native",
      .pool = pool,
      .pool_bytes = sizeof pool,
      .frame = frame,
      .frame_bytes = sizeof frame,
  };
  hil_run(&port);
}

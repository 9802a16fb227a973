#include "graph.h"
#include "hil_engine.h"

void log_number(uint32_t number) {
  char digits[sizeof "4294967295"];
  char *first = digits + sizeof digits - 1;
  *first = '\0';
  do {
    *--first = (char)('0' + number % 10);
    number /= 10;
  } while (number != 0);
  hil_log(first);
}

void log_name(fb_vector name) {
  char text[40];
  uint32_t length = 0;
  for (; length < name.count && length < sizeof text - 1; length++) {
    const uint8_t letter = ((const uint8_t *)name.items)[length];
    text[length] = letter >= ' ' && letter <= '~' ? (char)letter : '?';
  }
  text[length] = '\0';
  hil_log(text);
}

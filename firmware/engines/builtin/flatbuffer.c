#include "flatbuffer.h"

#include <stddef.h>
#include <string.h>

/* Whether a value of `bytes` bytes lies within the buffer, at its own alignment. */
static bool holds(fb_buffer *buffer, uint32_t position, uint32_t bytes) {
  if (position <= buffer->size && bytes <= buffer->size - position && (position & (bytes - 1)) == 0)
    return true;
  buffer->damaged = true;
  return false;
}

static uint32_t read(fb_buffer *buffer, uint32_t position, uint32_t bytes) {
  if (!holds(buffer, position, bytes)) return 0;
  uint32_t value = 0;
  while (bytes-- != 0) value = value << 8 | buffer->bytes[position + bytes];
  return value;
}

/* Tables and vectors both begin with a word. */
static uint32_t follow(fb_buffer *buffer, uint32_t position) {
  const uint32_t target = position + read(buffer, position, 4);
  if (target > position && holds(buffer, target, 4)) return target;
  buffer->damaged = true;
  return 0;
}

/* A table begins with the distance back to its vtable. That holds its own size, the table's, and
 * then where in the table each field is. */
static uint32_t locate(fb_table table, uint32_t field) {
  if (table.position == 0) return 0;
  const uint32_t vtable = table.position - read(table.buffer, table.position, 4);
  const uint32_t entry = 4 + 2 * field;
  if (entry + 2 > read(table.buffer, vtable, 2)) return 0;
  const uint32_t offset = read(table.buffer, vtable + entry, 2);
  return offset != 0 ? table.position + offset : 0;
}

fb_table fb_root(fb_buffer *buffer) { return (fb_table){buffer, follow(buffer, 0)}; }

bool fb_has(fb_table table, uint32_t field) { return locate(table, field) != 0; }

uint8_t fb_byte(fb_table table, uint32_t field) {
  const uint32_t position = locate(table, field);
  return position != 0 ? (uint8_t)read(table.buffer, position, 1) : 0;
}

int32_t fb_int(fb_table table, uint32_t field, int32_t fallback) {
  const uint32_t position = locate(table, field);
  return position != 0 ? (int32_t)read(table.buffer, position, 4) : fallback;
}

float fb_float(fb_table table, uint32_t field) {
  const int32_t bits = fb_int(table, field, 0);
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

fb_table fb_child(fb_table table, uint32_t field) {
  const uint32_t position = locate(table, field);
  return (fb_table){table.buffer, position != 0 ? follow(table.buffer, position) : 0};
}

fb_vector fb_items(fb_table table, uint32_t field, uint32_t item_bytes) {
  fb_buffer *buffer = table.buffer;
  const uint32_t position = fb_child(table, field).position;
  if (position == 0) return (fb_vector){NULL, 0};
  const uint32_t count = read(buffer, position, 4);
  if (count > (buffer->size - position - 4) / item_bytes) {
    buffer->damaged = true;
    return (fb_vector){NULL, 0};
  }
  return (fb_vector){buffer->bytes + position + 4, count};
}

fb_table fb_table_at(fb_buffer *buffer, fb_vector tables, uint32_t index) {
  if (index >= tables.count) {
    buffer->damaged = true;
    return (fb_table){buffer, 0};
  }
  const uint32_t first = (uint32_t)((const uint8_t *)tables.items - buffer->bytes);
  return (fb_table){buffer, follow(buffer, first + 4 * index)};
}

/* Reading a FlatBuffer that may be damaged.
 *
 * Every offset is checked before it is followed. A bad one marks the buffer as damaged and reads
 * as absent, so a caller may read on and ask once at the end. */
#ifndef BUILTIN_FLATBUFFER_H
#define BUILTIN_FLATBUFFER_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  const uint8_t *bytes; /* aligned to 4 */
  uint32_t size;
  bool damaged;
} fb_buffer;

/* An absent table has position 0, and every field of it is absent. */
typedef struct {
  fb_buffer *buffer;
  uint32_t position;
} fb_table;

/* An absent vector is empty. */
typedef struct {
  const void *items; /* aligned to 4 */
  uint32_t count;
} fb_vector;

fb_table fb_root(fb_buffer *buffer);
bool fb_has(fb_table table, uint32_t field);
uint8_t fb_byte(fb_table table, uint32_t field);
int32_t fb_int(fb_table table, uint32_t field, int32_t fallback);
float fb_float(fb_table table, uint32_t field);
fb_table fb_child(fb_table table, uint32_t field);
fb_vector fb_items(fb_table table, uint32_t field, uint32_t item_bytes);

static inline fb_vector fb_tables(fb_table table, uint32_t field) {
  return fb_items(table, field, 4);
}

/* An index past the end of the vector is damage too. */
fb_table fb_table_at(fb_buffer *buffer, fb_vector tables, uint32_t index);

#endif

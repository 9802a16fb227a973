/* A libFuzzer target: a serial line into the runner, with the built-in engine behind it.
 *
 * No fuzzer guesses a CRC, so the input is a script. Each step is a byte of flags, a 16-bit
 * length and that many bytes: either noise for the line, or the kind and body of a sound frame.
 * The pool starts as the file that HIL_FUZZ_POOL names. With a model there, scripts stay short. */
#include <assert.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "hil_frame.h"
#include "hil_port.h"

enum { AS_FRAME = 1, REPEATS_SEQUENCE = 2, SKIPS_SEQUENCE = 4, MENDS_MODEL_CRC = 8 };
enum { STEP_HEAD_BYTES = 3, MAX_STEP_BYTES = 512 };
/* The body of a LOAD begins with the model's location, size and CRC. */
enum { LOAD_SIZE_AT = 4, LOAD_CRC_AT = 8, LOAD_CRC_END = 12 };

static _Alignas(16) uint8_t pool[4 << 10];
static uint8_t first_pool[sizeof pool];
static const _Alignas(16) uint8_t slot[64];
static uint8_t frame[80];

static const uint8_t *script, *script_end;
static uint32_t sequence;
static jmp_buf at_end;

static uint8_t line[2 * MAX_STEP_BYTES];
static size_t line_bytes, line_next;
static bool is_framing;

/* Frames are made by the runner's own writer, whose output is turned back onto the line. */
void hil_port_write(const uint8_t *bytes, size_t count) {
  if (!is_framing) return;
  assert(count <= sizeof line - line_bytes);
  memcpy(line + line_bytes, bytes, count);
  line_bytes += count;
}

static void put_body(uint8_t flags, const uint8_t *body, size_t bytes) {
  if ((flags & MENDS_MODEL_CRC) && bytes >= LOAD_CRC_END) {
    const uint32_t start = hil_get_u32(body), size = hil_get_u32(body + LOAD_SIZE_AT);
    if (start <= sizeof pool && size <= sizeof pool - start) {
      hil_put(body, LOAD_CRC_AT);
      hil_put_u32(hil_crc32(0, pool + start, size));
      hil_put(body + LOAD_CRC_END, bytes - LOAD_CRC_END);
      return;
    }
  }
  hil_put(body, bytes);
}

static void play_step(void) {
  if (script_end - script <= STEP_HEAD_BYTES) longjmp(at_end, 1);
  const uint8_t flags = script[0];
  size_t bytes = (size_t)(script[1] | script[2] << 8) % MAX_STEP_BYTES;
  const uint8_t *content = script + STEP_HEAD_BYTES;
  if (bytes > (size_t)(script_end - content)) bytes = (size_t)(script_end - content);
  script = content + bytes;

  line_bytes = line_next = 0;
  is_framing = true;
  if ((flags & AS_FRAME) && bytes >= 1) {
    if (!(flags & REPEATS_SEQUENCE)) sequence++;
    hil_frame_begin((hil_kind)content[0], flags & SKIPS_SEQUENCE ? sequence + 1 : sequence);
    put_body(flags, content + 1, bytes - 1);
    hil_frame_end();
  } else {
    hil_port_write(content, bytes);
  }
  is_framing = false;
}

uint8_t hil_port_read(void) {
  while (line_next == line_bytes) play_step();
  return line[line_next++];
}

void hil_port_counter_start(void) {}

uint64_t hil_port_counter_read(void) { return 0; }

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  (void)argc, (void)argv;
  const char *path = getenv("HIL_FUZZ_POOL");
  if (path == NULL) return 0;
  FILE *file = fopen(path, "rb");
  if (file == NULL || fread(first_pool, 1, sizeof first_pool, file) == 0) {
    perror(path);
    exit(EXIT_FAILURE);
  }
  return fclose(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const hil_port_info port = {
      .chip = "native",
      .pool = pool,
      .pool_bytes = sizeof pool,
      .slot = slot,
      .slot_bytes = sizeof slot,
      .frame = frame,
      .frame_bytes = sizeof frame,
  };
  if (size == 0) return 0;
  script = data;
  script_end = data + size;
  sequence = 0;
  line_bytes = line_next = 0;
  memcpy(pool, first_pool, sizeof pool);
  if (setjmp(at_end) == 0) hil_run(&port);
  return 0;
}

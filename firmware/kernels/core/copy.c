/* Copying runs of bytes: the whole work of four of the five core operators.
 *
 * The way to move a run is chosen once for the grid, by length and alignment, and each way gets
 * a loop of its own. No way touches a byte outside its run. */
#include "../hk_core.h"
#include "cpu.h"

typedef struct {
  const uint8_t *from;
  uint8_t *to;
} cursor;

/* Moves one run, and leaves the cursor where it was or else at the run's end. */
typedef void mover(cursor *at, uint32_t bytes);
enum { STAYS, ADVANCES };

HK_INLINE void walk(const hk_runs *runs, cursor plane, mover *move, int habit) {
  const uint32_t bytes = runs->bytes;
  const uint32_t moved = habit == ADVANCES ? bytes : 0;
  const uint32_t from_gap = runs->from_row - moved;
  const uint32_t to_gap = runs->to_row - moved;
  for (uint32_t planes = runs->planes; planes != 0; planes--) {
    cursor at = plane;
    uint32_t rows = runs->rows;
    do {
      move(&at, bytes);
      at.from += (int32_t)from_gap;
      at.to += (int32_t)to_gap;
    } while (--rows != 0);
    plane.from += runs->from_plane;
    plane.to += runs->to_plane;
  }
}

typedef void walker(const hk_runs *runs, const uint8_t *from, uint8_t *to);

#define WALKER(move, habit)                                                        \
  static void walk_##move(const hk_runs *runs, const uint8_t *from, uint8_t *to) { \
    walk(runs, (cursor){from, to}, move, habit);                                   \
  }

HK_INLINE void advance(cursor *at, uint32_t bytes) {
  at->from += bytes;
  at->to += bytes;
}

/* Aligned words. A load or store of n registers takes n + 1 cycles on Cortex-M3 and M4, and
 * moves two words a cycle on M7 and M55. */

HK_INLINE void one_word(cursor *at, uint32_t bytes) {
  (void)bytes;
  *(hk_word *)at->to = *(const hk_word *)at->from;
  advance(at, 4);
}

#if defined(__arm__)
#define BURST(at, list, ...)                                        \
  __asm__ volatile("ldmia %0!, {" list "}\n\tstmia %1!, {" list "}" \
                   : "+l"((at)->from), "+l"((at)->to)::"memory", __VA_ARGS__)
#endif

HK_INLINE void four_words(cursor *at, uint32_t bytes) {
#if defined(__arm__)
  (void)bytes;
  BURST(at, "r3-r6", "r3", "r4", "r5", "r6");
#else
  for (int i = 0; i < 4; i++) one_word(at, bytes);
#endif
}

HK_INLINE void eight_words(cursor *at, uint32_t bytes) {
#if defined(__thumb2__)
  (void)bytes;
  /* r7 may be the frame pointer, and r9 the platform's. */
  BURST(at, "r3-r6, r8, r10-r12", "r3", "r4", "r5", "r6", "r8", "r10", "r11", "r12");
#else
  four_words(at, bytes);
  four_words(at, bytes);
#endif
}

HK_INLINE void sixteen_words(cursor *at, uint32_t bytes) {
  eight_words(at, bytes);
  eight_words(at, bytes);
}

HK_INLINE void any_words(cursor *at, uint32_t bytes) {
  for (uint32_t left = bytes / 128; left != 0; left--) {
    sixteen_words(at, bytes);
    sixteen_words(at, bytes);
  }
  if (bytes & 64) sixteen_words(at, bytes);
  if (bytes & 32) eight_words(at, bytes);
  if (bytes & 16) four_words(at, bytes);
  if (bytes & 8) {
    one_word(at, bytes);
    one_word(at, bytes);
  }
  if (bytes & 4) one_word(at, bytes);
}

WALKER(one_word, ADVANCES)
WALKER(four_words, ADVANCES)
WALKER(eight_words, ADVANCES)
WALKER(sixteen_words, ADVANCES)
WALKER(any_words, ADVANCES)

HK_INLINE void one_byte(cursor *at, uint32_t bytes) {
  (void)bytes;
  *at->to = *at->from;
}

WALKER(one_byte, STAYS)

/* Runs of two bytes or more, at any address. */

#if HK_HELIUM

HK_INLINE void one_vector(cursor *at, uint32_t bytes) {
  const mve_pred16_t lanes = vctp8q(bytes);
  vstrbq_p_u8(at->to, vldrbq_z_u8(at->from, lanes), lanes);
}

/* The last vector ends with the run, and so overlaps the one before it. */
HK_INLINE void vectors(cursor *at, uint32_t bytes) {
  const uint32_t last = bytes - 16;
  for (uint32_t i = 0; i < last; i += 16) vstrbq_u8(at->to + i, vldrbq_u8(at->from + i));
  vstrbq_u8(at->to + last, vldrbq_u8(at->from + last));
}

HK_INLINE void two_vectors(cursor *at, uint32_t bytes) {
  vstrbq_u8(at->to, vldrbq_u8(at->from));
  vstrbq_u8(at->to + bytes - 16, vldrbq_u8(at->from + bytes - 16));
}

WALKER(one_vector, STAYS)
WALKER(two_vectors, STAYS)
WALKER(vectors, STAYS)

static walker *loose_walker(uint32_t bytes) {
  if (bytes <= 16) return walk_one_vector;
  return bytes <= 32 ? walk_two_vectors : walk_vectors;
}

#elif HK_UNALIGNED

/* The last piece ends with the run, and so may overlap the one before it: there is no tail. */

HK_INLINE void loose_word(const cursor *at, uint32_t offset) {
  *(hk_loose_word *)(at->to + offset) = *(const hk_loose_word *)(at->from + offset);
}

HK_INLINE void loose_quad(const cursor *at, uint32_t offset) {
  const cursor quad = {at->from + offset, at->to + offset};
  loose_word(&quad, 0);
  loose_word(&quad, 4);
  loose_word(&quad, 8);
  loose_word(&quad, 12);
}

HK_INLINE void up_to_3(cursor *at, uint32_t bytes) {
  *(hk_loose_half *)at->to = *(const hk_loose_half *)at->from;
  at->to[bytes - 1] = at->from[bytes - 1];
}

HK_INLINE void up_to_8(cursor *at, uint32_t bytes) {
  loose_word(at, 0);
  loose_word(at, bytes - 4);
}

HK_INLINE void up_to_12(cursor *at, uint32_t bytes) {
  up_to_8(at, bytes);
  loose_word(at, 4);
}

HK_INLINE void up_to_16(cursor *at, uint32_t bytes) {
  up_to_12(at, bytes);
  loose_word(at, 8);
}

HK_INLINE void up_to_20(cursor *at, uint32_t bytes) {
  up_to_16(at, bytes);
  loose_word(at, 12);
}

HK_INLINE void quads(cursor *at, uint32_t bytes) {
  const uint32_t last = bytes - 16;
  for (uint32_t i = 0; i < last; i += 16) loose_quad(at, i);
  loose_quad(at, last);
}

WALKER(up_to_3, STAYS)
WALKER(up_to_8, STAYS)
WALKER(up_to_12, STAYS)
WALKER(up_to_16, STAYS)
WALKER(up_to_20, STAYS)
WALKER(quads, STAYS)

static walker *loose_walker(uint32_t bytes) {
  if (bytes <= 3) return walk_up_to_3;
  if (bytes <= 8) return walk_up_to_8;
  if (bytes <= 12) return walk_up_to_12;
  if (bytes <= 16) return walk_up_to_16;
  if (bytes <= 20) return walk_up_to_20;
  return walk_quads;
}

#else

HK_INLINE void bytewise(cursor *at, uint32_t bytes) {
  do {
    bytes--;
    at->to[bytes] = at->from[bytes];
  } while (bytes != 0);
}

WALKER(bytewise, STAYS)

static walker *loose_walker(uint32_t bytes) {
  (void)bytes;
  return walk_bytewise;
}

#endif

static walker *aligned_walker(uint32_t bytes) {
  if (bytes == 4) return walk_one_word;
  if (bytes == 16) return walk_four_words;
  if (bytes == 32) return walk_eight_words;
  if (bytes == 64) return walk_sixteen_words;
  /* For a few words, the tests in any_words() cost more than its bursts save. */
  if (HK_UNALIGNED && bytes <= 20) return loose_walker(bytes);
  return walk_any_words;
}

void hk_copy_runs(const hk_runs *runs, const void *from_base, void *to_base) {
  const uint32_t bytes = runs->bytes;
  if (bytes == 0 || runs->rows == 0) return;
  const uint8_t *from = (const uint8_t *)from_base + runs->from_start;
  uint8_t *to = (uint8_t *)to_base + runs->to_start;
  const uintptr_t places = (uintptr_t)from | runs->from_row | runs->from_plane | (uintptr_t)to |
                           runs->to_row | runs->to_plane;
  if ((places | bytes) % 4 == 0) {
    aligned_walker(bytes)(runs, from, to);
  } else if (places % 4 == 0 && bytes > 64) {
    /* Only the length is odd, as with a whole int8 tensor: words first, and then the rest. */
    hk_runs part = *runs;
    part.bytes = bytes & ~3u;
    walk_any_words(&part, from, to);
    for (uint32_t i = part.bytes; i < bytes; i++) walk_one_byte(runs, from + i, to + i);
  } else if (bytes == 1) {
    walk_one_byte(runs, from, to);
  } else {
    loose_walker(bytes)(runs, from, to);
  }
}

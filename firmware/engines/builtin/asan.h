/* To AddressSanitizer the arena is one block. While an operator runs, these let it see the edges
 * of that operator's tensors. In any other build they are nothing. */
#ifndef BUILTIN_ASAN_H
#define BUILTIN_ASAN_H

#include "operators.h"

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define BUILTIN_ASAN
#endif
#endif

#if defined(BUILTIN_ASAN) || defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>

static inline void unpoison_tensor(const tensor *t) {
  if (t->view.constant == NULL) __asan_unpoison_memory_region(t->data, t->bytes);
}

/* The tensors' part of the arena, and a little of what is spare after it. */
static inline uint32_t poisoned_bytes(const graph *g) {
  const uint32_t spare = g->arena_bytes - g->needed;
  return g->needed - g->tensors_start + (spare < 256 ? spare : 256);
}

static inline void poison_around(const graph *g, const node *n) {
  if (n->tensors == NULL) return; /* the empty layer, which needs no model */
  __asan_poison_memory_region(g->arena + g->tensors_start, poisoned_bytes(g));
  for (uint32_t i = 0; i < n->input_count; i++) {
    if (has_input(n, i)) unpoison_tensor(input(n, i));
  }
  for (uint32_t i = 0; i < n->output_count; i++) unpoison_tensor(output(n, i));
}

static inline void unpoison_arena(const graph *g, const node *n) {
  if (n->tensors == NULL) return;
  __asan_unpoison_memory_region(g->arena + g->tensors_start, poisoned_bytes(g));
}

#else

static inline void poison_around(const graph *g, const node *n) { (void)g, (void)n; }
static inline void unpoison_arena(const graph *g, const node *n) { (void)g, (void)n; }

#endif

#endif

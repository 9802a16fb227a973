/* What the core offers, as its compiler flags say. */
#ifndef HK_CPU_H
#define HK_CPU_H

#include <stdint.h>

#if defined(__ARM_FEATURE_MVE)
#define HK_HELIUM 1
#define HK_HELIUM_FLOAT (__ARM_FEATURE_MVE & 2)
#include <arm_mve.h>
#else
#define HK_HELIUM 0
#define HK_HELIUM_FLOAT 0
#endif

#if defined(__ARM_FEATURE_SIMD32) && defined(__thumb2__)
#define HK_DSP 1
#else
#define HK_DSP 0
#endif

/* Cortex-M0 faults on a word or halfword that is not aligned. */
#if defined(__ARM_FEATURE_UNALIGNED) || !defined(__arm__)
#define HK_UNALIGNED 1
#else
#define HK_UNALIGNED 0
#endif

#define HK_INLINE static inline __attribute__((always_inline))

/* Views of memory of any type. The loose ones may lie at any address. */
typedef struct __attribute__((may_alias)) {
  uint32_t bits;
} hk_word;

typedef struct __attribute__((may_alias, packed)) {
  uint32_t bits;
} hk_loose_word;

typedef struct __attribute__((may_alias, packed)) {
  uint16_t bits;
} hk_loose_half;

#endif

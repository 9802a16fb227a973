#include "fixed.h"

#include <string.h>

#include "../hk_rules.h"

/* The fields of an IEEE double spare us frexp() and round(), and so the maths library. */
hk_verdict hk_make_factor(hk_factor *factor, double real) {
  HK_SUPPORT(real >= 0 && real < 0x1p30, "the scales are too far apart for the kernel");
  uint64_t bits;
  memcpy(&bits, &real, sizeof bits);
  const uint64_t leading_one = UINT64_C(1) << 52;
  const uint64_t significand = leading_one | (bits & (leading_one - 1));
  uint32_t multiplier = (uint32_t)((significand + (1u << 21)) >> 22);
  int32_t shift = (int32_t)(bits >> 52 & 0x7FF) - 1022;
  if (multiplier > INT32_MAX) {
    multiplier /= 2;
    shift++;
  }
  *factor = shift < -31 ? (hk_factor){0, 0} : (hk_factor){(int32_t)multiplier, shift};
  return HK_ACCEPT;
}

static int32_t shift_up_saturating(int32_t value, int32_t bits) {
  if (value > INT32_MAX >> bits) return INT32_MAX;
  if (value < INT32_MIN >> bits) return INT32_MIN;
  return value * (1 << bits);
}

/* A Taylor series of degree 4 about -1/8, for -1/4 <= x < 0, with 31 fraction bits. */
static int32_t exp_near_zero(int32_t x) {
  enum { EXP_OF_MINUS_EIGHTH = 1895147668, THIRD = 715827883, EIGHTH = 1 << 28 };
  const int32_t d = x + EIGHTH;
  const int32_t square = hk_multiply(d, d);
  const int32_t high = hk_shift_down(hk_multiply(square, square), 2) + hk_multiply(square, d);
  const int32_t series = d + hk_shift_down(hk_multiply(high, THIRD) + square, 1);
  return EXP_OF_MINUS_EIGHTH + hk_multiply(EXP_OF_MINUS_EIGHTH, series);
}

/* x is a rest in [-1/4, 0) less a whole number of quarters, each bit of which is one factor. */
int32_t hk_exp(int32_t x, int32_t fraction_bits) {
  /* exp(-1/4), exp(-1/2), exp(-1) and so on to exp(-16). */
  static const int32_t factors[] = {1672461947, 1302514674, 790015084, 290630308,
                                    39332535,   720401,     242};
  const int32_t quarter_bits = fraction_bits - 2, quarter = 1 << quarter_bits;
  if (x == 0) return INT32_MAX;
  int32_t result = exp_near_zero(((x & (quarter - 1)) - quarter) * (1 << (31 - fraction_bits)));
  const int32_t *factor = factors;
  for (uint32_t quarters = ~(uint32_t)x >> quarter_bits; quarters != 0; quarters >>= 1, factor++) {
    if (quarters & 1) result = hk_multiply(result, *factor);
  }
  return result;
}

/* Three Newton steps towards 2 / (1 + x), with 29 fraction bits, from the best straight line. */
int32_t hk_reciprocal_of_one_plus(int32_t x) {
  enum { ONE = 1 << 29, INTERCEPT = 1515870810, SLOPE = -1010580540 }; /* 48/17 and -32/17 */
  const int32_t half_sum = (1 << 30) + (x >> 1);
  int32_t guess = INTERCEPT + hk_multiply(half_sum, SLOPE);
  for (int step = 0; step < 3; step++) {
    const int32_t error = ONE - hk_multiply(half_sum, guess);
    guess += shift_up_saturating(hk_multiply(guess, error), 2);
  }
  return shift_up_saturating(guess, 1);
}

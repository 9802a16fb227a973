/* Blending int8 and int16 pixels.
 *
 * The four weights have 20 fraction bits and add up to one, so an int8 sum is exact in 32 bits
 * and no result needs clamping. */
#include "cpu.h"
#include "resize.h"

enum { SUM_BITS = 2 * HK_FRACTION_BITS, HALF = 1 << (SUM_BITS - 1) };

/* The pixels round one output pixel, and their weights. */
typedef struct {
  const int8_t *top_left, *top_right, *bottom_left, *bottom_right;
} corners;

typedef struct {
  int32_t top_left, top_right, bottom_left, bottom_right;
} weights;

HK_INLINE corners corners_of(const hk_strip *strip, const hk_tap *column) {
  const int8_t *top = (const int8_t *)strip->image + strip->row.lower;
  const int8_t *bottom = (const int8_t *)strip->image + strip->row.upper;
  return (corners){top + column->lower, top + column->upper, bottom + column->lower,
                   bottom + column->upper};
}

HK_INLINE weights weights_of(int32_t down, int32_t right) {
  const int32_t up = HK_ONE - down, left = HK_ONE - right;
  return (weights){up * left, up * right, down * left, down * right};
}

/* Taking one off a negative sum sends its ties away from zero. */
HK_INLINE int8_t round_int8(int32_t sum, bool ties_up) {
  if (!ties_up) sum += sum >> 31;
  return (int8_t)((sum + HALF) >> SUM_BITS);
}

HK_INLINE int8_t blend_one(corners at, weights by, uint32_t channel, bool ties_up) {
  return round_int8(at.top_left[channel] * by.top_left + at.top_right[channel] * by.top_right +
                        at.bottom_left[channel] * by.bottom_left +
                        at.bottom_right[channel] * by.bottom_right,
                    ties_up);
}

/* Grey and colour images: with the channel count known, no loop is left within a pixel. */
HK_INLINE void blend_narrow(const hk_strip *shared, int8_t *out, uint32_t channels, bool ties_up) {
  const hk_strip strip = *shared; /* a byte store might change the original, for all C knows */
  for (const hk_tap *column = strip.columns; column != strip.columns_end; column++) {
    const corners at = corners_of(&strip, column);
    const weights by = weights_of(strip.row.share.fixed, column->share.fixed);
    *out++ = blend_one(at, by, 0, ties_up);
    if (channels > 1) *out++ = blend_one(at, by, 1, ties_up);
    if (channels > 2) *out++ = blend_one(at, by, 2, ties_up);
  }
}

#if HK_HELIUM

HK_INLINE void blend_pixel(corners at, int32_t down, int32_t right, int8_t *out, uint32_t channels,
                           bool ties_up) {
  const weights by = weights_of(down, right);
  /* The last vector ends with the pixel, and so may overlap the one before it. */
  const uint32_t last = channels - 4;
  for (uint32_t i = 0;; i += 4) {
    if (i > last) i = last;
    int32x4_t sum = vmulq_n_s32(vldrbq_s32(at.top_left + i), by.top_left);
    sum = vmlaq_n_s32(sum, vldrbq_s32(at.top_right + i), by.top_right);
    sum = vmlaq_n_s32(sum, vldrbq_s32(at.bottom_left + i), by.bottom_left);
    sum = vmlaq_n_s32(sum, vldrbq_s32(at.bottom_right + i), by.bottom_right);
    if (!ties_up) sum = vaddq_s32(sum, vshrq_n_s32(sum, 31));
    vstrbq_s32(out + i, vrshrq_n_s32(sum, SUM_BITS));
    if (i == last) break;
  }
}

#elif HK_DSP && HK_UNALIGNED

/* GCC 12 has no intrinsic for PKHBT, PKHTB or a rotating SXTB16. */
#define DSP(code, a, b)                             \
  __extension__({                                   \
    int32_t result_;                                \
    __asm__(code : "=r"(result_) : "r"(a), "r"(b)); \
    result_;                                        \
  })

HK_INLINE int32_t word_at(const int8_t *bytes) {
  return (int32_t)((const hk_loose_word *)bytes)->bits;
}

HK_INLINE int32_t even_bytes_dot(int32_t bytes, int32_t halves) {
  return DSP("smuad %0, %1, %2", DSP("sxtb16 %0, %1", bytes, bytes), halves);
}

HK_INLINE int32_t odd_bytes_dot(int32_t bytes, int32_t halves) {
  return DSP("smuad %0, %1, %2", DSP("sxtb16 %0, %1, ror #8", bytes, bytes), halves);
}

/* `left` and `right` each hold two channels of the top pixel, and then those of the bottom one. */
HK_INLINE void blend_two(int32_t left, int32_t right, int32_t vertical, int32_t left_share,
                         int32_t right_share, int8_t *out, bool ties_up) {
  out[0] = round_int8(
      even_bytes_dot(left, vertical) * left_share + even_bytes_dot(right, vertical) * right_share,
      ties_up);
  out[1] = round_int8(
      odd_bytes_dot(left, vertical) * left_share + odd_bytes_dot(right, vertical) * right_share,
      ties_up);
}

/* Four channels come with each load, and one SMUAD blends top and bottom. */
HK_INLINE void blend_pixel(corners at, int32_t down, int32_t right, int8_t *out, uint32_t channels,
                           bool ties_up) {
  const int32_t vertical = down << 16 | (HK_ONE - down);
  const int32_t left = HK_ONE - right;
  const intptr_t across = at.top_right - at.top_left;
  const int8_t *top = at.top_left, *bottom = at.bottom_left;
  const int8_t *const end = out + (channels & ~3u);
  do {
    const int32_t top_left = word_at(top), bottom_left = word_at(bottom);
    const int32_t top_right = word_at(top + across), bottom_right = word_at(bottom + across);
    blend_two(DSP("pkhbt %0, %1, %2, lsl #16", top_left, bottom_left),
              DSP("pkhbt %0, %1, %2, lsl #16", top_right, bottom_right), vertical, left, right, out,
              ties_up);
    blend_two(DSP("pkhtb %0, %2, %1, asr #16", top_left, bottom_left),
              DSP("pkhtb %0, %2, %1, asr #16", top_right, bottom_right), vertical, left, right,
              out + 2, ties_up);
    top += 4;
    bottom += 4;
    out += 4;
  } while (out != end);
  const corners tail = {top, top + across, bottom, bottom + across};
  for (uint32_t i = 0; i < channels % 4; i++) {
    out[i] = blend_one(tail, weights_of(down, right), i, ties_up);
  }
}

#else

HK_INLINE void blend_pixel(corners at, int32_t down, int32_t right, int8_t *out, uint32_t channels,
                           bool ties_up) {
  const weights by = weights_of(down, right);
  for (uint32_t i = 0; i < channels; i++) out[i] = blend_one(at, by, i, ties_up);
}

#endif

/* Four channels or more. */
HK_INLINE void blend_wide(const hk_strip *strip, int8_t *out, uint32_t channels, bool ties_up) {
  for (const hk_tap *column = strip->columns; column != strip->columns_end; column++) {
    blend_pixel(corners_of(strip, column), strip->row.share.fixed, column->share.fixed, out,
                channels, ties_up);
    out += channels;
  }
}

/* A blend of two int16 values fits 32 bits. Only the second blend needs 64. */
HK_INLINE void blend_int16(const hk_strip *strip, int16_t *out, uint32_t channels, bool ties_up) {
  const int32_t down = strip->row.share.fixed, up = HK_ONE - down;
  for (const hk_tap *column = strip->columns; column != strip->columns_end; column++) {
    const corners at = corners_of(strip, column);
    const int32_t right = column->share.fixed, left = HK_ONE - right;
    for (uint32_t i = 0; i < channels; i++) {
      const int32_t top =
          ((const int16_t *)at.top_left)[i] * left + ((const int16_t *)at.top_right)[i] * right;
      const int32_t bottom = ((const int16_t *)at.bottom_left)[i] * left +
                             ((const int16_t *)at.bottom_right)[i] * right;
      int64_t sum = (int64_t)top * up + (int64_t)bottom * down;
      if (!ties_up) sum += sum >> 63;
      *out++ = (int16_t)((sum + HALF) >> SUM_BITS);
    }
  }
}

/* A pair of blenders, one for each rounding mode. */
#define BLENDERS(name, blend, channels)                               \
  static void name##_ties_away(const hk_strip *strip, void *output) { \
    blend(strip, output, channels, false);                            \
  }                                                                   \
  static void name##_ties_up(const hk_strip *strip, void *output) {   \
    blend(strip, output, channels, true);                             \
  }

BLENDERS(one, blend_narrow, 1)
BLENDERS(two, blend_narrow, 2)
BLENDERS(three, blend_narrow, 3)
BLENDERS(wide, blend_wide, strip->channels)
BLENDERS(int16, blend_int16, strip->channels)

hk_blender *hk_int8_blender(uint32_t channels, bool single_rounding) {
  if (channels == 1) return single_rounding ? one_ties_up : one_ties_away;
  if (channels == 2) return single_rounding ? two_ties_up : two_ties_away;
  if (channels == 3) return single_rounding ? three_ties_up : three_ties_away;
  return single_rounding ? wide_ties_up : wide_ties_away;
}

hk_blender *hk_int16_blender(bool single_rounding) {
  return single_rounding ? int16_ties_up : int16_ties_away;
}

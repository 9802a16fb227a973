/* Blending float32 pixels.
 *
 * All four corners count even where a weight is zero, so NaN and infinity spread as in TFLM. */
#include "cpu.h"
#include "resize.h"

HK_INLINE float multiply_add(float a, float b, float sum) {
#if defined(__ARM_FEATURE_FMA)
  return __builtin_fmaf(a, b, sum);
#else
  return a * b + sum;
#endif
}

void hk_blend_float32(const hk_strip *strip, void *output) {
  const uint8_t *const top = strip->image + strip->row.lower;
  const uint8_t *const bottom = strip->image + strip->row.upper;
  const float down = strip->row.share.real, up = 1.0f - down;
  const uint32_t channels = strip->channels;
  float *out = (float *)output;

  for (const hk_tap *column = strip->columns; column != strip->columns_end; column++) {
    const float *top_left = (const float *)(top + column->lower);
    const float *top_right = (const float *)(top + column->upper);
    const float *bottom_left = (const float *)(bottom + column->lower);
    const float *bottom_right = (const float *)(bottom + column->upper);
    const float right = column->share.real, left = 1.0f - right;
    const float up_left = up * left, up_right = up * right;
    const float down_left = down * left, down_right = down * right;
    const float *const end = out + channels;

#if HK_HELIUM_FLOAT
    for (uint32_t vectors = channels / 4; vectors != 0; vectors--) {
      float32x4_t sum = vmulq_n_f32(vldrwq_f32(top_left), up_left);
      sum = vfmaq_n_f32(sum, vldrwq_f32(bottom_left), down_left);
      sum = vfmaq_n_f32(sum, vldrwq_f32(top_right), up_right);
      sum = vfmaq_n_f32(sum, vldrwq_f32(bottom_right), down_right);
      vstrwq_f32(out, sum);
      top_left += 4, top_right += 4, bottom_left += 4, bottom_right += 4, out += 4;
    }
#endif
    while (out != end) {
      float sum = *top_left++ * up_left;
      sum = multiply_add(*bottom_left++, down_left, sum);
      sum = multiply_add(*top_right++, up_right, sum);
      *out++ = multiply_add(*bottom_right++, down_right, sum);
    }
  }
}

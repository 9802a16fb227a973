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

/* Four channels at a time. Each step moves its pointer past them. */
#if HK_HELIUM_FLOAT

#define HK_QUADS 1
typedef float32x4_t quad;

HK_INLINE quad load(const float **from) {
  const quad values = vldrwq_f32(*from);
  *from += 4;
  return values;
}

HK_INLINE quad scale(quad values, float weight) { return vmulq_n_f32(values, weight); }

HK_INLINE quad scale_add(quad values, float weight, quad sum) {
  return vfmaq_n_f32(sum, values, weight);
}

HK_INLINE void store(float **to, quad values) {
  vstrwq_f32(*to, values);
  *to += 4;
}

#elif defined(__arm__) && defined(__ARM_FP)

#define HK_QUADS 1
typedef struct {
  float a, b, c, d;
} quad;

/* VLDM and VSTM take neighbouring registers, which the compiler does not arrange by itself.
 * On Cortex-M4 they move four values in five cycles, and single loads take up to eight. */
HK_INLINE quad load(const float **from) {
  register float a __asm__("s12"), b __asm__("s13"), c __asm__("s14"), d __asm__("s15");
  __asm__ volatile("vldmia %4!, {s12-s15}"
                   : "=t"(a), "=t"(b), "=t"(c), "=t"(d), "+r"(*from)::"memory");
  return (quad){a, b, c, d};
}

HK_INLINE quad scale(quad v, float weight) {
  return (quad){v.a * weight, v.b * weight, v.c * weight, v.d * weight};
}

HK_INLINE quad scale_add(quad v, float weight, quad sum) {
  return (quad){multiply_add(v.a, weight, sum.a), multiply_add(v.b, weight, sum.b),
                multiply_add(v.c, weight, sum.c), multiply_add(v.d, weight, sum.d)};
}

HK_INLINE void store(float **to, quad v) {
  register float a __asm__("s8") = v.a, b __asm__("s9") = v.b, c __asm__("s10") = v.c,
                   d __asm__("s11") = v.d;
  __asm__ volatile("vstmia %0!, {s8-s11}" : "+r"(*to) : "t"(a), "t"(b), "t"(c), "t"(d) : "memory");
}

#else
#define HK_QUADS 0
#endif

void hk_blend_float32(const hk_strip *shared, void *output) {
  const hk_strip strip = *shared;
  const uint8_t *const top = strip.image + strip.row.lower;
  const uint8_t *const bottom = strip.image + strip.row.upper;
  const float down = strip.row.share.real, up = 1.0f - down;
  const uint32_t channels = strip.channels;
  float *out = (float *)output;

  for (const hk_tap *column = strip.columns; column != strip.columns_end; column++) {
    const float *top_left = (const float *)(top + column->lower);
    const float *top_right = (const float *)(top + column->upper);
    const float *bottom_left = (const float *)(bottom + column->lower);
    const float *bottom_right = (const float *)(bottom + column->upper);
    const float right = column->share.real, left = 1.0f - right;
    const float up_left = up * left, up_right = up * right;
    const float down_left = down * left, down_right = down * right;
    const float *const end = out + channels;

#if HK_QUADS
    for (uint32_t quads = channels / 4; quads != 0; quads--) {
      quad sum = scale(load(&top_left), up_left);
      sum = scale_add(load(&bottom_left), down_left, sum);
      sum = scale_add(load(&top_right), up_right, sum);
      store(&out, scale_add(load(&bottom_right), down_right, sum));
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

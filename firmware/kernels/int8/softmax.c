/* SOFTMAX along the last axis. */
#include "planning.h"

/* Fraction bits of the exponent, and of a row's sum. */
enum { EXPONENT_BITS = 26, SUM_BITS = 19 };
/* From here on, even the largest value's share rounds to nothing. */
enum { FLAT_SUM = 512 << SUM_BITS };

hk_verdict hk_plan_softmax(hk_softmax *plan, const hk_quantized *input, const hk_quantized *output,
                           float beta) {
  const hk_tensor *shape = &input->tensor;
  HK_REQUIRE(shape->rank >= 1, "the input must have an axis");
  HK_TRY(hk_check_same_shape(shape, &output->tensor));
  HK_SUPPORT(shape->type != HK_INT8 || output->tensor.type != HK_INT16,
             "the kernel has only int8 outputs");
  HK_TRY(hk_check_int8(input, output));
  HK_REQUIRE(output->zero_point == INT8_MIN && output->scales[0] == 1.0f / 256,
             "the output must have a scale of 1/256 and a zero point of -128");
  const double factor = (double)beta * (double)input->scales[0] * (1 << EXPONENT_BITS);
  HK_SUPPORT(factor > 1, "beta times the input's scale is too small for the kernel");
  /* From 2^30 on the reach is 0, and the factor is only ever applied to 0. */
  plan->factor = (hk_factor){0, 31};
  if (factor < 0x1p30) HK_TRY(hk_make_factor(&plan->factor, factor));
  plan->reach = (31 << EXPONENT_BITS) >> plan->factor.shift;
  plan->depth = (uint32_t)shape->dims[shape->rank - 1];
  plan->rows = plan->depth != 0 ? hk_elements(shape) / plan->depth : 0;
  return HK_ACCEPT;
}

static inline int32_t weight(const hk_softmax *plan, int32_t below) {
  return below > plan->reach ? 0 : hk_exp(hk_rescale(-below, plan->factor), EXPONENT_BITS);
}

static void softmax_row(const hk_softmax *plan, const int8_t *input, int8_t *output) {
  const uint32_t depth = plan->depth;
  int32_t top = INT8_MIN;
  for (uint32_t i = 0; i < depth; i++) {
    if (input[i] > top) top = input[i];
  }
  uint32_t sum = 0;
  for (uint32_t i = 0; i < depth && sum < FLAT_SUM; i++) {
    sum += (uint32_t)hk_shift_down(weight(plan, top - input[i]), 31 - SUM_BITS);
  }
  if (sum >= FLAT_SUM) {
    for (uint32_t i = 0; i < depth; i++) output[i] = INT8_MIN;
    return;
  }
  /* The sum is (1 + fraction) * 2^magnitude, and the output counts in 256ths. */
  const int32_t zeros = __builtin_clz(sum);
  const int32_t magnitude = 31 - zeros - SUM_BITS;
  const int32_t reciprocal = hk_reciprocal_of_one_plus((int32_t)(sum << zeros & INT32_MAX));
  for (uint32_t i = 0; i < depth; i++) {
    const int32_t share = hk_multiply(reciprocal, weight(plan, top - input[i]));
    const int32_t level = hk_shift_down(share, 31 - 8 + magnitude) + INT8_MIN;
    output[i] = (int8_t)(level > INT8_MAX ? INT8_MAX : level);
  }
}

void hk_run_softmax(const hk_softmax *plan, const int8_t *input, int8_t *output) {
  for (uint32_t row = 0; row < plan->rows; row++) {
    softmax_row(plan, input + row * plan->depth, output + row * plan->depth);
  }
}

/* LOGISTIC, and QUANTIZE between 8-bit types. Each has only 256 answers, worked out once. */
#include "planning.h"

/* Fraction bits of the logistic's argument. */
enum { ARGUMENT_BITS = 27 };

/* The result has 31 fraction bits. */
static int32_t logistic(int32_t x) {
  if (x == 0) return 1 << 30;
  const int32_t upper = hk_reciprocal_of_one_plus(hk_exp(x < 0 ? x : -x, ARGUMENT_BITS));
  return x > 0 ? upper : INT32_MAX - upper;
}

hk_verdict hk_plan_logistic(hk_lookup *plan, const hk_quantized *input,
                            const hk_quantized *output) {
  HK_TRY(hk_check_same_shape(&input->tensor, &output->tensor));
  HK_TRY(hk_check_int8(input, output));
  HK_REQUIRE(output->zero_point == INT8_MIN, "the output must have a zero point of -128");
  const double real = (double)input->scales[0] * (1 << ARGUMENT_BITS);
  HK_SUPPORT(real >= 0.5, "the input's scale is too small for the kernel");
  /* From 2^30 on the reach is 0, and the factor is never applied. */
  hk_factor factor = {0, 31};
  if (real < 0x1p30) HK_TRY(hk_make_factor(&factor, real));
  const int32_t reach = (15 << ARGUMENT_BITS) >> factor.shift;

  for (int32_t stored = INT8_MIN; stored <= INT8_MAX; stored++) {
    const int32_t x = stored - input->zero_point;
    int32_t level = x <= -reach ? 0 : UINT8_MAX;
    if (x > -reach && x < reach) level = hk_shift_down(logistic(hk_rescale(x, factor)), 31 - 8);
    plan->table[(uint8_t)stored] = (uint8_t)(hk_clamp(level, 0, UINT8_MAX) + INT8_MIN);
  }
  plan->count = hk_elements(&input->tensor);
  return HK_ACCEPT;
}

static int32_t lowest(const hk_quantized *tensor) {
  return tensor->tensor.type == HK_UINT8 ? 0 : INT8_MIN;
}

hk_verdict hk_plan_requantize(hk_lookup *plan, const hk_quantized *input,
                              const hk_quantized *output) {
  const uint8_t from = input->tensor.type, to = output->tensor.type;
  HK_TRY(hk_check_same_shape(&input->tensor, &output->tensor));
  HK_SUPPORT(
      (from == HK_INT8 && (to == HK_INT8 || to == HK_UINT8)) || (from == HK_UINT8 && to == HK_INT8),
      "the kernel has only float32, int8 or uint8 to int8, and int8 to uint8");
  HK_TRY(hk_check_quantized(input));
  HK_TRY(hk_check_quantized(output));
  hk_factor factor;
  HK_TRY(hk_make_factor(&factor, (double)input->scales[0] / (double)output->scales[0]));
  const hk_range range = {output->zero_point, lowest(output), lowest(output) + UINT8_MAX};
  for (int32_t stored = lowest(input); stored <= lowest(input) + UINT8_MAX; stored++) {
    plan->table[(uint8_t)stored] =
        (uint8_t)hk_place(hk_rescale(stored - input->zero_point, factor), range);
  }
  plan->count = hk_elements(&input->tensor);
  return HK_ACCEPT;
}

void hk_run_lookup(const hk_lookup *plan, const uint8_t *input, uint8_t *output) {
  const uint8_t *const end = input + plan->count;
  while (input != end) *output++ = plan->table[*input++];
}

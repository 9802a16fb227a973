/* QUANTIZE from float32, and DEQUANTIZE. */
#include "planning.h"

static hk_verdict plan_affine(hk_affine *plan, const hk_quantized *stored) {
  HK_TRY(hk_check_quantized(stored));
  *plan = (hk_affine){hk_elements(&stored->tensor), stored->scales[0], stored->zero_point,
                      stored->tensor.type == HK_UINT8};
  return HK_ACCEPT;
}

hk_verdict hk_plan_quantize(hk_affine *plan, const hk_tensor *input, const hk_quantized *output) {
  HK_TRY(hk_check_same_shape(input, &output->tensor));
  HK_SUPPORT(input->type == HK_FLOAT32 && output->tensor.type == HK_INT8,
             "from float32, the kernel has only int8");
  return plan_affine(plan, output);
}

void hk_run_quantize(const hk_affine *plan, const float *input, int8_t *output) {
  const hk_affine affine = *plan;
  for (uint32_t i = 0; i < affine.count; i++) {
    const int32_t level = hk_round(input[i] / affine.scale) + affine.zero_point;
    output[i] = (int8_t)hk_clamp(level, INT8_MIN, INT8_MAX);
  }
}

hk_verdict hk_plan_dequantize(hk_affine *plan, const hk_quantized *input, const hk_tensor *output) {
  HK_TRY(hk_check_same_shape(&input->tensor, output));
  HK_REQUIRE(output->type == HK_FLOAT32, "the output must be float32");
  HK_SUPPORT(input->tensor.type == HK_INT8 || input->tensor.type == HK_UINT8,
             "the kernel has only int8 and uint8");
  return plan_affine(plan, input);
}

/* TFLM multiplies in double. That product is exact, so rounding it gives the float32 product. */
void hk_run_dequantize(const hk_affine *plan, const void *input, float *output) {
  const hk_affine affine = *plan;
  for (uint32_t i = 0; i < affine.count; i++) {
    const int32_t level =
        affine.is_unsigned ? ((const uint8_t *)input)[i] : ((const int8_t *)input)[i];
    output[i] = affine.scale * (float)(level - affine.zero_point);
  }
}

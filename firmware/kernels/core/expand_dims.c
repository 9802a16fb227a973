/* EXPAND_DIMS: a copy under a shape with one more dimension. */
#include "../hk_rules.h"

static bool is_expanded(const hk_tensor *output, const hk_tensor *input, int32_t axis) {
  if (output->rank != input->rank + 1 || output->dims[axis] != 1) return false;
  for (int32_t i = 0; i < input->rank; i++) {
    if (output->dims[i < axis ? i : i + 1] != input->dims[i]) return false;
  }
  return true;
}

hk_verdict hk_plan_expand_dims(hk_runs *plan, const hk_tensor *input, const hk_tensor *axis,
                               const hk_tensor *output) {
  HK_REQUIRE(axis->type == HK_INT32, "the axis must be int32");
  HK_REQUIRE(axis->constant != NULL, "the axis must be constant");
  HK_REQUIRE(axis->rank <= 1, "the axis must have rank 0 or 1");
  HK_REQUIRE(hk_elements(axis) == 1, "the axis must be one value");
  int32_t place = *(const int32_t *)axis->constant;
  if (place < 0) place += input->rank + 1;
  HK_REQUIRE(place >= 0 && place <= input->rank, "the axis is out of range");
  HK_REQUIRE(is_expanded(output, input, place), "the stored output shape disagrees with the axis");
  HK_REQUIRE(input->type == output->type, "input and output types differ");
  HK_SUPPORT(input->type == HK_FLOAT32 || input->type == HK_INT8 || input->type == HK_INT16,
             "the kernel has only float32, int8 and int16");
  *plan = hk_one_run(input);
  return HK_ACCEPT;
}

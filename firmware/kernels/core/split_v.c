/* SPLIT_V: each part takes one run from every slice above the axis. */
#include "../hk_rules.h"

/* An int64 constant is only aligned to 4 bytes, so it is read in halves. */
static int64_t size_at(const hk_tensor *sizes, uint32_t index) {
  const int32_t *words = (const int32_t *)sizes->constant;
  if (sizes->type == HK_INT32) return words[index];
  return (int64_t)words[2 * index + 1] * (INT64_C(1) << 32) + (uint32_t)words[2 * index];
}

/* The outputs are known to add up, so a size of -1 agrees if all the others do. */
static hk_verdict check_sizes(const hk_tensor *sizes, const hk_tensor *outputs, uint32_t count,
                              int32_t axis) {
  HK_REQUIRE(sizes->type == HK_INT32 || sizes->type == HK_INT64, "the sizes must be integers");
  HK_REQUIRE(hk_elements(sizes) == count, "there must be one size for each output");
  HK_SUPPORT(sizes->constant != NULL, "the kernel needs constant sizes");
  uint32_t open = 0;
  for (uint32_t i = 0; i < count; i++) {
    const int64_t size = size_at(sizes, i);
    if (size == -1) {
      open++;
    } else {
      HK_REQUIRE(size == outputs[i].dims[axis], "a stored output shape disagrees with its size");
    }
  }
  HK_REQUIRE(open <= 1, "only one size may be -1");
  return HK_ACCEPT;
}

hk_verdict hk_plan_split_v(hk_runs *parts, const hk_tensor *input, const hk_tensor *sizes,
                           const hk_tensor *axis, const hk_tensor *outputs, uint32_t count) {
  HK_REQUIRE(axis->constant != NULL, "the axis must be constant");
  HK_REQUIRE(axis->type == HK_INT32 && hk_elements(axis) == 1, "the axis must be one int32");
  int32_t along = *(const int32_t *)axis->constant;
  if (along < 0) along += input->rank;
  HK_REQUIRE(along >= 0 && along < input->rank, "the axis is out of range");

  int64_t total = 0;
  for (uint32_t i = 0; i < count; i++) {
    HK_REQUIRE(outputs[i].type == input->type, "input and output types differ");
    HK_REQUIRE(hk_same_but_for_axis(&outputs[i], input, along),
               "an output differs from the input off the axis");
    total += outputs[i].dims[along];
  }
  HK_REQUIRE(total == input->dims[along], "the parts do not add up to the axis");
  HK_TRY(check_sizes(sizes, outputs, count, along));
  HK_SUPPORT(input->type == HK_FLOAT32 || input->type == HK_INT8 || input->type == HK_INT16 ||
                 input->type == HK_INT32,
             "the kernel has only float32, int8, int16 and int32");

  const uint32_t slices = hk_span(input, 0, along);
  const uint32_t pitch = hk_pitch(input, along);
  uint32_t start = 0;
  for (uint32_t i = 0; i < count; i++) {
    const uint32_t bytes = (uint32_t)outputs[i].dims[along] * pitch;
    parts[i] = (hk_runs){.bytes = bytes, .rows = slices, .planes = 1, .from_start = start};
    if (slices > 1) {
      parts[i].from_row = (uint32_t)total * pitch;
      parts[i].to_row = bytes;
    }
    start += bytes;
  }
  return HK_ACCEPT;
}

/* RESHAPE, CONCATENATION and PAD: plans for hk_copy_runs(). */
#include <string.h>

#include "planning.h"

enum { PAD_RANK = 5 };

static hk_verdict check_movable(const hk_tensor *input, const hk_tensor *output) {
  HK_REQUIRE(input->type == output->type, "input and output types differ");
  HK_SUPPORT(hk_element_bytes(input->type) != 0, "the kernel lacks this type");
  return HK_ACCEPT;
}

/* As in TFLM, the output's stored shape is the new shape. */
hk_verdict hk_plan_reshape(hk_runs *plan, const hk_tensor *input, const hk_tensor *output) {
  HK_REQUIRE(hk_elements(input) == hk_elements(output), "input and output sizes differ");
  HK_TRY(check_movable(input, output));
  *plan = hk_one_run(input);
  return HK_ACCEPT;
}

static bool quantized_alike(const hk_quantized *a, const hk_quantized *b) {
  if (a->scale_count == 0 || b->scale_count == 0) return a->scale_count == b->scale_count;
  return a->scales[0] == b->scales[0] && a->zero_point == b->zero_point;
}

hk_verdict hk_plan_concatenation(hk_runs *part, const hk_quantized *input,
                                 const hk_quantized *output, int32_t axis, bool is_last,
                                 int32_t *filled) {
  const hk_tensor *whole = &output->tensor;
  if (axis < 0) axis += whole->rank;
  HK_REQUIRE(axis >= 0 && axis < whole->rank, "the axis is out of range");
  HK_REQUIRE(hk_same_but_for_axis(&input->tensor, whole, axis),
             "an input differs from the output off the axis");
  const int32_t size = input->tensor.dims[axis], room = whole->dims[axis] - *filled;
  HK_REQUIRE(is_last ? size == room : size <= room, "the inputs do not add up to the axis");
  HK_TRY(check_movable(&input->tensor, whole));
  HK_REQUIRE(whole->type != HK_INT8 || quantized_alike(input, output),
             "inputs and output must be quantized alike");
  HK_REQUIRE(whole->type != HK_INT16 || (input->symmetric && output->symmetric),
             "an int16 tensor must have a zero point of 0");

  const uint32_t pitch = hk_pitch(whole, axis);
  *part = (hk_runs){
      .bytes = (uint32_t)size * pitch,
      .rows = hk_span(whole, 0, axis),
      .planes = 1,
      .from_row = (uint32_t)size * pitch,
      .to_start = (uint32_t)*filled * pitch,
      .to_row = (uint32_t)whole->dims[axis] * pitch,
  };
  *filled += size;
  return HK_ACCEPT;
}

hk_verdict hk_plan_pad(hk_pad *plan, const hk_quantized *input, const hk_tensor *paddings,
                       const hk_quantized *output) {
  const hk_tensor *in = &input->tensor, *out = &output->tensor;
  HK_REQUIRE(paddings->constant != NULL, "the paddings must be constant");
  HK_REQUIRE(hk_elements(paddings) == 2u * in->rank, "there must be two paddings for each axis");
  HK_REQUIRE(in->rank <= PAD_RANK, "the input's rank must be at most 5");
  HK_REQUIRE(out->rank == in->rank, "input and output ranks differ");
  HK_SUPPORT(paddings->type == HK_INT32, "the kernel has only int32 paddings");

  uint32_t start = 0;
  int32_t innermost = 0; /* below the last padded axis, everything is one run */
  for (int32_t axis = 0; axis < in->rank; axis++) {
    const int32_t *pair = (const int32_t *)paddings->constant + 2 * axis;
    HK_REQUIRE(pair[0] >= 0 && pair[1] >= 0, "a padding is negative");
    HK_REQUIRE((int64_t)pair[0] + in->dims[axis] + pair[1] == out->dims[axis],
               "the stored output shape disagrees with the paddings");
    start += (uint32_t)pair[0] * hk_pitch(out, axis);
    if (out->dims[axis] != in->dims[axis]) innermost = axis;
  }
  HK_REQUIRE(in->type == out->type, "input and output types differ");
  HK_SUPPORT(in->type == HK_INT8, "the kernel has only int8");
  HK_REQUIRE(output->zero_point >= INT8_MIN && output->zero_point <= INT8_MAX,
             "a zero point lies outside its type");

  /* The axes above the run, nearest first. */
  uint32_t counts[PAD_RANK - 1], steps[PAD_RANK - 1];
  for (int32_t i = 0; i < PAD_RANK - 1; i++) {
    const int32_t axis = innermost - 1 - i;
    counts[i] = axis >= 0 ? (uint32_t)in->dims[axis] : 1;
    steps[i] = axis >= 0 ? hk_pitch(out, axis) : 0;
  }
  const uint32_t bytes = hk_span(in, innermost, in->rank);
  *plan = (hk_pad){
      .runs = {bytes, counts[0], counts[1], 0, bytes, bytes * counts[0], start, steps[0], steps[1]},
      .counts = {counts[2], hk_elements(in) != 0 ? counts[3] : 0},
      .to_steps = {steps[2], steps[3]},
      .output_bytes = hk_elements(out),
      .fill = (int8_t)output->zero_point,
  };
  return HK_ACCEPT;
}

void hk_run_pad(const hk_pad *plan, const int8_t *input, int8_t *output) {
  memset(output, plan->fill, plan->output_bytes);
  for (uint32_t outer = 0; outer < plan->counts[1]; outer++) {
    for (uint32_t inner = 0; inner < plan->counts[0]; inner++) {
      hk_copy_runs(&plan->runs, input,
                   output + (outer * plan->to_steps[1] + inner * plan->to_steps[0]));
      input += plan->runs.planes * plan->runs.from_plane;
    }
  }
}

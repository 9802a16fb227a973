/* ADD. Both addends are brought to one fine scale, added, and brought to the output's. */
#include "planning.h"

enum { HEADROOM = 1 << 20 };

/* Shapes are matched from their last axis; a missing one counts as 1. */
static int32_t from_end(const hk_tensor *tensor, int32_t index) {
  return index < tensor->rank ? tensor->dims[tensor->rank - 1 - index] : 1;
}

static hk_verdict plan_axes(hk_add *plan, const hk_tensor *a, const hk_tensor *b,
                            const hk_tensor *output) {
  HK_REQUIRE(output->rank == (a->rank > b->rank ? a->rank : b->rank),
             "the stored output shape disagrees with the inputs");
  uint32_t a_size = 1, b_size = 1;
  plan->rank = 0;
  for (int32_t i = 0; i < output->rank; i++) {
    const int32_t a_count = from_end(a, i), b_count = from_end(b, i);
    const int32_t count = a_count == 1 ? b_count : a_count;
    HK_REQUIRE(b_count == count || b_count == 1, "the inputs' shapes cannot be broadcast");
    HK_REQUIRE(from_end(output, i) == count, "the stored output shape disagrees with the inputs");
    if (count == 1) continue;
    const uint32_t a_step = a_count == 1 ? 0 : a_size, b_step = b_count == 1 ? 0 : b_size;
    const uint32_t next = plan->rank;
    if (next > 0 && a_step == plan->a.steps[next - 1] * plan->counts[next - 1] &&
        b_step == plan->b.steps[next - 1] * plan->counts[next - 1]) {
      plan->counts[next - 1] *= (uint32_t)count;
    } else {
      plan->counts[next] = (uint32_t)count;
      plan->a.steps[next] = a_step;
      plan->b.steps[next] = b_step;
      plan->rank++;
    }
    a_size *= (uint32_t)a_count;
    b_size *= (uint32_t)b_count;
  }
  if (plan->rank == 0 || hk_elements(output) == 0) {
    plan->rank = 1;
    plan->counts[0] = hk_elements(output);
    plan->a.steps[0] = plan->b.steps[0] = 0;
  }
  return HK_ACCEPT;
}

hk_verdict hk_plan_add(hk_add *plan, const hk_quantized *a, const hk_quantized *b,
                       const hk_quantized *output, int32_t activation) {
  HK_TRY(plan_axes(plan, &a->tensor, &b->tensor, &output->tensor));
  HK_REQUIRE(a->tensor.type == b->tensor.type, "the inputs' types differ");
  HK_TRY(hk_check_int8(a, output));
  HK_TRY(hk_check_quantized(b));
  const double a_scale = (double)a->scales[0], b_scale = (double)b->scales[0];
  const double common = 2 * (a_scale > b_scale ? a_scale : b_scale);
  plan->a.offset = -a->zero_point;
  plan->b.offset = -b->zero_point;
  HK_TRY(hk_make_factor(&plan->a.factor, a_scale / common));
  HK_TRY(hk_make_factor(&plan->b.factor, b_scale / common));
  HK_TRY(hk_make_factor(&plan->factor, common / (HEADROOM * (double)output->scales[0])));
  HK_SUPPORT(plan->factor.shift <= 0, "the output's scale is too fine for the inputs'");
  return hk_plan_range(&plan->range, output, activation);
}

static inline int32_t widen(int8_t value, const hk_addend *addend) {
  return hk_rescale((value + addend->offset) * HEADROOM, addend->factor);
}

/* Returns the end of what it wrote. */
static int8_t *add_axis(const hk_add *plan, uint32_t axis, const int8_t *a, const int8_t *b,
                        int8_t *output) {
  const uint32_t a_step = plan->a.steps[axis], b_step = plan->b.steps[axis];
  for (uint32_t left = plan->counts[axis]; left != 0; left--, a += a_step, b += b_step) {
    if (axis > 0) {
      output = add_axis(plan, axis - 1, a, b, output);
    } else {
      const int32_t sum = widen(*a, &plan->a) + widen(*b, &plan->b);
      *output++ = (int8_t)hk_place(hk_rescale(sum, plan->factor), plan->range);
    }
  }
  return output;
}

void hk_run_add(const hk_add *plan, const int8_t *a, const int8_t *b, int8_t *output) {
  add_axis(plan, plan->rank - 1, a, b, output);
}

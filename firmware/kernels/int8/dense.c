/* FULLY_CONNECTED. The weights are [unit][depth], and the input is any number of rows of depth. */
#include "planning.h"
#include "weighted.h"

/* With one scale for all weights, TFLM multiplies the scales in float32 and checks the bias's. */
static hk_verdict plan_single_factor(const hk_weighted_tensors *tensors) {
  const float input = tensors->input.scales[0], filter = tensors->filter.scales[0];
  const double output = (double)tensors->output.scales[0];
  if (tensors->bias != NULL) {
    const double bias = tensors->bias->scale_count != 0 ? (double)tensors->bias->scales[0] : 0;
    const double error = ((double)input * (double)filter - bias) / output;
    HK_REQUIRE(error >= -0.02 && error <= 0.02,
               "the bias's scale is not the input's times the weights'");
  }
  return hk_make_factor(tensors->factors, (double)(input * filter) / output);
}

hk_verdict hk_plan_dense(hk_dense *plan, const hk_weighted_tensors *tensors, int32_t activation) {
  const hk_tensor *filter = &tensors->filter.tensor, *output = &tensors->output.tensor;
  HK_REQUIRE(filter->rank == 2, "the weights must have rank 2");
  const uint32_t inputs = hk_elements(&tensors->input.tensor);
  plan->units = (uint32_t)filter->dims[0];
  plan->depth = (uint32_t)filter->dims[1];
  HK_REQUIRE(plan->depth != 0 && inputs % plan->depth == 0,
             "the input is not a whole number of rows for the weights");
  plan->rows = inputs / plan->depth;
  HK_REQUIRE(output->rank >= 1 && output->dims[output->rank - 1] == filter->dims[0] &&
                 hk_span(output, 0, output->rank - 1) == plan->rows,
             "the stored output shape disagrees with the weights");
  HK_TRY(hk_plan_weighting(&plan->weighting, tensors, 0, activation));
  return tensors->filter.scale_count == 1 ? plan_single_factor(tensors) : HK_ACCEPT;
}

void hk_run_dense(const hk_dense *plan, const hk_weighted_data *data) {
  const uint32_t depth = plan->depth;
  int8_t *output = data->output;
  for (uint32_t row = 0; row < plan->rows; row++) {
    const int8_t *input = data->input + row * depth;
    for (uint32_t unit = 0; unit < plan->units; unit++) {
      const uint32_t sum =
          hk_dot(0, input, plan->weighting.input_offset, data->filter + unit * depth, depth);
      *output++ = hk_finish(&plan->weighting, data->bias, unit, sum);
    }
  }
}

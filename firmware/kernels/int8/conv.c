/* CONV_2D. The filter is [output channel][y][x][input channel of the group]. */
#include "planning.h"
#include "weighted.h"
#include "window.h"

hk_verdict hk_plan_conv(hk_conv *plan, const hk_weighted_tensors *tensors,
                        const hk_window_options *options) {
  const hk_tensor *input = &tensors->input.tensor, *filter = &tensors->filter.tensor;
  HK_REQUIRE(input->rank == 4 && filter->rank == 4, "input and filter must have rank 4");
  const int32_t shape[3] = {filter->dims[1], filter->dims[2], filter->dims[0]};
  HK_TRY(hk_plan_window(&plan->window, input, &tensors->output.tensor, options, shape));
  plan->group_inputs = filter->dims[3];
  HK_REQUIRE(plan->group_inputs >= 1 && input->dims[3] % plan->group_inputs == 0,
             "the input's channels are not a multiple of the filter's");
  const int32_t groups = input->dims[3] / plan->group_inputs;
  HK_REQUIRE(filter->dims[0] % groups == 0, "the output channels do not divide among the groups");
  plan->group_outputs = filter->dims[0] / groups;
  return hk_plan_weighting(&plan->weighting, tensors, 0, options->activation);
}

static void convolve(const void *any_plan, const void *any_data, const hk_patch *patch) {
  const hk_conv *plan = any_plan;
  const hk_weighted_data *data = any_data;
  const hk_window *window = &plan->window;
  const uint32_t depth = (uint32_t)plan->group_inputs;
  const uint32_t filter_row = (uint32_t)window->x.taps * depth;
  const uint32_t filter_size = (uint32_t)window->y.taps * filter_row;
  const uint32_t input_column = (uint32_t)window->in_channels * (uint32_t)window->x.dilation;
  const uint32_t input_row =
      (uint32_t)(window->x.inputs * window->in_channels) * (uint32_t)window->y.dilation;
  /* Without dilation or groups, the taps of a row lie side by side and make one long product. */
  const bool joined = input_column == depth;
  const uint32_t pieces = joined ? 1 : (uint32_t)patch->x.count;
  const uint32_t length = joined ? (uint32_t)patch->x.count * depth : depth;
  const uint32_t rows = (uint32_t)patch->y.count;
  const int32_t offset = plan->weighting.input_offset;

  const int8_t *input = data->input + patch->input;
  uint32_t filter = (uint32_t)patch->y.first * filter_row + (uint32_t)patch->x.first * depth;
  int8_t *const output = data->output + patch->output;
  int32_t left_in_group = plan->group_outputs;
  for (uint32_t channel = 0; channel < (uint32_t)window->out_channels; channel++) {
    uint32_t sum = 0;
    for (uint32_t x = 0; x < pieces; x++) {
      for (uint32_t y = 0; y < rows; y++) {
        sum = hk_dot(sum, input + (y * input_row + x * input_column), offset,
                     data->filter + (filter + y * filter_row + x * depth), length);
      }
    }
    output[channel] = hk_finish(&plan->weighting, data->bias, channel, sum);
    filter += filter_size;
    if (--left_in_group == 0) {
      left_in_group = plan->group_outputs;
      input += depth;
    }
  }
}

void hk_run_conv(const hk_conv *plan, const hk_weighted_data *data) {
  hk_each_patch(&plan->window, convolve, plan, data);
}

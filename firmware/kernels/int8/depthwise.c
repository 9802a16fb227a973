/* DEPTHWISE_CONV_2D. The filter is [1][y][x][output channel], and each input channel is a group. */
#include "planning.h"
#include "weighted.h"
#include "window.h"

hk_verdict hk_plan_depthwise(hk_conv *plan, const hk_weighted_tensors *tensors,
                             const hk_window_options *options, int32_t depth_multiplier) {
  const hk_tensor *input = &tensors->input.tensor, *filter = &tensors->filter.tensor;
  HK_REQUIRE(input->rank == 4 && filter->rank == 4, "input and filter must have rank 4");
  HK_REQUIRE(filter->dims[0] == 1, "the filter's first dimension must be 1");
  HK_TRY(hk_plan_window(&plan->window, input, &tensors->output.tensor, options, filter->dims + 1));
  HK_REQUIRE((int64_t)input->dims[3] * depth_multiplier == filter->dims[3],
             "the filter's channels are not the input's times the depth multiplier");
  plan->group_inputs = 1;
  plan->group_outputs = depth_multiplier;
  return hk_plan_weighting(&plan->weighting, tensors, 3, options->activation);
}

static void convolve(const void *any_plan, const void *any_data, const hk_patch *patch) {
  const hk_conv *plan = any_plan;
  const hk_weighted_data *data = any_data;
  const hk_window *window = &plan->window;
  const uint32_t channels = (uint32_t)window->out_channels;
  const uint32_t filter_row = (uint32_t)window->x.taps * channels;
  const uint32_t input_column = (uint32_t)window->in_channels * (uint32_t)window->x.dilation;
  const uint32_t input_row =
      (uint32_t)(window->x.inputs * window->in_channels) * (uint32_t)window->y.dilation;
  const uint32_t rows = (uint32_t)patch->y.count, columns = (uint32_t)patch->x.count;
  const int32_t offset = plan->weighting.input_offset;

  const int8_t *input = data->input + patch->input;
  const int8_t *filter =
      data->filter + ((uint32_t)patch->y.first * filter_row + (uint32_t)patch->x.first * channels);
  int8_t *const output = data->output + patch->output;
  int32_t left_in_group = plan->group_outputs;
  for (uint32_t channel = 0; channel < channels; channel++) {
    uint32_t sum = 0;
    for (uint32_t y = 0; y < rows; y++) {
      for (uint32_t x = 0; x < columns; x++) {
        sum += (uint32_t)((input[y * input_row + x * input_column] + offset) *
                          filter[y * filter_row + x * channels]);
      }
    }
    output[channel] = hk_finish(&plan->weighting, data->bias, channel, sum);
    filter++;
    if (--left_in_group == 0) {
      left_in_group = plan->group_outputs;
      input++;
    }
  }
}

void hk_run_depthwise(const hk_conv *plan, const hk_weighted_data *data) {
  hk_each_patch(&plan->window, convolve, plan, data);
}

/* AVERAGE_POOL_2D and MAX_POOL_2D. Padding takes no part in either. */
#include "planning.h"
#include "window.h"

hk_verdict hk_plan_pool(hk_pool *plan, const hk_quantized *input, const hk_quantized *output,
                        const hk_window_options *options, int32_t height, int32_t width) {
  HK_REQUIRE(input->tensor.rank == 4, "the input must have rank 4");
  const int32_t shape[3] = {height, width, input->tensor.dims[3]};
  HK_TRY(hk_plan_window(&plan->window, &input->tensor, &output->tensor, options, shape));
  HK_TRY(hk_check_int8(input, output));
  HK_SUPPORT(height * width <= 1 << 23, "the window's sum would not fit 32 bits");
  const float gap = input->scales[0] - output->scales[0];
  HK_REQUIRE(gap >= -1e-6f && gap <= 1e-6f && input->zero_point == output->zero_point,
             "input and output must be quantized alike");
  return hk_plan_range(&plan->range, output, options->activation);
}

typedef struct {
  const int8_t *input;
  int8_t *output;
} pool_data;

static inline void pool(const hk_pool *plan, const pool_data *data, const hk_patch *patch,
                        bool average) {
  const int32_t channels = plan->window.in_channels;
  const int32_t input_row = plan->window.x.inputs * channels;
  const int32_t rows = patch->y.count, columns = patch->x.count, count = rows * columns;
  const int8_t *const input = data->input + patch->input;
  int8_t *const output = data->output + patch->output;
  for (int32_t channel = 0; channel < channels; channel++) {
    int32_t result = average ? 0 : INT8_MIN;
    for (int32_t y = 0; y < rows; y++) {
      for (int32_t x = 0; x < columns; x++) {
        const int32_t value = input[y * input_row + x * channels + channel];
        result = average ? result + value : value > result ? value : result;
      }
    }
    if (average) result = (result < 0 ? result - count / 2 : result + count / 2) / count;
    output[channel] = (int8_t)hk_clamp(result, plan->range.min, plan->range.max);
  }
}

static void take_average(const void *plan, const void *data, const hk_patch *patch) {
  pool(plan, data, patch, true);
}

static void take_max(const void *plan, const void *data, const hk_patch *patch) {
  pool(plan, data, patch, false);
}

void hk_run_average_pool(const hk_pool *plan, const int8_t *input, int8_t *output) {
  hk_each_patch(&plan->window, take_average, plan, &(pool_data){input, output});
}

void hk_run_max_pool(const hk_pool *plan, const int8_t *input, int8_t *output) {
  hk_each_patch(&plan->window, take_max, plan, &(pool_data){input, output});
}

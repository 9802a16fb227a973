/* Plain, portable int8 kernels, equal to TFLM's to the bit in its default rounding mode.
 * As in hk_core.h, a plan function holds the rules and running a plan cannot fail. */
#ifndef HK_INT8_H
#define HK_INT8_H

#include "hk_core.h"

enum { HK_MAX_RANK = 8 };

/* A tensor with its quantization. Scales are finite and not negative. */
typedef struct {
  hk_tensor tensor;
  const float *scales;
  uint32_t scale_count; /* 0 if it is not quantized */
  int32_t axis;         /* along which there is a scale for each index */
  int32_t zero_point;   /* the first */
  bool symmetric;       /* whether every zero point is 0 */
} hk_quantized;

/* Padding and ActivationFunctionType of the .tflite schema. */
enum { HK_SAME = 0, HK_VALID = 1 };
enum { HK_NO_ACTIVATION = 0, HK_RELU = 1, HK_RELU_N1_TO_1 = 2, HK_RELU6 = 3 };

/* A real factor: multiplier * 2^(shift - 31). */
typedef struct {
  int32_t multiplier, shift;
} hk_factor;

/* The last step to an output value. */
typedef struct {
  int32_t zero_point, min, max;
} hk_range;

/* Sliding windows. */

typedef struct {
  int32_t padding, activation;
  int32_t stride_y, stride_x;
  int32_t dilation_y, dilation_x;
} hk_window_options;

typedef struct {
  int32_t inputs, outputs, taps, stride, dilation, pad;
} hk_window_axis;

typedef struct {
  hk_window_axis y, x;
  int32_t batches, in_channels, out_channels;
} hk_window;

/* CONV_2D, DEPTHWISE_CONV_2D and FULLY_CONNECTED. */

typedef struct {
  hk_quantized input, filter, output;
  const hk_quantized *bias; /* or NULL */
  hk_factor *factors;       /* room for filter.scale_count, which the plan keeps */
} hk_weighted_tensors;

/* From a sum of products to an output value. */
typedef struct {
  int32_t input_offset;
  const hk_factor *factors;
  uint32_t factor_step; /* 0 if one factor serves all channels */
  hk_range range;
} hk_weighting;

typedef struct {
  hk_window window;
  int32_t group_inputs, group_outputs; /* channels in each group */
  hk_weighting weighting;
} hk_conv;

typedef struct {
  uint32_t rows, depth, units;
  hk_weighting weighting;
} hk_dense;

typedef struct {
  const int8_t *input, *filter;
  const int32_t *bias; /* or NULL */
  int8_t *output;
} hk_weighted_data;

hk_verdict hk_plan_conv(hk_conv *plan, const hk_weighted_tensors *tensors,
                        const hk_window_options *options);
void hk_run_conv(const hk_conv *plan, const hk_weighted_data *data);

hk_verdict hk_plan_depthwise(hk_conv *plan, const hk_weighted_tensors *tensors,
                             const hk_window_options *options, int32_t depth_multiplier);
void hk_run_depthwise(const hk_conv *plan, const hk_weighted_data *data);

hk_verdict hk_plan_dense(hk_dense *plan, const hk_weighted_tensors *tensors, int32_t activation);
void hk_run_dense(const hk_dense *plan, const hk_weighted_data *data);

/* AVERAGE_POOL_2D and MAX_POOL_2D. */

typedef struct {
  hk_window window;
  hk_range range;
} hk_pool;

hk_verdict hk_plan_pool(hk_pool *plan, const hk_quantized *input, const hk_quantized *output,
                        const hk_window_options *options, int32_t height, int32_t width);
void hk_run_average_pool(const hk_pool *plan, const int8_t *input, int8_t *output);
void hk_run_max_pool(const hk_pool *plan, const int8_t *input, int8_t *output);

/* ADD. */

typedef struct {
  int32_t offset;
  hk_factor factor;
  uint32_t steps[HK_MAX_RANK]; /* 0 along an axis on which it is broadcast */
} hk_addend;

typedef struct {
  uint32_t rank, counts[HK_MAX_RANK]; /* innermost first, with like neighbours merged */
  hk_addend a, b;
  hk_factor factor;
  hk_range range;
} hk_add;

hk_verdict hk_plan_add(hk_add *plan, const hk_quantized *a, const hk_quantized *b,
                       const hk_quantized *output, int32_t activation);
void hk_run_add(const hk_add *plan, const int8_t *a, const int8_t *b, int8_t *output);

/* SOFTMAX and LOGISTIC. */

typedef struct {
  uint32_t rows, depth;
  hk_factor factor;
  int32_t reach; /* a value further than this below its row's largest counts as nothing */
} hk_softmax;

hk_verdict hk_plan_softmax(hk_softmax *plan, const hk_quantized *input, const hk_quantized *output,
                           float beta);
void hk_run_softmax(const hk_softmax *plan, const int8_t *input, int8_t *output);

/* Any function from one byte to another. */
typedef struct {
  uint32_t count;
  uint8_t table[256];
} hk_lookup;

hk_verdict hk_plan_logistic(hk_lookup *plan, const hk_quantized *input, const hk_quantized *output);
void hk_run_lookup(const hk_lookup *plan, const uint8_t *input, uint8_t *output);

/* QUANTIZE and DEQUANTIZE. */

typedef struct {
  uint32_t count;
  float scale;
  int32_t zero_point;
  bool is_unsigned;
} hk_affine;

hk_verdict hk_plan_quantize(hk_affine *plan, const hk_tensor *input, const hk_quantized *output);
void hk_run_quantize(const hk_affine *plan, const float *input, int8_t *output);

/* QUANTIZE from one 8-bit tensor to another. */
hk_verdict hk_plan_requantize(hk_lookup *plan, const hk_quantized *input,
                              const hk_quantized *output);

hk_verdict hk_plan_dequantize(hk_affine *plan, const hk_quantized *input, const hk_tensor *output);
void hk_run_dequantize(const hk_affine *plan, const void *input, float *output);

/* RESHAPE and CONCATENATION only move bytes, so they take other types too. hk_copy_runs() runs
 * their plans. */

hk_verdict hk_plan_reshape(hk_runs *plan, const hk_tensor *input, const hk_tensor *output);

/* Plans each input in turn. `filled` starts at 0, and counts the places taken along the axis. */
hk_verdict hk_plan_concatenation(hk_runs *part, const hk_quantized *input,
                                 const hk_quantized *output, int32_t axis, bool is_last,
                                 int32_t *filled);

/* PAD. */

typedef struct {
  hk_runs runs;                    /* the three innermost axes */
  uint32_t counts[2], to_steps[2]; /* the two above them */
  uint32_t output_bytes;
  int8_t fill;
} hk_pad;

hk_verdict hk_plan_pad(hk_pad *plan, const hk_quantized *input, const hk_tensor *paddings,
                       const hk_quantized *output);
void hk_run_pad(const hk_pad *plan, const int8_t *input, int8_t *output);

#endif

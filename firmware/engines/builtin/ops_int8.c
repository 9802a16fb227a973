/* The operators that compute in int8. Each enum lists the fields of an options table. */
#include "operators.h"

static const int8_t *source(const node *n, uint32_t index) {
  return (const int8_t *)input(n, index)->data;
}

static int8_t *target(const node *n) { return (int8_t *)output(n, 0)->data; }

typedef struct {
  hk_quantized in, out;
} ends;

static ends ends_of(graph *g, const node *n) {
  return (ends){tensor_quantized(g, input(n, 0)), tensor_quantized(g, output(n, 0))};
}

/* Convolutions and pools begin their options alike. */
enum { PADDING, STRIDE_X, STRIDE_Y };

static hk_window_options window_options(fb_table options, uint32_t activation_field) {
  return (hk_window_options){.padding = fb_byte(options, PADDING),
                             .activation = fb_byte(options, activation_field),
                             .stride_y = fb_int(options, STRIDE_Y, 0),
                             .stride_x = fb_int(options, STRIDE_X, 0),
                             .dilation_y = 1,
                             .dilation_x = 1};
}

/* In both kinds of convolution the dilations follow the activation. */
static hk_window_options conv_options(fb_table options, uint32_t activation_field) {
  hk_window_options window = window_options(options, activation_field);
  window.dilation_x = fb_int(options, activation_field + 1, 1);
  window.dilation_y = fb_int(options, activation_field + 2, 1);
  return window;
}

/* The schema's default, FLOAT32, stands for "not given". */
static hk_verdict check_sum_type(uint8_t type, const node *n) {
  HK_SUPPORT(type == HK_FLOAT32 || type == HK_INT32 || input(n, 0)->view.type != HK_INT8,
             "the kernel sums only in int32");
  return HK_ACCEPT;
}

static hk_verdict gather_weighted(graph *g, const node *n, hk_weighted_tensors *tensors,
                                  hk_quantized *bias) {
  tensors->input = tensor_quantized(g, input(n, 0));
  tensors->filter = tensor_quantized(g, input(n, 1));
  tensors->output = tensor_quantized(g, output(n, 0));
  if (has_input(n, 2)) *bias = tensor_quantized(g, input(n, 2));
  tensors->bias = has_input(n, 2) ? bias : NULL;
  tensors->factors = arena_take(g, tensors->filter.scale_count, sizeof(hk_factor));
  return taken(tensors->factors);
}

static hk_weighted_data weighted_data(const node *n) {
  const int32_t *bias = has_input(n, 2) ? (const int32_t *)input(n, 2)->data : NULL;
  return (hk_weighted_data){source(n, 0), source(n, 1), bias, target(n)};
}

static void run_conv(const node *n) {
  const hk_weighted_data data = weighted_data(n);
  hk_run_conv(n->plan, &data);
}

hk_verdict prepare_conv(graph *g, node *n, fb_table options) {
  enum { ACTIVATION = 3, SUM_TYPE = 6 };
  const hk_window_options window = conv_options(options, ACTIVATION);
  hk_weighted_tensors tensors;
  hk_quantized bias;
  HK_TRY(check_sum_type(fb_byte(options, SUM_TYPE), n));
  HK_TRY(gather_weighted(g, n, &tensors, &bias));
  HK_TRY(begin_plan(g, n, run_conv, 1, sizeof(hk_conv)));
  return hk_plan_conv(n->plan, &tensors, &window);
}

static void run_depthwise(const node *n) {
  const hk_weighted_data data = weighted_data(n);
  hk_run_depthwise(n->plan, &data);
}

hk_verdict prepare_depthwise(graph *g, node *n, fb_table options) {
  enum { DEPTH_MULTIPLIER = 3, ACTIVATION };
  const hk_window_options window = conv_options(options, ACTIVATION);
  hk_weighted_tensors tensors;
  hk_quantized bias;
  HK_TRY(gather_weighted(g, n, &tensors, &bias));
  HK_TRY(begin_plan(g, n, run_depthwise, 1, sizeof(hk_conv)));
  return hk_plan_depthwise(n->plan, &tensors, &window, fb_int(options, DEPTH_MULTIPLIER, 0));
}

static void run_dense(const node *n) {
  const hk_weighted_data data = weighted_data(n);
  hk_run_dense(n->plan, &data);
}

/* keep_num_dims shows in the stored output shape, and asymmetric inputs are for hybrid models. */
hk_verdict prepare_dense(graph *g, node *n, fb_table options) {
  enum { ACTIVATION, WEIGHTS_FORMAT, SUM_TYPE = 4 };
  hk_weighted_tensors tensors;
  hk_quantized bias;
  HK_SUPPORT(fb_byte(options, WEIGHTS_FORMAT) == 0, "the kernel has no shuffled weights");
  HK_TRY(check_sum_type(fb_byte(options, SUM_TYPE), n));
  HK_TRY(gather_weighted(g, n, &tensors, &bias));
  HK_TRY(begin_plan(g, n, run_dense, 1, sizeof(hk_dense)));
  return hk_plan_dense(n->plan, &tensors, fb_byte(options, ACTIVATION));
}

static hk_verdict prepare_pool(graph *g, node *n, fb_table options, node_runner *run) {
  enum { WIDTH = 3, HEIGHT, ACTIVATION };
  const hk_window_options window = window_options(options, ACTIVATION);
  const ends e = ends_of(g, n);
  HK_TRY(begin_plan(g, n, run, 1, sizeof(hk_pool)));
  return hk_plan_pool(n->plan, &e.in, &e.out, &window, fb_int(options, HEIGHT, 0),
                      fb_int(options, WIDTH, 0));
}

static void run_average_pool(const node *n) {
  hk_run_average_pool(n->plan, source(n, 0), target(n));
}

hk_verdict prepare_average_pool(graph *g, node *n, fb_table options) {
  return prepare_pool(g, n, options, run_average_pool);
}

static void run_max_pool(const node *n) { hk_run_max_pool(n->plan, source(n, 0), target(n)); }

hk_verdict prepare_max_pool(graph *g, node *n, fb_table options) {
  return prepare_pool(g, n, options, run_max_pool);
}

static void run_add(const node *n) { hk_run_add(n->plan, source(n, 0), source(n, 1), target(n)); }

hk_verdict prepare_add(graph *g, node *n, fb_table options) {
  enum { ACTIVATION };
  const ends e = ends_of(g, n);
  const hk_quantized other = tensor_quantized(g, input(n, 1));
  HK_TRY(begin_plan(g, n, run_add, 1, sizeof(hk_add)));
  return hk_plan_add(n->plan, &e.in, &other, &e.out, fb_byte(options, ACTIVATION));
}

static void run_softmax(const node *n) { hk_run_softmax(n->plan, source(n, 0), target(n)); }

hk_verdict prepare_softmax(graph *g, node *n, fb_table options) {
  enum { BETA };
  const ends e = ends_of(g, n);
  HK_TRY(begin_plan(g, n, run_softmax, 1, sizeof(hk_softmax)));
  return hk_plan_softmax(n->plan, &e.in, &e.out, fb_float(options, BETA));
}

static void run_lookup(const node *n) {
  hk_run_lookup(n->plan, input(n, 0)->data, output(n, 0)->data);
}

hk_verdict prepare_logistic(graph *g, node *n, fb_table options) {
  (void)options;
  const ends e = ends_of(g, n);
  HK_TRY(begin_plan(g, n, run_lookup, 1, sizeof(hk_lookup)));
  return hk_plan_logistic(n->plan, &e.in, &e.out);
}

static void run_quantize(const node *n) {
  hk_run_quantize(n->plan, (const float *)input(n, 0)->data, target(n));
}

hk_verdict prepare_quantize(graph *g, node *n, fb_table options) {
  (void)options;
  const ends e = ends_of(g, n);
  HK_REQUIRE(e.out.tensor.type != HK_FLOAT32, "the output must be an integer type");
  if (e.in.tensor.type == HK_FLOAT32) {
    HK_TRY(begin_plan(g, n, run_quantize, 1, sizeof(hk_affine)));
    return hk_plan_quantize(n->plan, &e.in.tensor, &e.out);
  }
  HK_TRY(begin_plan(g, n, run_lookup, 1, sizeof(hk_lookup)));
  return hk_plan_requantize(n->plan, &e.in, &e.out);
}

static void run_dequantize(const node *n) {
  hk_run_dequantize(n->plan, input(n, 0)->data, (float *)output(n, 0)->data);
}

hk_verdict prepare_dequantize(graph *g, node *n, fb_table options) {
  (void)options;
  const ends e = ends_of(g, n);
  HK_TRY(begin_plan(g, n, run_dequantize, 1, sizeof(hk_affine)));
  return hk_plan_dequantize(n->plan, &e.in, &e.out.tensor);
}

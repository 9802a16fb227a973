/* The five core operators, and the others that only move data. */
#include "operators.h"

static void run_copy(const node *n) {
  hk_copy_runs(n->plan, input(n, 0)->data, output(n, 0)->data);
}

hk_verdict prepare_expand_dims(graph *g, node *n, fb_table options) {
  (void)options;
  HK_TRY(begin_plan(g, n, run_copy, 1, sizeof(hk_runs)));
  return hk_plan_expand_dims(n->plan, &input(n, 0)->view, &input(n, 1)->view, &output(n, 0)->view);
}

hk_verdict prepare_reshape(graph *g, node *n, fb_table options) {
  (void)options;
  HK_TRY(begin_plan(g, n, run_copy, 1, sizeof(hk_runs)));
  return hk_plan_reshape(n->plan, &input(n, 0)->view, &output(n, 0)->view);
}

static void run_blocks(const node *n) {
  hk_move_blocks(n->plan, input(n, 0)->data, output(n, 0)->data);
}

typedef hk_verdict block_planner(hk_blocks *, const hk_tensor *, const hk_tensor *, int32_t,
                                 int32_t[4]);

static hk_verdict prepare_blocks(graph *g, node *n, fb_table options, block_planner *plan) {
  enum { BLOCK_SIZE };
  HK_TRY(begin_plan(g, n, run_blocks, 1, sizeof(hk_blocks)));
  int32_t *dims = arena_take(g, 4, sizeof *dims);
  HK_TRY(taken(dims));
  HK_TRY(
      plan(n->plan, &input(n, 0)->view, &output(n, 0)->view, fb_int(options, BLOCK_SIZE, 0), dims));
  return tensor_set_shape(output(n, 0), dims, 4);
}

hk_verdict prepare_space_to_depth(graph *g, node *n, fb_table options) {
  return prepare_blocks(g, n, options, hk_plan_space_to_depth);
}

hk_verdict prepare_depth_to_space(graph *g, node *n, fb_table options) {
  return prepare_blocks(g, n, options, hk_plan_depth_to_space);
}

static void run_resize(const node *n) {
  hk_resize_bilinear(n->plan, input(n, 0)->data, output(n, 0)->data);
}

hk_verdict prepare_resize_bilinear(graph *g, node *n, fb_table options) {
  enum { ALIGN_CORNERS = 2, HALF_PIXEL_CENTERS };
  const hk_resize_options flags = {
      .align_corners = fb_byte(options, ALIGN_CORNERS) != 0,
      .half_pixel_centers = fb_byte(options, HALF_PIXEL_CENTERS) != 0,
  };
  HK_TRY(begin_plan(g, n, run_resize, 1, sizeof(hk_resize)));
  return hk_plan_resize_bilinear(n->plan, &input(n, 0)->view, &input(n, 1)->view,
                                 &output(n, 0)->view, flags);
}

static void run_split(const node *n) {
  const hk_runs *parts = n->plan;
  for (uint32_t i = 0; i < n->output_count; i++) {
    hk_copy_runs(&parts[i], input(n, 0)->data, output(n, i)->data);
  }
}

hk_verdict prepare_split_v(graph *g, node *n, fb_table options) {
  enum { NUM_SPLITS };
  const uint32_t count = n->output_count;
  HK_REQUIRE((uint32_t)fb_int(options, NUM_SPLITS, (int32_t)count) == count,
             "num_splits is not the number of outputs");
  HK_TRY(begin_plan(g, n, run_split, count, sizeof(hk_runs)));
  hk_tensor *outputs = arena_take(g, count, sizeof *outputs);
  HK_TRY(taken(outputs));
  for (uint32_t i = 0; i < count; i++) outputs[i] = output(n, i)->view;
  return hk_plan_split_v(n->plan, &input(n, 0)->view, &input(n, 1)->view, &input(n, 2)->view,
                         outputs, count);
}

static void run_concatenation(const node *n) {
  const hk_runs *parts = n->plan;
  for (uint32_t i = 0; i < n->input_count; i++) {
    hk_copy_runs(&parts[i], input(n, i)->data, output(n, 0)->data);
  }
}

hk_verdict prepare_concatenation(graph *g, node *n, fb_table options) {
  enum { AXIS, ACTIVATION };
  HK_REQUIRE(fb_byte(options, ACTIVATION) == HK_NO_ACTIVATION, "it can have no fused activation");
  HK_TRY(begin_plan(g, n, run_concatenation, n->input_count, sizeof(hk_runs)));
  const hk_quantized whole = tensor_quantized(g, output(n, 0));
  int32_t filled = 0;
  for (uint32_t i = 0; i < n->input_count; i++) {
    HK_REQUIRE(has_input(n, i), "an input is absent");
    const hk_quantized part = tensor_quantized(g, input(n, i));
    HK_TRY(hk_plan_concatenation((hk_runs *)n->plan + i, &part, &whole, fb_int(options, AXIS, 0),
                                 i + 1 == n->input_count, &filled));
  }
  return HK_ACCEPT;
}

static void run_pad(const node *n) {
  hk_run_pad(n->plan, (int8_t *)input(n, 0)->data, (int8_t *)output(n, 0)->data);
}

hk_verdict prepare_pad(graph *g, node *n, fb_table options) {
  (void)options;
  HK_SUPPORT(!has_input(n, 2), "the kernel pads only with the zero point");
  HK_TRY(begin_plan(g, n, run_pad, 1, sizeof(hk_pad)));
  const hk_quantized in = tensor_quantized(g, input(n, 0)), out = tensor_quantized(g, output(n, 0));
  return hk_plan_pad(n->plan, &in, &input(n, 1)->view, &out);
}

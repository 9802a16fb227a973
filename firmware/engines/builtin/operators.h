/* Operators join the model's tables and tensors to the kernels. */
#ifndef BUILTIN_OPERATORS_H
#define BUILTIN_OPERATORS_H

#include "graph.h"
#include "schema.h"

/* Sets the node's plan and the function that runs it. */
typedef hk_verdict preparer(graph *g, node *n, fb_table options);

enum { MANY = UINT8_MAX };
enum { STORED, WORKED_OUT };

typedef struct {
  const char *name;
  preparer *prepare;
  uint8_t code;         /* BuiltinOperator */
  uint8_t options_type; /* its place in the BuiltinOptions union */
  uint8_t min_inputs, max_inputs, max_outputs;
  uint8_t output_shape; /* STORED in the file, or WORKED_OUT by `prepare` */
} operator_kind;

/* NULL if the engine lacks it. */
const operator_kind *find_operator(int32_t code);

preparer prepare_space_to_depth, prepare_depth_to_space, prepare_resize_bilinear,
    prepare_expand_dims, prepare_split_v, prepare_reshape, prepare_concatenation, prepare_pad;
preparer prepare_conv, prepare_depthwise, prepare_dense, prepare_average_pool, prepare_max_pool,
    prepare_add, prepare_softmax, prepare_logistic, prepare_quantize, prepare_dequantize;

static inline tensor *input(const node *n, uint32_t index) { return &n->tensors[n->inputs[index]]; }

static inline tensor *output(const node *n, uint32_t index) {
  return &n->tensors[n->outputs[index]];
}

static inline bool has_input(const node *n, uint32_t index) {
  return index < n->input_count && n->inputs[index] != ABSENT_TENSOR;
}

/* When these fail, the loader sees that the arena is full and reports that instead. */
static inline hk_verdict taken(const void *room) {
  HK_SUPPORT(room != NULL, "the arena is full");
  return HK_ACCEPT;
}

static inline hk_verdict begin_plan(graph *g, node *n, node_runner *run, uint32_t count,
                                    uint32_t item_bytes) {
  n->run = run;
  n->plan = arena_take(g, count, item_bytes);
  return taken(n->plan);
}

#endif

/* A loaded model. All that grows with the model lies in the arena: records and plans from its
 * start, and then the tensors. */
#ifndef BUILTIN_GRAPH_H
#define BUILTIN_GRAPH_H

#include "flatbuffer.h"
#include "hk_int8.h"
#include "hk_rules.h"

enum { TENSOR_ALIGNMENT = 16, MAX_TENSOR_BYTES = 1 << 30, UNWRITTEN = -2, BEFORE_INVOKE = -1 };

typedef struct tensor {
  hk_tensor view;
  uint8_t *data;
  uint32_t bytes;
  uint32_t table;     /* its position in the model */
  int32_t born, dies; /* the operators that write it and read it last */
  uint32_t offset;    /* among the arena's tensors */
  struct tensor *next_up;
} tensor;

typedef struct node node;
typedef void node_runner(const node *);

struct node {
  node_runner *run;
  void *plan;
  tensor *tensors;
  const int32_t *inputs, *outputs; /* checked indices; only an optional input may be absent */
  uint32_t input_count, output_count;
};

typedef struct {
  fb_buffer model;
  uint8_t *arena;
  uint32_t arena_bytes;
  uint32_t needed; /* more than arena_bytes once a request has failed */
  uint32_t tensors_start;
  tensor *tensors;
  node *nodes;
  uint32_t tensor_count, node_count;
  fb_vector inputs, outputs;
} graph;

/* arena.c */

/* Room that lasts as long as the model, or NULL. */
void *arena_take(graph *g, uint32_t count, uint32_t item_bytes);
/* Gives each tensor its place. Those that are never alive together may share one. */
bool arena_place_tensors(graph *g);

/* tensors.c */

/* Only a constant gets its shape here. The others get theirs when they are first used. */
hk_verdict tensor_read(graph *g, tensor *t, fb_table table, fb_vector buffers);
hk_verdict tensor_take_stored_shape(graph *g, tensor *t);
/* Sets the shape, which must outlive the tensor, and the size. */
hk_verdict tensor_set_shape(tensor *t, const int32_t *dims, uint32_t rank);
hk_quantized tensor_quantized(graph *g, const tensor *t);

/* load.c */

/* Logs why, unless it succeeds or the arena is too small. */
hk_status graph_load(graph *g);

/* log.c */

void log_number(uint32_t number);
/* Text from the model: cut short, and made printable. */
void log_name(fb_vector name);

#endif

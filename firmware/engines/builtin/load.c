/* From a model's bytes to a graph whose operators are planned and whose tensors have lifetimes. */
#include <string.h>

#include "hil_engine.h"
#include "operators.h"

/* The part of the model that is being read, for the log. */
typedef struct {
  const char *part; /* NULL: the model as a whole */
  uint32_t index;
  const char *name;
} place;

static fb_table code_table(graph *g, fb_vector codes, fb_table op) {
  return fb_table_at(&g->model, codes, (uint32_t)fb_int(op, OPERATOR_CODE, 0));
}

/* Codes above 127 came later, in a field of their own. */
static int32_t builtin_code(fb_table code) {
  const int32_t narrow = fb_byte(code, CODE_OLD_BUILTIN), wide = fb_int(code, CODE_BUILTIN, 0);
  return narrow > wide ? narrow : wide;
}

/* This comes before all that takes room, since no larger arena would help. */
static hk_verdict check_operators(graph *g, fb_vector codes, fb_vector operators) {
  bool complete = true;
  for (uint32_t i = 0; i < operators.count; i++) {
    const fb_table code = code_table(g, codes, fb_table_at(&g->model, operators, i));
    if (find_operator(builtin_code(code)) != NULL || g->model.damaged || !complete) continue;
    complete = false;
    hil_log("operator ");
    log_number(i);
    if (builtin_code(code) == BUILTIN_CUSTOM) {
      hil_log(" is the custom operator ");
      log_name(fb_items(code, CODE_CUSTOM, 1));
    } else {
      hil_log(" has builtin code ");
      log_number((uint32_t)builtin_code(code));
    }
    hil_log(": ");
  }
  HK_SUPPORT(complete, "the built-in engine lacks it");
  return HK_ACCEPT;
}

static hk_verdict mark_written(graph *g, int32_t index, int32_t now, bool as_stored) {
  HK_REQUIRE((uint32_t)index < g->tensor_count, "a tensor index is out of range");
  tensor *t = &g->tensors[index];
  HK_REQUIRE(t->view.constant == NULL, "a constant would be overwritten");
  HK_REQUIRE(t->born == UNWRITTEN, "a tensor is written twice");
  t->born = t->dies = now;
  return as_stored ? tensor_take_stored_shape(g, t) : HK_ACCEPT;
}

static hk_verdict mark_read(graph *g, int32_t index, int32_t now) {
  HK_REQUIRE((uint32_t)index < g->tensor_count, "a tensor index is out of range");
  tensor *t = &g->tensors[index];
  if (t->view.constant == NULL && t->born == UNWRITTEN) {
    HK_TRY(tensor_take_stored_shape(g, t));
    /* A file cannot tell an empty constant from a tensor without data. */
    HK_REQUIRE(hk_elements(&t->view) == 0, "a tensor is read before it is written");
    t->view.constant = t->data = (uint8_t *)g->model.bytes;
  }
  t->dies = now;
  return HK_ACCEPT;
}

static hk_verdict load_node(graph *g, int32_t index, fb_table op, const operator_kind *kind) {
  const fb_vector inputs = fb_items(op, OPERATOR_INPUTS, sizeof(int32_t));
  const fb_vector outputs = fb_items(op, OPERATOR_OUTPUTS, sizeof(int32_t));
  HK_REQUIRE(inputs.count >= kind->min_inputs, "it has too few inputs");
  HK_REQUIRE(inputs.count <= kind->max_inputs || kind->max_inputs == MANY,
             "it has too many inputs");
  HK_REQUIRE(outputs.count >= 1, "it has no output");
  HK_REQUIRE(outputs.count <= kind->max_outputs || kind->max_outputs == MANY,
             "it has too many outputs");

  node *n = &g->nodes[index];
  *n = (node){NULL, NULL, g->tensors, inputs.items, outputs.items, inputs.count, outputs.count};
  for (uint32_t i = 0; i < n->input_count; i++) {
    HK_REQUIRE(has_input(n, i) || i >= kind->min_inputs, "an input is absent");
    if (has_input(n, i)) HK_TRY(mark_read(g, n->inputs[i], index));
  }
  for (uint32_t i = 0; i < n->output_count; i++) {
    HK_TRY(mark_written(g, n->outputs[i], index, kind->output_shape == STORED));
  }

  const uint8_t type = fb_byte(op, OPERATOR_OPTIONS_TYPE);
  HK_REQUIRE(type == 0 || type == kind->options_type, "its options are another operator's");
  return kind->prepare(g, n, type != 0 ? fb_child(op, OPERATOR_OPTIONS) : (fb_table){&g->model, 0});
}

static hk_verdict mark_edges(graph *g, fb_vector indices, int32_t now, place *at) {
  for (at->index = 0; at->index < indices.count; at->index++) {
    const int32_t index = ((const int32_t *)indices.items)[at->index];
    HK_TRY(now == BEFORE_INVOKE ? mark_written(g, index, now, true) : mark_read(g, index, now));
  }
  return HK_ACCEPT;
}

static hk_verdict load_subgraph(graph *g, fb_table model, fb_table subgraph, place *at) {
  const fb_vector codes = fb_tables(model, MODEL_CODES), buffers = fb_tables(model, MODEL_BUFFERS);
  const fb_vector tensors = fb_tables(subgraph, SUBGRAPH_TENSORS);
  const fb_vector operators = fb_tables(subgraph, SUBGRAPH_OPERATORS);
  HK_TRY(check_operators(g, codes, operators));
  HK_REQUIRE(!g->model.damaged, "the model is damaged");

  g->inputs = fb_items(subgraph, SUBGRAPH_INPUTS, sizeof(int32_t));
  g->outputs = fb_items(subgraph, SUBGRAPH_OUTPUTS, sizeof(int32_t));
  g->tensor_count = tensors.count;
  g->node_count = operators.count;
  g->tensors = arena_take(g, tensors.count, sizeof(tensor));
  g->nodes = arena_take(g, operators.count, sizeof(node));
  HK_TRY(taken(g->nodes));

  for (uint32_t i = 0; i < tensors.count; i++) {
    *at = (place){"tensor ", i, NULL};
    HK_TRY(tensor_read(g, &g->tensors[i], fb_table_at(&g->model, tensors, i), buffers));
  }
  *at = (place){"input ", 0, NULL};
  HK_TRY(mark_edges(g, g->inputs, BEFORE_INVOKE, at));
  for (uint32_t i = 0; i < operators.count; i++) {
    const fb_table op = fb_table_at(&g->model, operators, i);
    const operator_kind *kind = find_operator(builtin_code(code_table(g, codes, op)));
    *at = (place){"operator ", i, kind->name};
    HK_TRY(load_node(g, (int32_t)i, op, kind));
  }
  *at = (place){"output ", 0, NULL};
  HK_TRY(mark_edges(g, g->outputs, (int32_t)operators.count, at));

  /* The kernels have turned down the types that they lack. This is for a tensor that none uses. */
  for (uint32_t i = 0; i < tensors.count; i++) {
    *at = (place){"tensor ", i, NULL};
    HK_SUPPORT(g->tensors[i].dies == UNWRITTEN || hk_element_bytes(g->tensors[i].view.type) != 0,
               "the built-in engine lacks its type");
  }
  *at = (place){NULL, 0, NULL};
  return HK_ACCEPT;
}

static hk_verdict load_model(graph *g, place *at) {
  HK_REQUIRE(g->model.size >= 8 && memcmp(g->model.bytes + 4, "TFL3", 4) == 0,
             "this is no .tflite model");
  const fb_table model = fb_root(&g->model);
  HK_REQUIRE(fb_int(model, MODEL_VERSION, 0) == SCHEMA_VERSION, "the schema version must be 3");
  /* Other subgraphs are only reached through operators that the engine lacks. */
  const fb_vector subgraphs = fb_tables(model, MODEL_SUBGRAPHS);
  HK_REQUIRE(subgraphs.count >= 1, "the model has no subgraph");
  return load_subgraph(g, model, fb_table_at(&g->model, subgraphs, 0), at);
}

hk_status graph_load(graph *g) {
  place at = {NULL, 0, NULL};
  hk_verdict verdict = load_model(g, &at);
  if (g->model.damaged) {
    /* Whatever else was found may only follow from this, a need for room too. */
    verdict = (hk_verdict){HK_REFUSED, "the model is damaged: an offset or index is out of range"};
    at.part = at.name = NULL;
    g->needed = 0;
  }
  if (verdict.status == HK_OK || g->needed > g->arena_bytes) return verdict.status;
  if (at.part != NULL) {
    hil_log(at.part);
    log_number(at.index);
    hil_log(at.name != NULL ? ", " : "");
    hil_log(at.name != NULL ? at.name : "");
    hil_log(": ");
  }
  hil_log(verdict.why);
  hil_log("\n");
  return verdict.status;
}

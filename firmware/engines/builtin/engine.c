/* The built-in engine: a small interpreter for .tflite models, on our own kernels. */
#include <string.h>

#include "asan.h"
#include "graph.h"
#include "hil_engine.h"
#include "log.h"
#include "operators.h"

static graph loaded;
static bool is_ready;
static hil_status outcome; /* of running the operators, since the load */

const hil_engine_info *hil_engine_init(void) {
  static const hil_engine_info info = {"builtin", "", "", false};
  is_ready = false;
  return &info;
}

bool hil_engine_has_builtin(int32_t code) { return find_operator(code) != NULL; }

const char *hil_engine_custom_op(size_t index) {
  (void)index;
  return NULL;
}

static hil_status report_no_room(void) {
  hil_log("the arena has ");
  log_number(loaded.arena_bytes);
  hil_log(" bytes, and the model needs at least ");
  log_number(loaded.needed);
  hil_log("\n");
  return HIL_NO_ROOM;
}

static uint32_t capped(size_t bytes) { return bytes > INT32_MAX ? INT32_MAX : (uint32_t)bytes; }

hil_status hil_engine_load(const uint8_t *model, size_t model_bytes, uint8_t *arena,
                           size_t arena_bytes) {
  loaded = (graph){
      .model = {model, capped(model_bytes), false},
      .arena = arena,
      .arena_bytes = capped(arena_bytes),
  };
  outcome = HIL_OK;
  hk_status status = graph_load(&loaded);
  if (outcome != HIL_OK) status = HK_REFUSED;
  is_ready = status == HK_OK && arena_place_tensors(&loaded);
  if (is_ready) return HIL_OK;
  if (arena_is_full(&loaded)) return report_no_room();
  return status == HK_UNSUPPORTED ? HIL_UNSUPPORTED : HIL_REFUSED;
}

size_t hil_engine_arena_used(void) { return loaded.needed; }

size_t hil_engine_arena_peak(void) { return loaded.needed; }

size_t hil_engine_spare(uint8_t **start) {
  if (!is_ready) return 0;
  *start = loaded.arena + loaded.needed;
  return loaded.arena_bytes - loaded.needed;
}

bool hil_engine_tensor(size_t index, hil_tensor *result) {
  if (!is_ready || index >= loaded.main.tensor_count) return false;
  const tensor *t = &loaded.main.tensors[index];
  /* A tensor that nothing writes has no place. */
  *result = (hil_tensor){t->data != NULL ? t->data : loaded.arena, t->data != NULL ? t->bytes : 0,
                         t->view.dims, t->view.rank, t->view.type};
  return true;
}

size_t hil_engine_layer_outputs(size_t layer, const int32_t **indices) {
  if (!is_ready || layer >= loaded.main.node_count) return 0;
  *indices = loaded.main.nodes[layer].outputs;
  return loaded.main.nodes[layer].output_count;
}

bool hil_engine_operand(size_t layer, size_t index, hil_operand *operand) {
  if (!is_ready || layer >= loaded.main.node_count) return false;
  const node *n = &loaded.main.nodes[layer];
  if (index >= n->input_count + n->output_count) return false;
  const int32_t at = index < n->input_count ? n->inputs[index] : n->outputs[index - n->input_count];
  tensor *t = at >= 0 ? &n->tensors[at] : NULL;
  /* An operator's plan may point at its state or its handle. */
  const bool can_move = t != NULL && (t->role == VARYING || t->role == KNOWN);
  *operand = (hil_operand){can_move ? &t->data : NULL, can_move ? t->bytes : 0, at};
  return true;
}

static bool listed_tensor(fb_vector list, size_t index, hil_tensor *result) {
  return is_ready && index < list.count &&
         hil_engine_tensor((size_t)((const int32_t *)list.items)[index], result);
}

bool hil_engine_input(size_t index, hil_tensor *result) {
  return listed_tensor(loaded.main.inputs, index, result);
}

bool hil_engine_output(size_t index, hil_tensor *result) {
  return listed_tensor(loaded.main.outputs, index, result);
}

void fail_invoke(const char *why) {
  if (outcome == HIL_OK) log_finding(&(place){0}, false, why);
  outcome = HIL_REFUSED;
}

/* Kept whole, so that an empty layer runs the very instructions that a real one does. */
static __attribute__((noinline)) hil_status run_nodes(const node *n, uint32_t count) {
  for (; count != 0; count--, n++) {
    hil_layer_begin();
    poison_around(&loaded, n);
    n->run(n);
    unpoison_arena(&loaded, n);
    hil_layer_end();
  }
  return outcome;
}

hil_status hil_engine_invoke(void) {
  if (is_ready) return run_nodes(loaded.main.nodes, loaded.main.node_count);
  hil_log("no model is loaded\n");
  return HIL_REFUSED;
}

hil_status hil_engine_reset(void) {
  for (const tensor *t = loaded.main.tensors; t != loaded.main.tensors + loaded.main.tensor_count;
       t++) {
    if (t->role == STATE) memset(t->data, tensor_zero(&loaded, t), t->bytes);
  }
  reset_resources(&loaded);
  return HIL_OK;
}

void run_nothing(const node *n) { (void)n; }

hil_status hil_engine_empty_layer(void) {
  static const node nothing = {.run = run_nothing};
  return run_nodes(&nothing, 1);
}

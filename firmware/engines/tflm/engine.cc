// The runner's engine interface, on TFLM's MicroInterpreter.
#include <cstring>

#include "arena.h"
#include "hil_engine.h"
#include "log.h"
#include "resolver.h"
#include "rounding.h"
#include "runtime.h"
#include "scratch.h"
#include "tflm_build.h"

extern "C" __attribute__((weak)) void hil_register_kernels(hil::Kernels &kernels);
// TFLM has this only without TF_LITE_STATIC_MEMORY, a macro that moves the fields of its structs.
extern "C" __attribute__((weak)) TfLiteIntArray *TfLiteIntArrayCreate(int size);

namespace hil {
namespace {

#ifdef TF_LITE_STRIP_ERROR_STRINGS
constexpr char kWhySilent[] = ": its library has no error strings";
#else
constexpr char kWhySilent[] = "";
#endif

#ifdef HIL_TFLM_RESOLVER
constexpr char kWhoLacks[] = "the resolver of " HIL_TFLM_RESOLVER_NAME "()";
#else
constexpr char kWhoLacks[] = "this image";
#endif

class Interpreter : public tflite::MicroInterpreter {
 public:
  using MicroInterpreter::MicroInterpreter;

  // GetTensor() would insist on a memory plan that keeps all tensors, and so on another arena.
  TfLiteEvalTensor &EvalTensor(int index) const {
    return *context().GetEvalTensor(&context(), index);
  }
  TfLiteContext &Context() { return const_cast<TfLiteContext &>(context()); }
};

// No destructor runs on these two: it would walk the last model's arena, which is gone by then.
alignas(Arena) uint8_t arena_storage[sizeof(Arena)];
alignas(Interpreter) uint8_t interpreter_storage[sizeof(Interpreter)];

Resolver resolver;
hil_engine_info info = {"tflm", HIL_TFLM_VERSION, "", false};
const tflite::Model *model;
Arena *arena;
Interpreter *interpreter;
compat::Variables *variables;
size_t arena_used;
uint8_t *guard;
size_t guard_bytes;

// A mistake in the build that shows only once it runs, or null.
const char *BuildError() {
  if (resolver.error() != nullptr) return resolver.error();
#ifdef TF_LITE_STATIC_MEMORY
  if (TfLiteIntArrayCreate != nullptr)
    return "the adapter was compiled with TF_LITE_STATIC_MEMORY, and TFLM without it";
#else
  if (TfLiteIntArrayCreate == nullptr)
    return "TFLM was compiled with TF_LITE_STATIC_MEMORY, and the adapter without it";
#endif
#ifdef TFLITE_SINGLE_ROUNDING
  if (info.single_rounding != bool{TFLITE_SINGLE_ROUNDING}) {
    return "--define TFLITE_SINGLE_ROUNDING contradicts how the TFLM library rounds";
  }
#endif
  return nullptr;
}

template <typename Visit>
void ForEachOperator(Visit visit) {
  for (const tflite::SubGraph *subgraph : *model->subgraphs()) {
    if (subgraph->operators() == nullptr) continue;
    for (const tflite::Operator *op : *subgraph->operators()) visit(*op);
  }
}

// TFLM would stop at the first operator that it lacks. This names them all.
bool HasAllOperators() {
  const auto *codes = model->operator_codes();
  bool has_all = true;
  for (size_t index = 0; codes != nullptr && index < codes->size(); index++) {
    const tflite::BuiltinOperator op = tflite::GetBuiltinCode(codes->Get(index));
    const char *custom = flatbuffers::GetCstring(codes->Get(index)->custom_code());
    const bool is_custom = op == tflite::BuiltinOperator_CUSTOM;
    if (resolver.Has(op, custom)) continue;
    bool is_used = false;
    ForEachOperator([&](const tflite::Operator &user) { is_used |= user.opcode_index() == index; });
    if (!is_used) continue;
    Log("%s lacks %s (operator code %d)\n", kWhoLacks,
        is_custom ? custom : tflite::EnumNameBuiltinOperator(op), static_cast<int>(op));
    has_all = false;
  }
  return has_all;
}

bool IsSame(compat::VariableName a, compat::VariableName b) {
  return a.name != nullptr && b.name != nullptr && std::strcmp(a.name, b.name) == 0 &&
         std::strcmp(a.container, b.container) == 0;
}

// Each subgraph that uses a variable has a handle of its own to it.
int CountResourceVariables() {
  int count = 0;
  ForEachOperator([&](const tflite::Operator &op) {
    const compat::VariableName variable = compat::VariableOf(op);
    if (variable.name == nullptr) return;
    const tflite::Operator *first = nullptr;
    ForEachOperator([&](const tflite::Operator &other) {
      if (first == nullptr && IsSame(variable, compat::VariableOf(other))) first = &other;
    });
    count += first == &op;
  });
  return count;
}

size_t CountTensors() {
  size_t count = 0;
  for (const tflite::SubGraph *subgraph : *model->subgraphs()) {
    count += flatbuffers::VectorLength(subgraph->tensors());
  }
  return count;
}

TfLiteStatus Allocate() {
  tflite::MicroAllocator *allocator = arena->CreateAllocator();
  variables = compat::CreateVariables(allocator, CountResourceVariables());
  Interpreter *fresh = compat::Construct<Interpreter>(compat::Newest(), interpreter_storage, model,
                                                      resolver, allocator, variables);
  TF_LITE_ENSURE_STATUS(compat::AllocateTensors(compat::Newest(), *fresh));
  arena_used = fresh->arena_used_bytes();
  guard_bytes = arena->ReserveGuard(&guard);
  interpreter = fresh;
  return kTfLiteOk;
}

TfLiteStatus Invoke() { return interpreter->Invoke(); }

TfLiteStatus Reset() { return compat::Reset(compat::Newest(), *interpreter); }

hil_status NoRoom() {
  Resolver::ResetNesting();
  interpreter = nullptr;
  arena_used = arena->needed();
  Log("TFLM ran out of arena\n");
  return HIL_NO_ROOM;
}

// kTfLiteAbort, by which CIRCULAR_BUFFER skips the rest of an invoke. Older trees have it as -9.
bool IsAbort(int status) { return status == 15 || status == -9; }

hil_status Explain(TfLiteStatus status) {
  if (IsAbort(status)) {
    Log("a kernel ended the invoke early, with status %d\n", static_cast<int>(status));
    return HIL_UNSUPPORTED;
  }
  if (logged == Logged::kNoRoom) return NoRoom();
  if (logged == Logged::kNothing) Log("TFLM failed and gave no reason%s\n", kWhySilent);
  return logged == Logged::kNotSupported ? HIL_UNSUPPORTED : HIL_REFUSED;
}

hil_status Attempt(TfLiteStatus (*step)()) {
  logged = Logged::kNothing;
  if (__builtin_setjmp(out_of_room) != 0) return NoRoom();
  const TfLiteStatus status = step();
  return status == kTfLiteOk ? HIL_OK : Explain(status);
}

bool Means(tflite::TensorType stored, TfLiteType type) {
  TfLiteType converted = kTfLiteNoType;
  return compat::ConvertType(compat::Newest(), stored, &converted) == kTfLiteOk &&
         converted == type;
}

// A kernel may have changed the type that the file stores.
uint8_t SchemaType(TfLiteType type, tflite::TensorType stored) {
  if (Means(stored, type)) return stored;
  for (int other = 0; other <= tflite::TensorType_MAX; other++) {
    if (Means(static_cast<tflite::TensorType>(other), type)) return other;
  }
  return UINT8_MAX;
}

const tflite::Operator *Layer(size_t layer) {
  const auto *operators = model->subgraphs()->Get(0)->operators();
  return layer < flatbuffers::VectorLength(operators) ? operators->Get(layer) : nullptr;
}

// A tensor that no operator touches is given no memory.
size_t BytesOf(const TfLiteEvalTensor &tensor) {
  size_t bytes = 0;
  const bool is_sized = tensor.data.data != nullptr &&
                        tflite::TfLiteEvalTensorByteLength(&tensor, &bytes) == kTfLiteOk;
  return is_sized ? bytes : 0;
}

bool Listed(const flatbuffers::Vector<int32_t> &list, size_t index, hil_tensor *tensor) {
  return index < list.size() && hil_engine_tensor(list.Get(index), tensor);
}

}  // namespace
}  // namespace hil

using namespace hil;

const hil_engine_info *hil_engine_init(void) {
  info.single_rounding = LibraryRoundsOnce();
  resolver.AddStockKernels();
  if (hil_register_kernels != nullptr) hil_register_kernels(resolver);
  info.kernels = resolver.FinishKernelNames();
  if (ForbidHeap != nullptr) ForbidHeap();
  return &info;
}

bool hil_engine_has_builtin(int32_t code) {
  return resolver.FindOp(static_cast<tflite::BuiltinOperator>(code)) != nullptr;
}

const char *hil_engine_custom_op(size_t index) { return resolver.CustomName(index); }

hil_status hil_engine_load(const uint8_t *bytes, size_t model_bytes, uint8_t *arena_start,
                           size_t arena_bytes) {
  interpreter = nullptr;
  arena_used = guard_bytes = 0;
  if (const char *error = BuildError()) {
    Log("%s\n", error);
    return HIL_UNSUPPORTED;
  }
  const bool is_model = model_bytes >= 8 && tflite::ModelBufferHasIdentifier(bytes);
  model = is_model ? tflite::GetModel(bytes) : nullptr;
  if (!is_model || model->subgraphs() == nullptr || model->subgraphs()->size() == 0) {
    Log("this is no .tflite model, or it has no subgraph\n");
    return HIL_REFUSED;
  }
  resolver.Begin();
  if (!HasAllOperators()) return HIL_UNSUPPORTED;
  arena = new (arena_storage) Arena(arena_start, arena_bytes, CountTensors());
  return Attempt(Allocate);
}

size_t hil_engine_arena_used(void) { return arena_used; }

size_t hil_engine_arena_peak(void) { return arena->peak(); }

size_t hil_engine_spare(uint8_t **start) {
  *start = guard;
  return guard_bytes;
}

bool hil_engine_input(size_t index, hil_tensor *tensor) {
  return interpreter != nullptr && Listed(interpreter->inputs(), index, tensor);
}

bool hil_engine_output(size_t index, hil_tensor *tensor) {
  return interpreter != nullptr && Listed(interpreter->outputs(), index, tensor);
}

bool hil_engine_tensor(size_t index, hil_tensor *tensor) {
  if (interpreter == nullptr) return false;
  const auto *stored = model->subgraphs()->Get(0)->tensors();
  if (index >= stored->size()) return false;
  const TfLiteEvalTensor &live = interpreter->EvalTensor(index);
  tensor->data = live.data.uint8;
  tensor->bytes = BytesOf(live);
  tensor->dims = reinterpret_cast<const int32_t *>(live.dims->data);
  tensor->rank = live.dims->size;
  tensor->type = SchemaType(live.type, stored->Get(index)->type());
  return true;
}

size_t hil_engine_layer_outputs(size_t layer, const int32_t **indices) {
  const tflite::Operator *op = Layer(layer);
  if (op == nullptr || op->outputs() == nullptr) return 0;
  *indices = op->outputs()->data();
  return op->outputs()->size();
}

bool hil_engine_operand(size_t layer, size_t index, hil_operand *operand) {
  const tflite::Operator *op = Layer(layer);
  if (op == nullptr) return false;
  if (scratch::Find(interpreter->Context(), layer, &index, operand)) return true;
  const size_t inputs = flatbuffers::VectorLength(op->inputs());
  if (index >= inputs + flatbuffers::VectorLength(op->outputs())) return false;
  const int32_t at = index < inputs ? op->inputs()->Get(index) : op->outputs()->Get(index - inputs);
  *operand = {nullptr, 0, at};
  if (at < 0) return true;
  TfLiteEvalTensor &live = interpreter->EvalTensor(at);
  if (live.type != kTfLiteResource) *operand = {&live.data.uint8, uint32_t(BytesOf(live)), at};
  return true;
}

hil_status hil_engine_invoke(void) { return Attempt(Invoke); }

hil_status hil_engine_reset(void) {
  // The interpreter does not reset the resource variables, which belong to the application.
  if (variables != nullptr && !compat::ResetVariables(compat::Newest(), variables)) {
    Log("this TFLM cannot reset resource variables\n");
    return HIL_UNSUPPORTED;
  }
  return Attempt(Reset);
}

hil_status hil_engine_empty_layer(void) {
  Resolver::InvokeEmpty();
  return HIL_OK;
}

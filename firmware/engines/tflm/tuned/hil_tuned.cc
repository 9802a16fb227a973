// Prepare checks an operator and leaves a plan in the arena. Invoke only follows it.
#include "hil_tuned.h"

#include <algorithm>

#include "../rounding.h"
#include "hk_core.h"
#include "tensorflow/lite/c/builtin_op_data.h"
#include "tensorflow/lite/micro/kernels/kernel_util.h"
#include "tensorflow/lite/micro/micro_context.h"
#include "tensorflow/lite/micro/micro_log.h"

namespace hil {
namespace {

using tflite::micro::GetEvalInput;
using tflite::micro::GetEvalOutput;

constexpr int kAnyCount = -1;

// An eval tensor stays where it is, but gets its data only after every Prepare.
template <typename Plan>
struct Step {
  Plan plan;
  const TfLiteEvalTensor *input;
  TfLiteEvalTensor *output;
};

template <typename T>
T *Allocate(TfLiteContext *context, size_t count = 1) {
  return static_cast<T *>(context->AllocatePersistentBuffer(context, count * sizeof(T)));
}

template <typename Plan>
Step<Plan> *AddStep(TfLiteContext *context, TfLiteNode *node) {
  auto *step = Allocate<Step<Plan>>(context);
  if (step != nullptr)
    *step = {{}, GetEvalInput(context, node, 0), GetEvalOutput(context, node, 0)};
  node->user_data = step;
  return step;
}

template <typename Plan, void (*run)(const Plan *, const void *, void *)>
TfLiteStatus Invoke(TfLiteContext *, TfLiteNode *node) {
  const auto *step = static_cast<const Step<Plan> *>(node->user_data);
  run(&step->plan, step->input->data.data, step->output->data.data);
  return kTfLiteOk;
}

uint8_t KernelType(TfLiteType type) {
  switch (type) {
    case kTfLiteFloat32:
      return HK_FLOAT32;
    case kTfLiteInt32:
      return HK_INT32;
    case kTfLiteUInt8:
      return HK_UINT8;
    case kTfLiteInt64:
      return HK_INT64;
    case kTfLiteBool:
      return HK_BOOL;
    case kTfLiteInt16:
      return HK_INT16;
    case kTfLiteInt8:
      return HK_INT8;
    default:
      return HK_OTHER_TYPE;
  }
}

// During Prepare, only a constant has data.
hk_tensor View(const TfLiteEvalTensor *tensor) {
  return {reinterpret_cast<const int32_t *>(tensor->dims->data), tensor->data.data,
          static_cast<uint8_t>(tensor->dims->size), KernelType(tensor->type)};
}

TfLiteStatus Report(hk_verdict verdict) {
  if (verdict.status == HK_OK) return kTfLiteOk;
  MicroPrintf("%s%s", verdict.status == HK_UNSUPPORTED ? "not supported: " : "", verdict.why);
  return kTfLiteError;
}

TfLiteStatus Require(bool rule, const char *why) {
  return Report({rule ? HK_OK : HK_REFUSED, why});
}

// TFLM takes shapes from the file unchecked, and the kernels count bytes in 32 bits.
TfLiteStatus CheckTensors(TfLiteContext *context, const TfLiteIntArray *list) {
  for (int i = 0; i < list->size; i++) {
    TF_LITE_ENSURE_STATUS(Require(list->data[i] >= 0, "a tensor is missing"));
    const TfLiteIntArray *dims = context->GetEvalTensor(context, list->data[i])->dims;
    bool is_in_range = dims->size <= UINT8_MAX;
    int64_t bytes = sizeof(int64_t);
    for (int axis = 0; is_in_range && axis < dims->size; axis++) {
      TF_LITE_ENSURE_STATUS(Require(dims->data[axis] >= 0, "a dimension is negative"));
      bytes *= std::max(dims->data[axis], 1);
      is_in_range = bytes <= INT32_MAX;
    }
    if (!is_in_range) return Report({HK_UNSUPPORTED, "a tensor this large"});
  }
  return kTfLiteOk;
}

TfLiteStatus CheckNode(TfLiteContext *context, const TfLiteNode *node, int inputs, int outputs) {
  const int outputs_given = node->outputs != nullptr ? node->outputs->size : 0;
  const bool has_inputs = node->inputs != nullptr && node->inputs->size == inputs;
  const bool has_outputs = outputs == kAnyCount ? outputs_given > 0 : outputs_given == outputs;
  TF_LITE_ENSURE_STATUS(Require(has_inputs, "the number of inputs is wrong"));
  TF_LITE_ENSURE_STATUS(Require(has_outputs, "the number of outputs is wrong"));
  TF_LITE_ENSURE_STATUS(CheckTensors(context, node->inputs));
  return CheckTensors(context, node->outputs);
}

// The stored shape lies in the model, which may be in flash, so another shape needs a new array.
TfLiteStatus SetShape(TfLiteContext *context, TfLiteEvalTensor *tensor, const int32_t (&dims)[4]) {
  if (tensor->dims->size == 4 && std::equal(dims, dims + 4, tensor->dims->data)) return kTfLiteOk;
  auto *shape = reinterpret_cast<TfLiteIntArray *>(Allocate<int>(context, 1 + 4));
  TF_LITE_ENSURE(context, shape != nullptr);
  shape->size = 4;
  std::copy(dims, dims + 4, shape->data);
  tensor->dims = shape;
  return kTfLiteOk;
}

template <typename Options, decltype(hk_plan_space_to_depth) *plan>
TfLiteStatus PrepareBlocks(TfLiteContext *context, TfLiteNode *node) {
  TF_LITE_ENSURE_STATUS(CheckNode(context, node, 1, 1));
  auto *step = AddStep<hk_blocks>(context, node);
  TF_LITE_ENSURE(context, step != nullptr);
  const hk_tensor input = View(step->input), output = View(step->output);
  const int32_t block = static_cast<const Options *>(node->builtin_data)->block_size;
  int32_t dims[4];
  TF_LITE_ENSURE_STATUS(Report(plan(&step->plan, &input, &output, block, dims)));
  return SetShape(context, step->output, dims);
}

TfLiteStatus PrepareExpandDims(TfLiteContext *context, TfLiteNode *node) {
  TF_LITE_ENSURE_STATUS(CheckNode(context, node, 2, 1));
  auto *step = AddStep<hk_runs>(context, node);
  TF_LITE_ENSURE(context, step != nullptr);
  const hk_tensor input = View(step->input), output = View(step->output);
  const hk_tensor axis = View(GetEvalInput(context, node, 1));
  return Report(hk_plan_expand_dims(&step->plan, &input, &axis, &output));
}

TfLiteStatus PrepareResizeBilinear(TfLiteContext *context, TfLiteNode *node) {
  TF_LITE_ENSURE_STATUS(CheckNode(context, node, 2, 1));
  auto *step = AddStep<hk_resize>(context, node);
  TF_LITE_ENSURE(context, step != nullptr);
  const hk_tensor input = View(step->input), output = View(step->output);
  const hk_tensor size = View(GetEvalInput(context, node, 1));
  const auto *given = static_cast<const TfLiteResizeBilinearParams *>(node->builtin_data);
  const hk_resize_options options = {given->align_corners, given->half_pixel_centers,
                                     LibraryRoundsOnce()};
  return Report(hk_plan_resize_bilinear(&step->plan, &input, &size, &output, options));
}

struct Split {
  const TfLiteEvalTensor *input;
  const TfLiteEvalTensor *tensors;  // all of the subgraph's, which TFLM keeps in one array
  hk_runs *parts;
};

TfLiteStatus PrepareSplitV(TfLiteContext *context, TfLiteNode *node) {
  TF_LITE_ENSURE_STATUS(CheckNode(context, node, 3, kAnyCount));
  const int count = node->outputs->size;
  auto *split = Allocate<Split>(context);
  auto *parts = Allocate<hk_runs>(context, count);
  TF_LITE_ENSURE(context, split != nullptr && parts != nullptr);
  *split = {GetEvalInput(context, node, 0), context->GetEvalTensor(context, 0), parts};
  node->user_data = split;

  tflite::MicroContext *micro = tflite::GetMicroContext(context);
  uint8_t *temporary = micro->AllocateTempBuffer(count * sizeof(hk_tensor), alignof(hk_tensor));
  TF_LITE_ENSURE(context, temporary != nullptr);
  auto *outputs = reinterpret_cast<hk_tensor *>(temporary);
  for (int i = 0; i < count; i++) outputs[i] = View(GetEvalOutput(context, node, i));
  const hk_tensor input = View(split->input);
  const hk_tensor sizes = View(GetEvalInput(context, node, 1));
  const hk_tensor axis = View(GetEvalInput(context, node, 2));
  const hk_verdict verdict = hk_plan_split_v(parts, &input, &sizes, &axis, outputs, count);
  micro->DeallocateTempBuffer(temporary);
  return Report(verdict);
}

TfLiteStatus InvokeSplitV(TfLiteContext *, TfLiteNode *node) {
  const auto *split = static_cast<const Split *>(node->user_data);
  const TfLiteIntArray *outputs = node->outputs;
  for (int i = 0; i < outputs->size; i++) {
    hk_copy_runs(&split->parts[i], split->input->data.data,
                 split->tensors[outputs->data[i]].data.data);
  }
  return kTfLiteOk;
}

}  // namespace

using tflite::micro::RegisterOp;

TFLMRegistration Register_DEPTH_TO_SPACE() {
  return RegisterOp(nullptr, PrepareBlocks<TfLiteDepthToSpaceParams, hk_plan_depth_to_space>,
                    Invoke<hk_blocks, hk_move_blocks>);
}

TFLMRegistration Register_EXPAND_DIMS() {
  return RegisterOp(nullptr, PrepareExpandDims, Invoke<hk_runs, hk_copy_runs>);
}

TFLMRegistration Register_RESIZE_BILINEAR() {
  return RegisterOp(nullptr, PrepareResizeBilinear, Invoke<hk_resize, hk_resize_bilinear>);
}

TFLMRegistration Register_SPACE_TO_DEPTH() {
  return RegisterOp(nullptr, PrepareBlocks<TfLiteSpaceToDepthParams, hk_plan_space_to_depth>,
                    Invoke<hk_blocks, hk_move_blocks>);
}

TFLMRegistration Register_SPLIT_V() { return RegisterOp(nullptr, PrepareSplitV, InvokeSplitV); }

}  // namespace hil

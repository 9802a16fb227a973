#include "resolver.h"

#include <cstring>
#include <iterator>

#include "hil_engine.h"
#include "tensorflow/lite/micro/micro_allocator.h"
#include "tensorflow/lite/micro/micro_mutable_op_resolver.h"
#if HIL_TFLM_TUNED
#include "tuned/hil_tuned.h"
#endif

namespace hil {
namespace {

using tflite::BuiltinOperator;
using tflite::BuiltinOperator_CUSTOM;
using Parser = tflite::TfLiteBridgeBuiltinParseFunction;

// Operators of nested subgraphs count towards the one that called them.
bool within_operator;

TfLiteStatus DoNothing(TfLiteContext *, TfLiteNode *) { return kTfLiteOk; }

}  // namespace

void Resolver::AddStockKernels() {
  // Only TFLM's resolver knows which kernel and which parser belong to an operator.
  tflite::MicroMutableOpResolver<HIL_TFLM_OPERATOR_COUNT + 1> stock;
#define ADD(method) stock.method();
  HIL_TFLM_OPERATORS(ADD)
#undef ADD
  for (int code = 0; code <= tflite::BuiltinOperator_MAX; code++) {
    const auto op = static_cast<BuiltinOperator>(code);
    if (const auto *kernel = stock.FindOp(op)) Replace(op, *kernel, stock.GetOpDataParser(op));
  }
  static const char *const kCustomNames[] = {HIL_TFLM_CUSTOM_NAMES nullptr};
  for (const char *const *name = kCustomNames; *name != nullptr; name++) {
    if (const auto *kernel = stock.FindOp(*name)) AddCustom(*name, *kernel);
  }
#if HIL_TFLM_TUNED
  Replace(tflite::BuiltinOperator_DEPTH_TO_SPACE, Register_DEPTH_TO_SPACE());
  Replace(tflite::BuiltinOperator_EXPAND_DIMS, Register_EXPAND_DIMS());
  Replace(tflite::BuiltinOperator_RESIZE_BILINEAR, Register_RESIZE_BILINEAR());
  Replace(tflite::BuiltinOperator_SPACE_TO_DEPTH, Register_SPACE_TO_DEPTH());
  Replace(tflite::BuiltinOperator_SPLIT_V, Register_SPLIT_V());
#endif
  std::strcpy(kernel_names_, HIL_TFLM_KERNELS);
}

void Resolver::AddCustom(const char *name, const TFLMRegistration &kernel) {
  Put(BuiltinOperator_CUSTOM, name, kernel, nullptr);
}

void Resolver::Replace(BuiltinOperator op, const TFLMRegistration &kernel, Parser parser) {
  if (parser == nullptr) parser = GetOpDataParser(op);
  if (parser != nullptr && op != BuiltinOperator_CUSTOM) Put(op, nullptr, kernel, parser);
}

void Resolver::Put(int32_t code, const char *name, const TFLMRegistration &kernel, Parser parser) {
  const size_t index = IndexOf(code, name);
  overflowed_ |= index == std::size(entries_);
  if (kernel_names_[0] != '\0') {
    NoteOwn(name != nullptr ? name : tflite::EnumNameBuiltinOperator(BuiltinOperator(code)));
  }
  if (overflowed_) return;
  if (index == count_) count_++;
  Entry &entry = entries_[index] = {kernel, kernel.invoke, parser};
  entry.hooked.builtin_code = code;
  entry.hooked.custom_name = name;
  entry.hooked.invoke = InvokeHooked;
}

void Resolver::NoteOwn(const char *name) {
  constexpr char kMark[] = ",own:";
  overflowed_ |=
      std::strlen(kernel_names_) + sizeof kMark + std::strlen(name) > sizeof kernel_names_;
  if (!overflowed_) std::strcat(std::strcat(kernel_names_, kMark), name);
}

size_t Resolver::IndexOf(int32_t code, const char *name) const {
  for (size_t index = 0; index < count_; index++) {
    const TFLMRegistration &kernel = entries_[index].hooked;
    if (kernel.builtin_code != code) continue;
    if (code != BuiltinOperator_CUSTOM) return index;
    if (name != nullptr && std::strcmp(name, kernel.custom_name) == 0) return index;
  }
  return count_;
}

const TFLMRegistration *Resolver::FindOp(BuiltinOperator op) const {
  const size_t index = IndexOf(op, nullptr);
  return index < count_ ? &entries_[index].hooked : nullptr;
}

const TFLMRegistration *Resolver::FindOp(const char *name) const {
  const size_t index = IndexOf(BuiltinOperator_CUSTOM, name);
  return index < count_ ? &entries_[index].hooked : nullptr;
}

Parser Resolver::GetOpDataParser(BuiltinOperator op) const {
  const size_t index = IndexOf(op, nullptr);
  return index < count_ ? entries_[index].parser : nullptr;
}

const char *Resolver::CustomName(size_t index) const {
  for (size_t i = 0; i < count_; i++) {
    const char *name = entries_[i].hooked.custom_name;
    if (name != nullptr && index-- == 0) return name;
  }
  return nullptr;
}

// noipa: InvokeEmpty() must run the very instructions that a real operator pays for.
__attribute__((noipa)) TfLiteStatus Resolver::InvokeHooked(TfLiteContext *context,
                                                           TfLiteNode *node) {
  static_assert(offsetof(tflite::NodeAndRegistration, node) == 0);
  const auto *kernel = reinterpret_cast<tflite::NodeAndRegistration *>(node)->registration;
  const auto invoke = reinterpret_cast<const Entry *>(kernel)->invoke;
  if (within_operator) return invoke(context, node);
  within_operator = true;
  hil_layer_begin();
  const TfLiteStatus status = invoke(context, node);
  // The outputs of an operator that failed are not to be read.
  if (status == kTfLiteOk) hil_layer_end();
  within_operator = false;
  return status;
}

void Resolver::ResetNesting() { within_operator = false; }

TfLiteStatus Resolver::InvokeEmpty() {
  static constexpr Entry kEmpty = {{}, DoNothing, nullptr};
  static tflite::NodeAndRegistration empty = {{}, &kEmpty.hooked};
  return InvokeHooked(nullptr, &empty.node);
}

}  // namespace hil

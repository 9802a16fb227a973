#include "resolver.h"

#include <cstring>

#include "hil_engine.h"
#include "log.h"
#include "scratch.h"
#include "stock.h"
#ifdef HIL_TFLM_TUNED
#include "tuned/hil_tuned.h"
#endif

#ifdef HIL_TFLM_RESOLVER
HIL_TFLM_DECLARE_RESOLVER(const tflite::MicroOpResolver &)
#endif

namespace hil {
namespace {

using tflite::BuiltinOperator;
using tflite::BuiltinOperator_CUSTOM;

#ifdef HIL_TFLM_RESOLVER
constexpr size_t kOwnKernels = 64;
#else
constexpr size_t kOwnKernels = 16;
#endif
constexpr size_t kRoom = stock::kCount + kOwnKernels;

// Operators of nested subgraphs count towards the one that called them.
bool within_operator;
char ignored_names[128];

TfLiteStatus DoNothing(TfLiteContext *, TfLiteNode *) { return kTfLiteOk; }

// Appends both, or else nothing.
template <size_t kBytes>
bool Append(char (&list)[kBytes], const char *prefix, const char *name) {
  const bool fits = std::strlen(list) + std::strlen(prefix) + std::strlen(name) < kBytes;
  if (fits) std::strcat(std::strcat(list, prefix), name);
  return fits;
}

}  // namespace

Resolver::Entry Resolver::entries_[kRoom];

void Resolver::AddStockKernels() {
  // Only TFLM's resolver knows which kernel and which parser belong to an operator.
  tflite::MicroMutableOpResolver<stock::kCount + 1> theirs;
  // It cannot list its kernels, but keeps them in one array. This one shows where that begins.
  Registration marker = {};
  theirs.AddCustom("", &marker);
  stock::AddAll(theirs);
  const Registration *kernels = theirs.FindOp("");
  for (size_t index = 1; index < theirs.GetRegistrationLength(); index++) {
    const Registration &kernel = kernels[index];
    const auto op = static_cast<BuiltinOperator>(kernel.builtin_code);
    if (op == BuiltinOperator_CUSTOM) {
      AddCustom(kernel.custom_name, kernel);
    } else {
      Replace(op, kernel, theirs.GetOpDataParser(op));
    }
  }
#ifdef HIL_TFLM_TUNED
#define REPLACE(name) Replace(tflite::BuiltinOperator_##name, Register_##name());
  HIL_TFLM_TUNED(REPLACE)
#undef REPLACE
#endif
  std::strcpy(kernel_names_, HIL_TFLM_KERNELS);
#ifdef HIL_TFLM_RESOLVER
  users_ = &::HIL_TFLM_RESOLVER();
  std::strcat(kernel_names_, ",resolver:" HIL_TFLM_RESOLVER_NAME);
#endif
}

void Resolver::Begin() {
  count_ = lasting_;
  scratch::Forget();
}

bool Resolver::Has(BuiltinOperator op, const char *name) {
  const bool is_custom = op == BuiltinOperator_CUSTOM;
  if (IndexOf(op, name) < count_) return true;
  if (users_ == nullptr || count_ == kRoom || (is_custom && name == nullptr)) return false;
  const Registration *kernel = is_custom ? users_->FindOp(name) : users_->FindOp(op);
  if (kernel == nullptr) return false;
  Put(op, kernel->custom_name, *kernel, is_custom ? nullptr : users_->GetOpDataParser(op));
  return true;
}

void Resolver::AddCustom(const char *name, const Registration &kernel) {
  PutLasting(BuiltinOperator_CUSTOM, name, kernel, nullptr);
}

__attribute__((cold)) void Resolver::Replace(BuiltinOperator op, const Registration &kernel,
                                             Parser parser) {
  if (parser == nullptr) parser = GetOpDataParser(op);
  if (parser == nullptr && users_ != nullptr) parser = users_->GetOpDataParser(op);
  if (parser != nullptr && op != BuiltinOperator_CUSTOM) {
    PutLasting(op, nullptr, kernel, parser);
  } else if (has_stock()) {
    Append(ignored_names, ",ignored:", tflite::EnumNameBuiltinOperator(op));
  }
}

__attribute__((cold)) void Resolver::PutLasting(int32_t code, const char *name,
                                                const Registration &kernel, Parser parser) {
  const char *shown =
      name != nullptr ? name : tflite::EnumNameBuiltinOperator(BuiltinOperator(code));
  if (IndexOf(code, name) == kRoom) {
    error_ = "hil_register_kernels() adds more kernels than the image has room for";
  } else if (has_stock() && !Append(kernel_names_, ",own:", shown)) {
    error_ =
        "the names of the kernels in hil_register_kernels() take more than 255 bytes; "
        "divide the kernels between two images";
  } else {
    Put(code, name, kernel, parser);
  }
  lasting_ = count_;
}

void Resolver::Put(int32_t code, const char *name, const Registration &kernel, Parser parser) {
  const size_t index = IndexOf(code, name);
  if (index == count_) count_++;
  Entry &entry = entries_[index] = {kernel, kernel.invoke, kernel.prepare, parser};
  entry.hooked.builtin_code = code;
  entry.hooked.custom_name = name;
  entry.hooked.prepare = PrepareHooked;
  entry.hooked.invoke = InvokeHooked;
}

const char *Resolver::FinishKernelNames() {
  Append(kernel_names_, "", ignored_names);
  return kernel_names_;
}

size_t Resolver::IndexOf(int32_t code, const char *name) const {
  for (size_t index = 0; index < count_; index++) {
    const Registration &kernel = entries_[index].hooked;
    if (kernel.builtin_code != code) continue;
    if (code != BuiltinOperator_CUSTOM) return index;
    if (name != nullptr && std::strcmp(name, kernel.custom_name) == 0) return index;
  }
  return count_;
}

const Registration *Resolver::FindOp(BuiltinOperator op) const {
  const size_t index = IndexOf(op, nullptr);
  return index < count_ ? &entries_[index].hooked : nullptr;
}

const Registration *Resolver::FindOp(const char *name) const {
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

inline const Resolver::Entry &Resolver::EntryOf(TfLiteNode *node) {
  static_assert(offsetof(tflite::NodeAndRegistration, node) == 0, "a node leads to its kernel");
  const auto *kernel = reinterpret_cast<tflite::NodeAndRegistration *>(node)->registration;
  return *reinterpret_cast<const Entry *>(kernel);
}

TfLiteStatus Resolver::PrepareHooked(TfLiteContext *context, TfLiteNode *node) {
  const TfLiteStatus status = scratch::Prepare(EntryOf(node).prepare, context, node);
  if (status == kTfLiteOk) logged = Logged::kNothing;
  return status;
}

// noipa: InvokeEmpty() must run the very instructions that a real operator pays for.
__attribute__((noipa)) TfLiteStatus Resolver::InvokeHooked(TfLiteContext *context,
                                                           TfLiteNode *node) {
  const auto invoke = EntryOf(node).invoke;
  if (within_operator) return invoke(context, node);
  within_operator = true;
  hil_layer_begin();
  const TfLiteStatus status = invoke(context, node);
  // The outputs of an operator that failed are not to be read.
  if (status == kTfLiteOk) {
    hil_layer_end();
    logged = Logged::kNothing;
  }
  within_operator = false;
  return status;
}

void Resolver::ResetNesting() { within_operator = false; }

TfLiteStatus Resolver::InvokeEmpty() {
  static constexpr Entry kEmpty = {{}, DoNothing, nullptr, nullptr};
  static tflite::NodeAndRegistration empty = {{}, &kEmpty.hooked};
  return InvokeHooked(nullptr, &empty.node);
}

}  // namespace hil

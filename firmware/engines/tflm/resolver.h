// The image's operators. Each runs between the runner's layer hooks.
//
// TFLM's profiler would do for the hooks, but a library without error strings never calls it.
#ifndef HIL_TFLM_RESOLVER_H
#define HIL_TFLM_RESOLVER_H

#include "hil_kernels.h"
#include "tflm_build.h"

namespace hil {

class Resolver final : public tflite::MicroOpResolver, public Kernels {
 public:
  // Adds the library's kernels that the build chose, and then the tuned ones.
  void AddStockKernels();

  void AddCustom(const char *name, const TFLMRegistration &kernel) override;
  void Replace(tflite::BuiltinOperator op, const TFLMRegistration &kernel,
               tflite::TfLiteBridgeBuiltinParseFunction parser = nullptr) override;

  const TFLMRegistration *FindOp(tflite::BuiltinOperator op) const override;
  const TFLMRegistration *FindOp(const char *name) const override;
  tflite::TfLiteBridgeBuiltinParseFunction GetOpDataParser(
      tflite::BuiltinOperator op) const override;

  const char *CustomName(size_t index) const;
  // Such as "cmsis-nn,tuned,own:ADD". The host must not take a user's kernel for TFLM's.
  const char *kernel_names() const { return kernel_names_; }
  bool overflowed() const { return overflowed_; }

  // For after a jump out of the middle of an operator.
  static void ResetNesting();
  // Runs an operator that does nothing, by the road that all others take.
  static TfLiteStatus InvokeEmpty();

 private:
  static constexpr size_t kOwnKernels = 16;

  struct Entry {
    TFLMRegistration hooked;  // first, so that TFLM's pointer to it leads back to the entry
    decltype(TFLMRegistration::invoke) invoke;
    tflite::TfLiteBridgeBuiltinParseFunction parser;
  };

  static TfLiteStatus InvokeHooked(TfLiteContext *context, TfLiteNode *node);
  // A custom operator has the code CUSTOM and a name. Returns count_ if there is no such entry.
  size_t IndexOf(int32_t code, const char *name) const;
  void Put(int32_t code, const char *name, const TFLMRegistration &kernel,
           tflite::TfLiteBridgeBuiltinParseFunction parser);
  void NoteOwn(const char *name);

  Entry entries_[HIL_TFLM_OPERATOR_COUNT + kOwnKernels];
  size_t count_ = 0;
  char kernel_names_[256] = {};  // empty while the stock kernels are added
  bool overflowed_ = false;
};

}  // namespace hil

#endif

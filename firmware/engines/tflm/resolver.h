// The image's operators. Each runs between the runner's layer hooks.
//
// TFLM's profiler would do for the hooks, but a library without error strings never calls it.
#ifndef HIL_TFLM_RESOLVER_H
#define HIL_TFLM_RESOLVER_H

#include "hil_kernels.h"

namespace hil {

class Resolver final : public tflite::MicroOpResolver, public Kernels {
 public:
  // Adds the library's kernels that the build chose, and then the tuned ones.
  void AddStockKernels();
  // Before a load. With a resolver of the user's, the last model's operators are forgotten,
  void Begin();
  // and each of this model's is taken from there. A custom one has the code CUSTOM and a name.
  bool Has(tflite::BuiltinOperator op, const char *name);

  void AddCustom(const char *name, const Registration &kernel) override;
  void Replace(tflite::BuiltinOperator op, const Registration &kernel,
               Parser parser = nullptr) override;

  const Registration *FindOp(tflite::BuiltinOperator op) const override;
  const Registration *FindOp(const char *name) const override;
  Parser GetOpDataParser(tflite::BuiltinOperator op) const override;

  const char *CustomName(size_t index) const;
  // Such as "cmsis-nn,tuned,own:ADD". The host must not take a user's kernel for TFLM's.
  // "ignored:MUL" follows, as far as there is room, for a kernel that came without a parser.
  const char *FinishKernelNames();
  void operator delete(void *) {}
  // Why a kernel of the user's could not be taken, or null.
  const char *error() const { return error_; }

  // For after a jump out of the middle of an operator.
  static void ResetNesting();
  // Runs an operator that does nothing, by the road that all others take.
  static TfLiteStatus InvokeEmpty();

 private:
  struct Entry {
    Registration hooked;  // first, so that TFLM's pointer to it leads back to the entry
    decltype(Registration::invoke) invoke;
    decltype(Registration::prepare) prepare;
    Parser parser;
  };

  static TfLiteStatus InvokeHooked(TfLiteContext *context, TfLiteNode *node);
  static TfLiteStatus PrepareHooked(TfLiteContext *context, TfLiteNode *node);
  static const Entry &EntryOf(TfLiteNode *node);
  // Returns count_ if there is no such entry.
  size_t IndexOf(int32_t code, const char *name) const;
  void Put(int32_t code, const char *name, const Registration &kernel, Parser parser);
  void PutLasting(int32_t code, const char *name, const Registration &kernel, Parser parser);
  // The names are empty while the stock kernels are added.
  bool has_stock() const { return kernel_names_[0] != '\0'; }

  static Entry entries_[];  // an image has one resolver
  size_t count_ = 0;
  size_t lasting_ = 0;  // those that were added at boot
  const tflite::MicroOpResolver *users_ = nullptr;
  char kernel_names_[256] = {};
  const char *error_ = nullptr;
};

}  // namespace hil

#endif

// Failures that could be taken for limits, and a builtin that is given without its parser.
#include "hil_kernels.h"
#include "tensorflow/lite/micro/kernels/kernel_util.h"

namespace {

TfLiteStatus Succeed(TfLiteContext *, TfLiteNode *) { return kTfLiteOk; }

TfLiteStatus Warn(TfLiteContext *, TfLiteNode *) {
  MicroPrintf("The fast path is not supported, so the slow one is taken.");
  return kTfLiteOk;
}

TfLiteStatus Decline(TfLiteContext *, TfLiteNode *) {
  MicroPrintf("Type FLOAT32 not supported, as kernel.h says.");
  return kTfLiteError;
}

TfLiteStatus TimeOut(TfLiteContext *, TfLiteNode *) {
  MicroPrintf("The DMA timed out.");
  return kTfLiteError;
}

TfLiteStatus CheckFlag(TfLiteContext *context, TfLiteNode *node) {
  const bool has_support = node == nullptr;
  TF_LITE_ENSURE(context, has_support);
  return kTfLiteOk;
}

template <int kStatus>
TfLiteStatus Return(TfLiteContext *, TfLiteNode *) {
  return static_cast<TfLiteStatus>(kStatus);
}

#line 1 "/sdk/board support/kernel.cpp"

TfLiteStatus CheckSize(TfLiteContext *context, TfLiteNode *node) {
  TF_LITE_ENSURE_MSG(context, node == nullptr, "The sizes differ.");
  return kTfLiteOk;
}

TfLiteStatus CheckType(TfLiteContext *context, TfLiteNode *node) {
  TF_LITE_ENSURE_MSG(context, node == nullptr, "Only int8/int16 is supported.");
  return kTfLiteOk;
}

}  // namespace

void hil_register_kernels(hil::Kernels &kernels) {
  using tflite::micro::RegisterOp;
  kernels.AddCustom("WARN", RegisterOp(nullptr, nullptr, Warn));
  kernels.AddCustom("DECLINE", RegisterOp(nullptr, nullptr, Decline));
  kernels.AddCustom("TIME_OUT", RegisterOp(nullptr, nullptr, TimeOut));
  kernels.AddCustom("WARN_EARLY", RegisterOp(nullptr, Warn, Succeed));
  kernels.AddCustom("TIME_OUT_EARLY", RegisterOp(nullptr, TimeOut, Succeed));
  kernels.AddCustom("CHECK_FLAG", RegisterOp(nullptr, nullptr, CheckFlag));
  kernels.AddCustom("CHECK_SIZE", RegisterOp(nullptr, nullptr, CheckSize));
  kernels.AddCustom("CHECK_TYPE", RegisterOp(nullptr, nullptr, CheckType));
  kernels.AddCustom("VENDOR_STATUS", RegisterOp(nullptr, nullptr, Return<-1>));
  kernels.AddCustom("END_EARLY", RegisterOp(nullptr, nullptr, Return<15>));  // kTfLiteAbort
  kernels.Replace(tflite::BuiltinOperator_RELU, RegisterOp(nullptr, nullptr, Succeed));
}

#include "hil_kernels.h"
#include "tensorflow/lite/micro/kernels/kernel_util.h"
#include "tensorflow/lite/micro/micro_utils.h"

namespace {

template <float (*function)(float)>
TfLiteStatus Map(TfLiteContext *context, TfLiteNode *node) {
  const TfLiteEvalTensor *input = tflite::micro::GetEvalInput(context, node, 0);
  TfLiteEvalTensor *output = tflite::micro::GetEvalOutput(context, node, 0);
  if (input->type != kTfLiteFloat32) {
    MicroPrintf("Type %s not supported.", TfLiteTypeGetName(input->type));
    return kTfLiteError;
  }
  for (int i = 0; i < tflite::ElementCount(*input->dims); i++) {
    output->data.f[i] = function(input->data.f[i]);
  }
  return kTfLiteOk;
}

float Halve(float x) { return x / 2; }
float Relu(float x) { return x < 0 ? 0 : x; }

}  // namespace

void hil_register_kernels(hil::Kernels &kernels) {
  using tflite::micro::RegisterOp;
  kernels.AddCustom("HALVE", RegisterOp(nullptr, nullptr, Map<Halve>));
  kernels.Replace(tflite::BuiltinOperator_RELU, RegisterOp(nullptr, nullptr, Map<Relu>));
}

// The manual's kernels and its lines for the tuned ones, and operators that misbehave.
#define TF_LITE_MCU_DEBUG_LOG  // as in TFLM's own Cortex-M build
#undef NDEBUG
#include <cassert>
#include <cstdlib>
#include <cstring>

#include "hil_kernels.h"
#define hil_register_kernels RegisterTheManualsKernels
#include "my_kernels.cc"
#undef hil_register_kernels

#include "tensorflow/lite/micro/micro_mutable_op_resolver.h"
#include "tuned/hil_tuned.h"

namespace {

TfLiteStatus Abort(TfLiteContext *, TfLiteNode *) { abort(); }

TfLiteStatus Assert(TfLiteContext *, TfLiteNode *node) {
  assert(node == nullptr);
  return kTfLiteOk;
}

TfLiteStatus Check(TfLiteContext *, TfLiteNode *node) {
  TFLITE_CHECK(node == nullptr);
  return kTfLiteOk;
}

TfLiteStatus Malloc(TfLiteContext *, TfLiteNode *node) {
  node->user_data = malloc(8);
  return kTfLiteOk;
}

TfLiteStatus Complain(TfLiteContext *, TfLiteNode *) {
  MicroPrintf("%s %d %5u %lld %x %c %.2f 100%%", "no:", -3, 4u, -(1ll << 40), 255, 'z', -1.25);
  return kTfLiteError;
}

TfLiteStatus Overrun(TfLiteContext *context, TfLiteNode *node) {
  for (int i = 0; i < 8; i++) tflite::micro::GetEvalOutput(context, node, 0)->data.f[4 + i] = 1;
  return kTfLiteOk;
}

TfLiteStatus HalveWithTemporary(TfLiteContext *context, TfLiteNode *node) {
  tflite::MicroContext *micro = tflite::GetMicroContext(context);
  micro->DeallocateTempTfLiteTensor(micro->AllocateTempInputTensor(node, 0));
  return Map<Halve>(context, node);
}

TfLiteStatus AskForScratch(TfLiteContext *context, TfLiteNode *node) {
  int index;
  TF_LITE_ENSURE_STATUS(context->RequestScratchBufferInArena(context, 32, &index));
  node->user_data = reinterpret_cast<void *>(index);
  return kTfLiteOk;
}

TfLiteStatus ReadPastScratch(TfLiteContext *context, TfLiteNode *node) {
  void *scratch = context->GetScratchBuffer(context, reinterpret_cast<int>(node->user_data));
  static_cast<void>(static_cast<volatile uint8_t *>(scratch)[32] + 0);
  return Map<Halve>(context, node);
}

TfLiteStatus ReadPastInput(TfLiteContext *context, TfLiteNode *node) {
  const volatile float *values = tflite::micro::GetEvalInput(context, node, 0)->data.f;
  static_cast<void>(values[4] + 0);
  return Map<Halve>(context, node);
}

// 3 instructions for each of 1000 rounds.
TfLiteStatus Spin(TfLiteContext *, TfLiteNode *) {
  int rounds = 1000;
  __asm volatile("1: nop\n subs %0, #1\n bne 1b" : "+l"(rounds)::"cc");
  return kTfLiteOk;
}

}  // namespace

void hil_register_kernels(hil::Kernels &kernels) {
  RegisterTheManualsKernels(kernels);
  const auto add = [&](const char *name, decltype(Abort) *invoke) {
    kernels.AddCustom(name, tflite::micro::RegisterOp(nullptr, nullptr, invoke));
  };
  add("ABORT", Abort);
  add("ASSERT", Assert);
  add("CHECK", Check);
  add("MALLOC", Malloc);
  add("COMPLAIN", Complain);
  add("OVERRUN", Overrun);
  add("TEMPORARY", HalveWithTemporary);
  add("SPIN", Spin);
  add("PAST_INPUT", ReadPastInput);
  kernels.AddCustom("PAST_SCRATCH",
                    tflite::micro::RegisterOp(nullptr, AskForScratch, ReadPastScratch));

#ifndef ADD_TAKES_NO_KERNEL  // as in older trees
  tflite::MicroMutableOpResolver<5> resolver;
  resolver.AddDepthToSpace(hil::Register_DEPTH_TO_SPACE());
  resolver.AddExpandDims(hil::Register_EXPAND_DIMS());
  resolver.AddResizeBilinear(hil::Register_RESIZE_BILINEAR());
  resolver.AddSpaceToDepth(hil::Register_SPACE_TO_DEPTH());
  resolver.AddSplitV(hil::Register_SPLIT_V());
  kernels.Replace(tflite::BuiltinOperator_SPLIT_V,
                  *resolver.FindOp(tflite::BuiltinOperator_SPLIT_V));
#endif
}

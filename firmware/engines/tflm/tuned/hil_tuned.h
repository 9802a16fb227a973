// The five core kernels as ordinary TFLM registrations, for any op resolver:
//   resolver.AddSplitV(hil::Register_SPLIT_V());
// They need hil_tuned.cc and firmware/kernels/core/*.c, and nothing of the runner.
#ifndef HIL_TUNED_H
#define HIL_TUNED_H

#include "tensorflow/lite/micro/micro_common.h"

namespace hil {

TFLMRegistration Register_DEPTH_TO_SPACE();
TFLMRegistration Register_EXPAND_DIMS();
TFLMRegistration Register_RESIZE_BILINEAR();
TFLMRegistration Register_SPACE_TO_DEPTH();
TFLMRegistration Register_SPLIT_V();

}  // namespace hil

#endif

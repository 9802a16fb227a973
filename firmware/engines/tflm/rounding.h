#ifndef HIL_TFLM_ROUNDING_H
#define HIL_TFLM_ROUNDING_H

#include <cstdint>

namespace tflite {
// Declared here, so that the call reaches the library and never a copy inlined from a header.
int32_t MultiplyByQuantizedMultiplier(int32_t x, int32_t quantized_multiplier, int shift);
}  // namespace tflite

namespace hil {

// TFLITE_SINGLE_ROUNDING leaves no mark on a library's symbols, so ask its arithmetic:
// -2 * 1/2 * 2^-1 is a tie, which single rounding takes up to 0 and the default down to -1.
inline bool LibraryRoundsOnce() {
  return tflite::MultiplyByQuantizedMultiplier(int32_t{-2}, int32_t{1} << 30, -1) == 0;
}

}  // namespace hil

#endif

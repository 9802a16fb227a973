/* The inner steps of the kernels that have weights. Sums are unsigned, so that they may wrap. */
#ifndef HK_WEIGHTED_H
#define HK_WEIGHTED_H

#include <stddef.h>

#include "fixed.h"

static inline uint32_t hk_dot(uint32_t sum, const int8_t *input, int32_t offset,
                              const int8_t *weights, uint32_t count) {
  const int8_t *const end = input + count;
  for (uint32_t fours = count / 4; fours != 0; fours--) {
    sum += (uint32_t)((input[0] + offset) * weights[0]);
    sum += (uint32_t)((input[1] + offset) * weights[1]);
    sum += (uint32_t)((input[2] + offset) * weights[2]);
    sum += (uint32_t)((input[3] + offset) * weights[3]);
    input += 4;
    weights += 4;
  }
  while (input != end) sum += (uint32_t)((*input++ + offset) * *weights++);
  return sum;
}

static inline int8_t hk_finish(const hk_weighting *weighting, const int32_t *bias, uint32_t channel,
                               uint32_t sum) {
  if (bias != NULL) sum += (uint32_t)bias[channel];
  const hk_factor factor = weighting->factors[channel * weighting->factor_step];
  return (int8_t)hk_place(hk_rescale((int32_t)sum, factor), weighting->range);
}

#endif

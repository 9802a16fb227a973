#include "operators.h"

static const operator_kind kinds[] = {
    {"ADD", prepare_add, 0, 11, 2, 2, 1},
    {"AVERAGE_POOL_2D", prepare_average_pool, 1, 5, 1, 1, 1},
    {"CONCATENATION", prepare_concatenation, 2, 10, 1, MANY, 1},
    {"CONV_2D", prepare_conv, 3, 1, 2, 3, 1},
    {"DEPTHWISE_CONV_2D", prepare_depthwise, 4, 2, 2, 3, 1},
    {"DEPTH_TO_SPACE", prepare_depth_to_space, 5, 94, 1, 1, 1},
    {"DEQUANTIZE", prepare_dequantize, 6, 38, 1, 1, 1},
    {"FULLY_CONNECTED", prepare_dense, 9, 8, 2, 3, 1},
    {"LOGISTIC", prepare_logistic, 14, 0, 1, 1, 1},
    {"MAX_POOL_2D", prepare_max_pool, 17, 5, 1, 1, 1},
    {"RESHAPE", prepare_reshape, 22, 17, 1, 2, 1},
    {"RESIZE_BILINEAR", prepare_resize_bilinear, 23, 15, 2, 2, 1},
    {"SOFTMAX", prepare_softmax, 25, 9, 1, 1, 1},
    {"SPACE_TO_DEPTH", prepare_space_to_depth, 26, 19, 1, 1, 1},
    {"PAD", prepare_pad, 34, 22, 2, 3, 1},
    {"EXPAND_DIMS", prepare_expand_dims, 70, 52, 2, 2, 1},
    {"SPLIT_V", prepare_split_v, 102, 79, 3, 3, MANY},
    {"QUANTIZE", prepare_quantize, 114, 89, 1, 1, 1},
};

const operator_kind *find_operator(int32_t code) {
  for (size_t i = 0; i < sizeof kinds / sizeof kinds[0]; i++) {
    if (kinds[i].code == code) return &kinds[i];
  }
  return NULL;
}

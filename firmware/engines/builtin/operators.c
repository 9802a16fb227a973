#include "operators.h"

/* Name, preparer, code, options type, least and most inputs, most outputs, output shape. */
static const operator_kind kinds[] = {
    {"ADD", prepare_add, 0, 11, 2, 2, 1, STORED},
    {"AVERAGE_POOL_2D", prepare_average_pool, 1, 5, 1, 1, 1, STORED},
    {"CONCATENATION", prepare_concatenation, 2, 10, 1, MANY, 1, STORED},
    {"CONV_2D", prepare_conv, 3, 1, 2, 3, 1, STORED},
    {"DEPTHWISE_CONV_2D", prepare_depthwise, 4, 2, 2, 3, 1, STORED},
    {"DEPTH_TO_SPACE", prepare_depth_to_space, 5, 94, 1, 1, 1, WORKED_OUT},
    {"DEQUANTIZE", prepare_dequantize, 6, 38, 1, 1, 1, STORED},
    {"FULLY_CONNECTED", prepare_dense, 9, 8, 2, 3, 1, STORED},
    {"LOGISTIC", prepare_logistic, 14, 0, 1, 1, 1, STORED},
    {"MAX_POOL_2D", prepare_max_pool, 17, 5, 1, 1, 1, STORED},
    {"RESHAPE", prepare_reshape, 22, 17, 1, 2, 1, STORED},
    {"RESIZE_BILINEAR", prepare_resize_bilinear, 23, 15, 2, 2, 1, STORED},
    {"SOFTMAX", prepare_softmax, 25, 9, 1, 1, 1, STORED},
    {"SPACE_TO_DEPTH", prepare_space_to_depth, 26, 19, 1, 1, 1, WORKED_OUT},
    {"PAD", prepare_pad, 34, 22, 2, 3, 1, STORED},
    {"EXPAND_DIMS", prepare_expand_dims, 70, 52, 2, 2, 1, STORED},
    {"SPLIT_V", prepare_split_v, 102, 79, 3, 3, MANY, STORED},
    {"QUANTIZE", prepare_quantize, 114, 89, 1, 1, 1, STORED},
};

const operator_kind *find_operator(int32_t code) {
  for (size_t i = 0; i < sizeof kinds / sizeof kinds[0]; i++) {
    if (kinds[i].code == code) return &kinds[i];
  }
  return NULL;
}

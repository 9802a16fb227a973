/* The five core kernels, for any engine. Their sources are the .c files of core/.
 *
 * A plan function checks an operator against its rules and works out, once, all that does not
 * depend on the data. A plan is plain data and points to nothing. Running it cannot fail and
 * needs no scratch memory. Tensors are aligned to their element size and do not overlap.
 *
 * The caller checks how many inputs and outputs the operator has. */
#ifndef HK_CORE_H
#define HK_CORE_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* TensorType of the .tflite schema. TfLiteType is numbered differently. */
enum {
  HK_FLOAT32 = 0,
  HK_INT32 = 2,
  HK_UINT8 = 3,
  HK_INT64 = 4,
  HK_BOOL = 6,
  HK_INT16 = 7,
  HK_INT8 = 9,
  HK_OTHER_TYPE = 255,
};

/* No dimension is negative, and the tensor holds less than 2 GB. */
typedef struct {
  const int32_t *dims;
  const void *constant; /* the data if the model holds it, or else NULL */
  uint8_t rank;
  uint8_t type;
} hk_tensor;

typedef enum {
  HK_OK = 0,
  HK_REFUSED = 1,     /* the operator breaks a rule */
  HK_UNSUPPORTED = 2, /* it may be valid, but the kernel lacks its type or option */
} hk_status;

typedef struct {
  hk_status status;
  const char *why; /* a string literal, or NULL with HK_OK */
} hk_verdict;

/* Equal runs of bytes on a grid: each of `planes` planes has `rows` runs. */
typedef struct {
  uint32_t bytes, rows, planes;
  uint32_t from_start, from_row, from_plane; /* where the first run is, and the steps in bytes */
  uint32_t to_start, to_row, to_plane;
} hk_runs;

void hk_copy_runs(const hk_runs *runs, const void *from, void *to);

/* SPACE_TO_DEPTH and DEPTH_TO_SPACE. The output's stored shape is ignored: the caller gives it
 * `output_dims`. */
typedef struct {
  hk_runs runs; /* those of the first row of every block */
  uint32_t block;
  uint32_t from_step, to_step; /* to the next row of a block */
} hk_blocks;

hk_verdict hk_plan_space_to_depth(hk_blocks *plan, const hk_tensor *input, const hk_tensor *output,
                                  int32_t block, int32_t output_dims[4]);
hk_verdict hk_plan_depth_to_space(hk_blocks *plan, const hk_tensor *input, const hk_tensor *output,
                                  int32_t block, int32_t output_dims[4]);
void hk_move_blocks(const hk_blocks *plan, const void *input, void *output);

/* EXPAND_DIMS. hk_copy_runs() runs the plan. */
hk_verdict hk_plan_expand_dims(hk_runs *plan, const hk_tensor *input, const hk_tensor *axis,
                               const hk_tensor *output);

/* SPLIT_V. `parts` and `outputs` have `count` entries each. To run it, call
 * hk_copy_runs(&parts[i], input, output i) for each. */
hk_verdict hk_plan_split_v(hk_runs *parts, const hk_tensor *input, const hk_tensor *sizes,
                           const hk_tensor *axis, const hk_tensor *outputs, uint32_t count);

/* RESIZE_BILINEAR. */
typedef struct {
  bool align_corners;
  bool half_pixel_centers;
  bool single_rounding; /* ties go upward, as under TFLITE_SINGLE_ROUNDING */
} hk_resize_options;

typedef struct {
  int32_t inputs, outputs; /* pixels along the axis */
  uint32_t pitch;          /* bytes from one input pixel to the next */
  int32_t start, step;     /* integer types: input coordinates with 10 fraction bits */
  float centre, scale;     /* float32: the coordinate is (index + centre) * scale - centre */
} hk_resize_axis;

typedef struct {
  hk_resize_axis y, x;
  uint32_t batches, channels;
  uint8_t type;
  bool single_rounding;
} hk_resize;

hk_verdict hk_plan_resize_bilinear(hk_resize *plan, const hk_tensor *input, const hk_tensor *size,
                                   const hk_tensor *output, hk_resize_options options);
void hk_resize_bilinear(const hk_resize *plan, const void *input, void *output);

#ifdef __cplusplus
}
#endif

#endif

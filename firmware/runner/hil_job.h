/* Calls the engine, and measures and checks each call. */
#ifndef HIL_JOB_H
#define HIL_JOB_H

#include "hil_memory.h"

/* Raw counter readings. The host takes the overhead off, since under an emulator each must first
 * be rounded to whole instructions. */
typedef struct {
  uint64_t invoke;
  uint64_t bare;        /* an invoke that does nothing */
  uint64_t hooks;       /* an invoke of one empty layer */
  uint64_t empty_layer; /* that layer's own count */
} hil_counts;

typedef struct {
  hil_reply_status status;
  hil_finding finding;
  uint32_t arena_used;
  uint32_t arena_peak;
  uint32_t stack_used;
  uint32_t layers; /* that have ended */
  hil_counts counts;
} hil_outcome;

/* A hil_progress, where a fault handler or a debugger can read it. */
extern volatile uint32_t hil_job_progress;

void hil_job_forget(void);
bool hil_job_is_loaded(void);
const hil_layout *hil_job_layout(void);
/* What the MPU stopped, if the address is in or beside the model, or beside an operand. */
hil_finding hil_job_find_access(uint32_t address);
const hil_outcome *hil_job_outcome(void);

void hil_job_load(const hil_layout *layout);
/* `modes` are of hil_mode. Once `pause_at` layers have ended, `pause` is called, and returns the
 * next such number. With 0 it is never called. */
void hil_job_invoke(uint8_t modes, uint32_t pause_at, uint32_t (*pause)(void));
void hil_job_reset(void);

void hil_log_clear(void);
/* What the engine has logged since then. */
size_t hil_log_text(const char **text);

#endif

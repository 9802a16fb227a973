/* Stands in for the runner: runs the one case that is linked in, and prints its outputs. */
#include <string.h>

#include "hil_engine.h"
#include "hil_port.h"

extern const uint8_t case_model[], case_model_end[], case_inputs[];

void hil_layer_begin(void) {}
void hil_layer_end(void) {}
void hil_log(const char *text) { (void)text; }
void hil_report_fault(const hil_fault_info *fault) { (void)fault; }

void hil_run(const hil_port_info *port) {
  hil_tensor tensor;
  hil_engine_init();
  uint8_t status =
      hil_engine_load(case_model, case_model_end - case_model, port->pool, port->pool_bytes);
  const uint8_t *next = case_inputs;
  for (size_t i = 0; status == HIL_OK && hil_engine_input(i, &tensor); i++) {
    memcpy(tensor.data, next, tensor.bytes);
    next += tensor.bytes;
  }
  if (status == HIL_OK) status = hil_engine_invoke();
  hil_port_write(&status, 1);
  for (size_t i = 0; status == HIL_OK && hil_engine_output(i, &tensor); i++) {
    hil_port_write(&tensor.rank, 1);
    hil_port_write((const uint8_t *)tensor.dims, tensor.rank * sizeof *tensor.dims);
    hil_port_write(tensor.data, tensor.bytes);
  }
  for (;;) hil_port_read();
}

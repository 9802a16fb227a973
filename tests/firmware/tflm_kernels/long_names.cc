// One kernel, whose name is longer than the greeting has room for.
#include <cstring>

#include "hil_kernels.h"

void hil_register_kernels(hil::Kernels &kernels) {
  static char name[256];
  std::memset(name, 'A', sizeof name - 1);
  kernels.AddCustom(name, hil::Registration{});
}

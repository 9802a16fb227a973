// TFLM's log, on its way to the host.
#ifndef HIL_TFLM_LOG_H
#define HIL_TFLM_LOG_H

namespace hil {

// The adapter's own words. It knows the conversions of printf, but no widths.
__attribute__((format(printf, 1, 2))) void Log(const char *format, ...);

// What TFLM has logged since an operator last succeeded. Its one error status tells nothing more.
// Of several lines, the later one in this list counts.
enum class Logged { kNothing, kError, kNotSupported, kNoRoom };
extern Logged logged;

}  // namespace hil

#endif

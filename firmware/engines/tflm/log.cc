// The C library's printf is no use here: it takes 25 kB of flash and, for floats, a heap.
#include "log.h"

#include <algorithm>
#include <cstdarg>
#include <cstdint>
#include <cstring>
#include <initializer_list>

#include "hil_engine.h"
#include "tflm_compat.h"

namespace hil {
namespace {

constexpr size_t kLineBytes = 200;

class Text {
 public:
  Text(char *buffer, size_t size) : buffer_(buffer), size_(size) {
    if (size > 0) buffer[0] = '\0';
  }

  // Returns the length that the text would have had uncut, as vsnprintf does.
  int Format(const char *format, va_list arguments) {
    for (; *format != '\0'; format++) {
      if (*format != '%') {
        if (*format != '\r') Put(*format);
        continue;
      }
      int longs = 0;
      while (*++format != '\0' && std::strchr("-+ #.*0123456789hlzt", *format) != nullptr) {
        longs += *format == 'l';
        if (*format == '*') va_arg(arguments, int);
      }
      switch (*format) {
        case '\0':
          return length_;
        case 'c':
          Put(va_arg(arguments, int));
          break;
        case 's':
          PutString(va_arg(arguments, const char *));
          break;
        case 'd':
        case 'i':
          PutSigned(longs > 1 ? va_arg(arguments, int64_t) : va_arg(arguments, int));
          break;
        case 'u':
        case 'p':
        case 'x':
        case 'X':
          PutUnsigned(longs > 1 ? va_arg(arguments, uint64_t) : va_arg(arguments, unsigned),
                      *format == 'u' ? 10 : 16);
          break;
        case 'e':
        case 'f':
        case 'g':
          PutReal(va_arg(arguments, double));
          break;
        default:
          Put(*format);
      }
    }
    return length_;
  }

 private:
  void Put(char letter) {
    if (++length_ >= size_) return;
    buffer_[length_ - 1] = letter;
    buffer_[length_] = '\0';
  }

  void PutString(const char *text) {
    for (text = text != nullptr ? text : "(null)"; *text != '\0'; text++) Put(*text);
  }

  void PutUnsigned(uint64_t value, unsigned base, int digits = 1) {
    if (value >= base || digits > 1) PutUnsigned(value / base, base, digits - 1);
    Put("0123456789abcdef"[value % base]);
  }

  void PutSigned(int64_t value) {
    if (value < 0) Put('-');
    PutUnsigned(value < 0 ? -static_cast<uint64_t>(value) : value, 10);
  }

  void PutReal(double value) {
    if (value < 0) Put('-');
    const double millionths = (value < 0 ? -value : value) * 1e6 + 0.5;
    if (!(millionths < 1e19)) return PutString(value == value ? "huge" : "nan");
    PutUnsigned(static_cast<uint64_t>(millionths) / 1000000, 10);
    Put('.');
    PutUnsigned(static_cast<uint64_t>(millionths) % 1000000, 10, 6);
  }

  char *buffer_;
  size_t size_;
  size_t length_ = 0;
};

// TF_LITE_ENSURE and its like begin with __FILE__, whose folders may have any name.
const char *AfterFileName(const char *line) {
  for (const char *ending : {".c", ".cc", ".cpp", ".cxx", ".h", ".hpp"}) {
    for (const char *at = line; (at = std::strstr(at, ending)) != nullptr;) {
      at += std::strlen(ending);
      if (*at == ':' || *at == ' ') return at;
    }
  }
  return line;
}

Logged Classify(const char *line) {
  const char *const message = AfterFileName(line);
  const auto says = [&](const char *words) { return std::strstr(message, words) != nullptr; };
  // An older planner finds these out by itself, without asking the allocator.
  if (says("Arena size is too small") || says("Too many buffers")) return Logged::kNoRoom;
  // A parameter that is not constant breaks a rule, although TFLM words it as a limit.
  if (says("Non-constant")) return Logged::kError;
  if (std::strstr(line, "not supported") != nullptr) return Logged::kNotSupported;
  // A failed check quotes its expression, and names in that say nothing of the cause.
  if (says(" was not true") || says(" != ")) return Logged::kError;
  return says("support") || says("requires float") ? Logged::kNotSupported : Logged::kError;
}

// cold: compiled for size, with all that it inlines.
__attribute__((cold)) void Forward(const char *line) {
  hil_log(std::strcmp(line, "\r\n") == 0 ? "\n" : line);
  logged = std::max(logged, Classify(line));
  // A failed check in a Cortex-M build says this word, and then spins for ever.
  if (std::strncmp(line, "HALTED", 6) == 0) {
    hil_log(": a check inside TFLM failed\n");
    __builtin_trap();
  }
}

}  // namespace

Logged logged;

void Log(const char *format, ...) {
  char line[kLineBytes];
  va_list arguments;
  va_start(arguments, format);
  Text(line, sizeof line).Format(format, arguments);
  va_end(arguments);
  hil_log(line);
}

// The linker sends TFLM's calls here (--wrap), whichever DebugLog its library holds.
extern "C" void __wrap_DebugLog(const char *format, va_list arguments) {
  if (!compat::kLogHasArguments) return Forward(format);
  char line[kLineBytes];
  Text(line, sizeof line).Format(format, arguments);
  Forward(line);
}

// Edge Impulse's has C++ linkage.
extern "C" void __wrap__Z8DebugLogPKc(const char *text) { Forward(text); }

extern "C" int __wrap_DebugVsnprintf(char *buffer, size_t size, const char *format,
                                     va_list arguments) {
  return Text(buffer, size).Format(format, arguments);
}

}  // namespace hil

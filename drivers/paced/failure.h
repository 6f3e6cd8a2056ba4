// The two ways in which the driver gives up. Neither waits for other threads, which a broken database may hold for
// ever.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>

#include "record.h"

namespace paced {

[[noreturn]] inline void GiveUp(const std::string& message, int exit_status) {
  std::fprintf(stderr, "paced: %s\n", message.c_str());
  Record("error").Text("message", message).Print();
  std::_Exit(exit_status);
}

// The run went wrong.
[[noreturn]] inline void Fail(const std::string& message) { GiveUp(message, 1); }

// The input is wrong, and nothing was changed.
[[noreturn]] inline void Refuse(const std::string& message) { GiveUp(message, 2); }

}  // namespace paced

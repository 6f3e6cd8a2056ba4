#include "record.h"

#include <cstdio>
#include <cstdlib>

namespace paced {

Record& Record::Field(std::string_view name, std::string_view json) {
  fields_.append(fields_.empty() ? "\"" : ", \"").append(name).append("\": ").append(json);
  return *this;
}

Record& Record::Text(std::string_view name, std::string_view text) {
  std::string json = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\' || static_cast<unsigned char>(letter) < ' ') {
      char escape[8];
      std::snprintf(escape, sizeof escape, "\\u%04x", static_cast<unsigned char>(letter));
      json += escape;
    } else {
      json += letter;
    }
  }
  return Field(name, json + '"');
}

Record& Record::Count(std::string_view name, uint64_t count) { return Field(name, std::to_string(count)); }

Record& Record::Number(std::string_view name, double number) {
  char json[32];
  std::snprintf(json, sizeof json, "%.12g", number);
  return Field(name, json);
}

Record& Record::Flag(std::string_view name, bool flag) { return Field(name, flag ? "true" : "false"); }

void Record::Print() const {
  if (std::printf("{%s}\n", fields_.c_str()) < 0 || std::fflush(stdout) != 0) {
    std::perror("paced: cannot write the results");
    std::_Exit(EXIT_FAILURE);
  }
}

}  // namespace paced

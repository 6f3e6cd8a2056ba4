#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace paced {

// One line of output: a flat JSON object, whose field "record" names its kind.
class Record {
 public:
  explicit Record(std::string_view kind) { Text("record", kind); }

  Record& Text(std::string_view name, std::string_view text);
  Record& Count(std::string_view name, uint64_t count);
  Record& Number(std::string_view name, double number);
  Record& Flag(std::string_view name, bool flag);

  // Leaves nothing in a buffer, so that a killed run keeps every line. Ends the program if the line cannot be written.
  void Print() const;

 private:
  Record& Field(std::string_view name, std::string_view json);

  std::string fields_;
};

}  // namespace paced

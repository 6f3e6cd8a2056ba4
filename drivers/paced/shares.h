// Things that are chosen with given shares, such as the operations of a mix or the sizes of values.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "random.h"

namespace paced {

template <typename Thing>
struct Shares {
  struct Part {
    Thing thing;
    double share;
  };
  std::vector<Part> parts;

  // The index of the part on which a fraction from [0, 1) falls.
  size_t IndexAt(double fraction) const {
    size_t index = 0;
    while (index + 1 < parts.size() && (fraction -= parts[index].share) >= 0) ++index;
    return index;
  }
};

// Reads "a:90+b:10", or "a" alone. Refuses percentages that do not add up to 100.
Shares<std::string> ParseShares(const std::string& flag, const std::string& text);

// A distribution of whole numbers: ranges with shares, and every number of a range equally likely.
class Numbers {
 public:
  Numbers() = default;
  // Reads "100", "1-100" or "100:90+1000-4000:10". Refuses a number outside `lowest` to `highest`.
  Numbers(const std::string& flag, const std::string& text, uint64_t lowest, uint64_t highest);

  uint64_t Draw(Random& random) const {
    const Range& range = ranges_.parts[ranges_.IndexAt(random.Fraction())].thing;
    return range.first + random.Below(range.last - range.first + 1);
  }
  double Mean() const;
  const std::string& text() const { return text_; }

 private:
  struct Range {
    uint64_t first;
    uint64_t last;
  };

  std::string text_;
  Shares<Range> ranges_;
};

}  // namespace paced

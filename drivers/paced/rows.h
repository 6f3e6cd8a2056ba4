#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace paced {

// Copies of the keys and values that a scan passed. The memory is used again by the next scan.
class Rows {
 public:
  void Clear() {
    bytes_.clear();
    bounds_.resize(1);
  }
  void Add(std::string_view key, std::string_view value) {
    bounds_.push_back(bytes_.append(key).size());
    bounds_.push_back(bytes_.append(value).size());
  }

  size_t size() const { return bounds_.size() / 2; }
  std::string_view key(size_t row) const { return Field(2 * row); }
  std::string_view value(size_t row) const { return Field(2 * row + 1); }

 private:
  std::string_view Field(size_t at) const { return {bytes_.data() + bounds_[at], bounds_[at + 1] - bounds_[at]}; }

  std::string bytes_;
  std::vector<size_t> bounds_{0};
};

}  // namespace paced

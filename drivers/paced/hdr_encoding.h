// HdrHistogram's compressed V2 interchange format.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace paced {

// `counts` are the buckets of a histogram whose lowest discernible value is 1. The result is base64.
std::string EncodeHdr(const std::vector<uint64_t>& counts, int significant_digits, uint64_t highest_value);

}  // namespace paced

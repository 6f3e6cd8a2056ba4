// A value is random bytes, repeated if it is to compress, followed by a checksum of those bytes and of their key.
#pragma once

#include <string>
#include <string_view>

#include "key.h"

namespace paced {

constexpr size_t kChecksumBytes = 8;

// Overwrites `value`, keeping its size. Compression shrinks it to about `compression_ratio` of that size.
void FillValue(const Key& key, uint64_t seed, double compression_ratio, std::string& value);

bool IsIntact(const Key& key, std::string_view value, size_t expected_bytes);

}  // namespace paced

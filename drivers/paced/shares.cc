#include "shares.h"

#include <cctype>
#include <cmath>
#include <cstdlib>
#include <sstream>

#include "failure.h"

namespace paced {
namespace {

// Reads a whole number as gflags does, and moves `text` past it.
bool ReadNumber(const char*& text, uint64_t& number) {
  if (!std::isdigit(static_cast<unsigned char>(*text))) return false;
  char* end;
  number = std::strtoull(text, &end, text[0] == '0' && (text[1] == 'x' || text[1] == 'X') ? 16 : 10);
  text = end;
  return true;
}

}  // namespace

Shares<std::string> ParseShares(const std::string& flag, const std::string& text) {
  Shares<std::string> shares;
  double total = 0;
  std::istringstream parts(text);
  for (std::string part; std::getline(parts, part, '+');) {
    const size_t colon = part.find(':');
    const std::string digits = colon == std::string::npos ? "100" : part.substr(colon + 1);
    char* end;
    const double percent = std::strtod(digits.c_str(), &end);
    if (*end != '\0' || !(percent > 0)) Refuse("--" + flag + " has '" + part + "', whose percentage is not above 0");
    shares.parts.push_back({part.substr(0, colon), percent / 100});
    total += percent;
  }
  if (std::abs(total - 100) > 1e-6) {
    Refuse("--" + flag + " is '" + text + "', but must be written as a:90+b:10, with percentages that add up to 100");
  }
  return shares;
}

Numbers::Numbers(const std::string& flag, const std::string& text, uint64_t lowest, uint64_t highest) : text_(text) {
  for (const auto& [part, share] : ParseShares(flag, text).parts) {
    const char* rest = part.c_str();
    Range range{};
    bool read = ReadNumber(rest, range.first);
    range.last = range.first;
    if (*rest == '-') read = read && ReadNumber(++rest, range.last);
    if (!read || *rest != '\0' || range.first < lowest || range.last < range.first || range.last > highest) {
      Refuse("--" + flag + " is " + text + ", but must be from " + std::to_string(lowest) + " to " +
             std::to_string(highest) + ": a number, a range such as 10-100, or shares such as 100:90+200-400:10");
    }
    ranges_.parts.push_back({range, share});
  }
}

double Numbers::Mean() const {
  double mean = 0;
  for (const auto& [range, share] : ranges_.parts) mean += share * static_cast<double>(range.first + range.last) / 2;
  return mean;
}

}  // namespace paced

#pragma once

#include <cmath>
#include <cstdint>

namespace appell::numerics {

/// A repeatable number in [0, 1) for a pair of keys.
inline double scatter(std::uint64_t seed, std::uint64_t key) {
  std::uint64_t h = (seed + 1) * 0x9e3779b97f4a7c15ULL + key;
  for (int round = 0; round < 3; ++round) h = (h ^ (h >> 31)) * 0xd6e8feb86659fd93ULL;
  return std::ldexp(static_cast<double>(h >> 11), -53);
}

}  // namespace appell::numerics

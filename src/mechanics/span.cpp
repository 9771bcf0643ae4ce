#include "mechanics/span.h"

#include <algorithm>
#include <cmath>

namespace appell::mechanics {

using namespace algebra;

LinearSpan::Reduced LinearSpan::remainder(const Exprs& row) {
  const int n = isize(row);
  Reduced result{std::vector<Copies>(n)};
  for (int j = 0; j < n; ++j) {
    for (int k = 0; k < 3; ++k) {
      const double disturbance = k == 0 ? 0 : jitter_share * (2 * scatter(rows_.size(), 3 * j + k) - 1);
      result.entries[j][k] = values_[k](row[j]) * (1 + disturbance);
    }
  }
  for (const Reduced& earlier : rows_) {
    for (int k = 0; k < 3; ++k) {
      const double factor = result.entries[earlier.pivot][k] / earlier.entries[earlier.pivot][k];
      for (int j = 0; j < n && factor != 0; ++j) result.entries[j][k] -= factor * earlier.entries[j][k];
      result.entries[earlier.pivot][k] = 0;
    }
  }
  double largest = 0;
  for (int j = 0; j < n; ++j) {
    const auto [plain, first, second] = result.entries[j];
    const double size = std::abs(plain);
    if (!(size > 3 * std::max(std::abs(first - plain), std::abs(second - plain)))) {
      result.entries[j] = {};
    } else if (size > largest) {
      largest = size;
      result.pivot = j;
    }
  }
  return result;
}

bool LinearSpan::add(const Exprs& row) {
  Reduced reduced = remainder(row);
  if (reduced.pivot < 0) return false;
  rows_.push_back(std::move(reduced));
  return true;
}

}  // namespace appell::mechanics

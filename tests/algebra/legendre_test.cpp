#include "algebra/legendre.h"

#include <gtest/gtest.h>

#include <cmath>

namespace appell::test {
namespace {

// Oracle: the integral of x^k from 0 to 1 is 1/(k + 1).
TEST(LegendreRules, AreExactToTheirDegreeAndNoFurther) {
  using algebra::LegendreRule;
  for (const int count : {2, 3, 9, 43}) {
    for (const bool gauss : {true, false}) {
      const LegendreRule rule(gauss ? LegendreRule::Kind::gauss : LegendreRule::Kind::lobatto, count);
      const auto miss = [&rule](int k) {
        double sum = 0;
        for (int i = 0; i < rule.count; ++i) sum += rule.weights[i] * std::pow(rule.x[i], k);
        return std::abs(sum - 1.0 / (k + 1));
      };
      const int degree = 2 * count - (gauss ? 1 : 3);
      for (int k = 0; k <= degree; ++k) EXPECT_LT(miss(k), 1e-14) << count << " nodes, x^" << k;
      EXPECT_TRUE(count > 3 || miss(degree + 1) > 1e-4);
      EXPECT_TRUE(gauss || (rule.x.front() == 0 && rule.x.back() == 1));
    }
  }
}

}  // namespace
}  // namespace appell::test

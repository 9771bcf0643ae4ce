#include "algebra/sizes.h"

#include <gtest/gtest.h>

#include <cmath>

namespace appell::algebra {
namespace {

// Oracle: by hand, for (x − x0)² + (l sin q)² − 4 with x − x0 = 0.5, l = 3 and q = 0.
TEST(Sizes, IgnoreTheOriginButForRounding) {
  for (const double origin : {0.0, 1e6}) {
    Graph graph;
    const Graph::Use use(graph);
    const Expr x = graph.symbol("x", Tier::position), q = graph.symbol("q", Tier::position);
    const Expr across = x - real(origin), row = across * across + 9 * sin(q) * sin(q) - 4;
    Sizes sizes([&](Expr symbol) { return symbol == x ? origin + 0.5 : 0; });
    EXPECT_EQ(sizes.terms(across), 0.5);
    EXPECT_EQ(sizes.amplitude(across), 0);
    EXPECT_EQ(sizes.terms(row), 9);
    EXPECT_NEAR(std::log10(sizes.rounding(across)), origin == 0 ? -16 : -10, 0.5);
    const std::map<Expr, double> spans = sizes.spans({row}, {9}, Sizes::Limits::functions);
    EXPECT_EQ(spans.at(x), 3);
    EXPECT_EQ(spans.at(q), 1);
  }
}

}  // namespace
}  // namespace appell::algebra

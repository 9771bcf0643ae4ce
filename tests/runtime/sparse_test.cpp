// The sparse solvers and the written solution against the dense ones, on random frameworks of bars.
#include <fmt/core.h>

#include <cmath>

#include "analysis/equilibrium.h"
#include "language/reader.h"
#include "numerics/shifted_jacobian.h"
#include "runtime/sparse_rates.h"
#include "support.h"

namespace appell::test {
namespace {

using numerics::Vector;
using runtime::CompiledModel;

/// A strip of triangles that swings from a pin, with a tail of loose bars. By the seed it has redundant bars, and a
/// joint that lies within a thousandth of a length of the line of its two bars.
std::string framework(int seed) {
  int key = 0;
  const auto chance = [&] { return numerics::scatter(seed, ++key); };
  std::vector<std::pair<double, double>> places = {{0, 0}};
  std::string text = "frame P0()\ngravity [0, -9.81]\n";
  const auto add_joint = [&](double x, double y) {
    text += fmt::format("coord x{0} ~ {1}, y{0} ~ {2}\ninitial x{0}' ~ {3}, y{0}' ~ {4}\n", places.size(), x, y,
                        chance(), chance());
    text += fmt::format("particle P{0}(mass = {1}, at = [x{0}, y{0}])\n", places.size(), std::pow(100, chance()));
    places.emplace_back(x, y);
  };
  const auto add_bar = [&](int a, int b) {
    text += fmt::format(
        "constraint c{0}_{1}: norm(P{0}.origin - P{1}.origin) = {2}\noutput T{0}_{1} = c{0}_{1}.multiplier\n", a, b,
        std::hypot(places[a].first - places[b].first, places[a].second - places[b].second));
  };
  constexpr int rigid = 9, tail = 3;
  for (int i = 1; i <= rigid + tail; ++i) {
    const double x = i % 2 + 0.3 * chance();
    add_joint(x, -i - 0.3 * chance());
    add_bar(i, i - 1);
    if (i >= 2 && i <= rigid) add_bar(i, i - 2);
    if (i >= 3 && i <= rigid && seed % 2 == 1 && chance() < 0.5) add_bar(i, i - 3);
  }
  if (seed % 4 >= 2) {
    add_joint((places[2].first + places[6].first) / 2 + 1e-3, (places[2].second + places[6].second) / 2);
    add_bar(rigid + tail + 1, 2);
    add_bar(rigid + tail + 1, 6);
  }
  return text;
}

testing::AssertionResult agree(const Vector& a, const Vector& b, double share) {
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (!(std::abs(a[i] - b[i]) <= share * numerics::max_norm(a)))
      return testing::AssertionFailure() << "entry " << i << ": " << a[i] << " and " << b[i];
  }
  return testing::AssertionSuccess();
}

class SparseAndDense : public testing::TestWithParam<int> {
 protected:
  algebra::Graph graph;
  algebra::Graph::Use use{graph};
  text::Notify silent = [](const std::string&) {};
  language::Reader reader{framework(GetParam()), "m.mech", {}, silent};
  mechanics::System system{reader.model(), {algebra::Purpose::computing}};
  std::unique_ptr<CompiledModel> dense = CompiledModel::build(system, nullptr, {.sparse = false}, silent),
                                 sparse = CompiledModel::build(system, nullptr, {.sparse = true}, silent);
  Vector y = dense->start;
};

TEST_P(SparseAndDense, GiveTheSameRankAccelerationsAndMultipliers) {
  ASSERT_TRUE(sparse->dynamics.solver().is_sparse() && !dense->dynamics.solver().is_sparse());
  EXPECT_EQ(sparse->dynamics.solver().rank(), GetParam() % 4 >= 2 ? 22 : 20);
  EXPECT_EQ(dense->dynamics.solver().rank(), sparse->dynamics.solver().rank());
  EXPECT_TRUE(agree(runtime::Observer(*dense, true)(0, y), runtime::Observer(*sparse, true)(0, y), 1e-9));
}

TEST_P(SparseAndDense, ProjectOntoTheSameState) {
  for (std::size_t i = 0; i < y.size(); ++i) y[i] += 1e-9 * (numerics::scatter(GetParam(), i) - 0.5);
  Vector other = y;
  EXPECT_EQ(dense->projection.project(0, y, 1e-12), nullptr);
  EXPECT_EQ(sparse->projection.project(0, other, 1e-12), nullptr);
  EXPECT_TRUE(agree(y, other, 1e-10));
}

TEST_P(SparseAndDense, SolveAnImplicitStepAlike) {
  // Redundant rows leave the rates off the constraints open, so the change is one along them: a later time.
  Vector f(y.size());
  ASSERT_TRUE(dense->dynamics.rates(0, y, f));
  runtime::SparseRates rates(*sparse);
  numerics::Ode ode{
      nullptr, [&](double t, const Vector& at, numerics::Matrix& J) { dense->dynamics.jacobian(t, at, J); }, nullptr};
  numerics::Matrix J;
  ode.jacobian(0, y, J);
  constexpr double shift = 30;
  Vector sides = numerics::SparseMatrix::of(J).times(f);
  for (std::size_t i = 0; i < f.size(); ++i) sides[i] = shift * f[i] - sides[i];
  ode.sparse_jacobian = std::ref(rates);
  numerics::ShiftedJacobian shifted(ode, static_cast<int>(y.size()));
  shifted.take(0, y);
  shifted.factor(shift, {shift, 1});
  shifted.solve(sides);
  EXPECT_TRUE(agree(f, sides, 1e-6));
}

TEST_P(SparseAndDense, AndTheWrittenSolutionIsTheSameOrDeclines) {
  Vector careful(y.size()), written = careful;
  dense->write_out();
  ASSERT_TRUE(dense->dynamics.rates(0, y, careful));
  const bool is_near_singular = GetParam() % 4 >= 2, is_trusted = dense->dynamics.written_rates(0, y, written);
  if (GetParam() % 4 == 0) {
    EXPECT_TRUE(is_trusted);
  }
  EXPECT_FALSE(is_near_singular && is_trusted);
  if (is_trusted) {
    EXPECT_TRUE(agree(careful, written, 1e-10));
  }
}

INSTANTIATE_TEST_SUITE_P(Frameworks, SparseAndDense, testing::Range(0, 12));

TEST(WrittenSolution, HandsOverToTheCarefulSolverNearASingularPosition) {
  algebra::Graph graph;
  const algebra::Graph::Use use(graph);
  const text::Notify silent = [](const std::string&) {};
  const language::Reader reader(contents(root() / "examples/double_four_bar.mech"), "m.mech", {"n=1"}, silent);
  mechanics::System system(reader.model(), {algebra::Purpose::computing});
  const std::unique_ptr<CompiledModel> compiled = CompiledModel::build(system, nullptr, {}, silent);
  compiled->write_out();
  Vector f(6);
  for (const double angle : {0.5, 1e-4}) {
    const Vector y = {angle, angle, 0, -1, -1, 0};
    EXPECT_EQ(compiled->dynamics.written_rates(0, y, f), angle == 0.5);
    compiled->dynamics.choose_later(0, y);
    ASSERT_TRUE(compiled->dynamics.quick_rates(0, y, f));
    EXPECT_NEAR(f[3], -1.2 * gravity * std::cos(angle), 1e-7);  // it swings as one pendulum
  }
}

}  // namespace
}  // namespace appell::test

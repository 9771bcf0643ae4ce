// The range-space solver against the null-space solver, which a named method always takes; and its cost.
#include <fmt/core.h>

#include <cmath>

#include "language/reader.h"
#include "runtime/compiled_model.h"
#include "support.h"

namespace appell::test {
namespace {

/// A spatial tree in motion, with a holonomic, a nonholonomic and a second-order constraint.
std::string constrained_tree(int seed) {
  int key = 0;
  const auto number = [&] { return 2 * numerics::scatter(seed, ++key) - 1; };
  const auto vector = [&] {
    const double x = number(), y = number();
    return fmt::format("[{:.3f}, {:.3f}, {:.3f}]", x, y, number());
  };
  std::string text = "frame b0(rotate = rotz(t))\ngravity [0, 0, -9]\n";
  for (int i = 1; i <= 24; ++i) {
    const std::string at = vector(), axis = vector();
    text += fmt::format("coord q{0} ~ {1:.2f}\ninitial q{0}' ~ {1:.2f}\n", i, number());
    text += fmt::format(
        "body b{0}(parent = b{1}, at = {2}, rotate = rot({3}, q{0}), mass = 1, com = {4}, inertia = "
        "[2, 3, 4])\n",
        i, i % 3 == 0 ? i / 3 : i - 1, at, axis, vector());
  }
  text += fmt::format("constraint a: b23.origin.x = {:.2f}\n", model(text + "output x = b23.origin.x").eval()["x"]);
  text += "constraint b: dot(b20.origin', b20.x) = 0\nconstraint c: q5'' = q6'*q7'\n";
  if (seed % 3 == 1) text += "constraint 2*q5'' = 2*q6'*q7'\n";
  if (seed % 3 == 2) text += "coord idle ~ 0\nconstraint idle = sin(q3)\nforce(on = idle, value = 2)\n";
  if (seed % 2 == 1) text += "input u = 0\nforce(on = q9, value = u)\nservo s(hold = q9, by = u, erugin = -q9)\n";
  return text + "output la = a.multiplier, lb = b.multiplier, lc = c.multiplier\n";
}

TEST(ConstraintSolver, TheTwoSolversAgreeOnRandomTrees) {
  for (int seed = 0; seed < 9; ++seed) {
    Model subject = model(constrained_tree(seed));
    const Evaluation fast = subject.eval(), dense = subject.eval({"kane"});
    for (const auto& [name, values] : fast.readings)
      ASSERT_NEAR(values[0], dense[name], 1e-9 * (1 + std::abs(values[0]))) << name << " of " << seed;
  }
}

std::string chain_with(const std::string& more) { return contents(root() / "examples" / "chain.mech") + more; }

TEST(ConstraintSolver, OneConstraintLeavesTheCostProportionalToTheLinks) {
  const std::string text = replaced(chain_with("constraint tip[n].origin.x = 0.45"), "] = bend", "] ~ bend");
  const int free = example("chain", {"n=100"}).stats().operations, held = model(text, {"n=100"}).stats().operations;
  EXPECT_LE(held, 4 * free);
  EXPECT_LE(held, 2.1 * model(text, {"n=50"}).stats().operations);
}

// The range-space solver declines these rows, and the mass matrix is formed after all.
TEST(ConstraintSolver, NearlyDependentRowsCostNoDigits) {
  Model subject =
      model(chain_with("constraint q[1]'' + q[2]'' = 1\nconstraint q[1]'' + (1 + 1e-5)*q[2]'' = 1 + 3e-5"), {"n=30"});
  EXPECT_NEAR(subject.eval()["q[2]''"], 3, 1e-9);
  EXPECT_NEAR(subject.eval()["q[30]''"], subject.eval({"kane"})["q[30]''"], 1e-5);
}

TEST(ConstraintSolver, AnElasticBounceOfALongChainKeepsItsEnergy) {
  const Trajectory run = model(chain_with("event wall(when = tip[n].origin.x - 0.45, action = bounce(1))"), {"n=20"})
                             .simulate({0.15, 0.05, 1e-10});
  EXPECT_LT(drift(run["energy"]), 1e-7);
  EXPECT_GT(run["free_end.x"].back(), 0.45);
}

// x'' = (F − k x³)/(m + 1), where a constraint ties a unit mass to m.
TEST(ConstraintSolver, TheSlopeOfTheRatesInStateParametersAndInputs) {
  algebra::Graph graph;
  const algebra::Graph::Use use(graph);
  const text::Notify quiet = [](const std::string&) {};
  const language::Reader reader(
      "param m = 3\ninput F = 7\ncoord x = 1, y = 1\nkinetic (m*x'^2 + y'^2)/2\npotential 5*x^4/4\n"
      "force(on = y, value = F)\nconstraint x = y",
      "tied", {}, quiet);
  mechanics::System system(reader.model(), {algebra::Purpose::computing, false, false, 1});
  const auto compiled = runtime::CompiledModel::build(
      system, nullptr, {false, true}, quiet, [](auto& same, const auto& residual, runtime::Workspace& workspace) {
        workspace.vary({3});
        runtime::assemble(same, residual, workspace);
      });
  compiled->dynamics.compile_slopes({reader.model().parameters[0].symbol, reader.model().inputs[0].symbol});
  numerics::Vector rates(4);
  ASSERT_TRUE(compiled->dynamics.rates(0, compiled->start, rates));
  const double* slope = compiled->dynamics.slope({0.1, 0.1, 2, 2, 0.4, 3});
  EXPECT_NEAR(slope[0], 2, 1e-14);
  EXPECT_NEAR(slope[2], (3 - 15 * 0.1) / 4 - 0.4 * 2 / 16, 1e-14);
}

// F = u³ holds x'' = 8 in any units, as Newton's method must find.
TEST(ConstraintSolver, ANonlinearSolveTakesAnyUnits) {
  for (const double L : {1e-18, 1.0, 1e18}) {
    const Evaluation got = model(
                               "param L\ncoord x, y\ninput u = L\nkinetic (x'^2 + y'^2)/2\nforce(on = x, value = "
                               "u^3/L^2)\nservo s(hold = x - 4*L*t^2, by = u)",
                               {fmt::format("L={}", L)})
                               .eval();
    EXPECT_NEAR(got["u"] / L, 2, 1e-12) << L;
  }
}

}  // namespace
}  // namespace appell::test

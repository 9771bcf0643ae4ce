// A model with feedback has the linear model A − B K, about the same point and in the same states.
#include "support.h"

namespace appell::test {
namespace {

void expect_closed_loop(const std::string& text, bool at_rest) {
  Model open = model(text);
  const Linearization plant = open.linearize({at_rest});
  const std::size_t n = plant.states.size();
  Numbers K(plant.inputs.size(), std::vector<double>(n));
  for (std::size_t i = 0; i < K.size() * n; ++i) K[i / n][i % n] = 0.3 + 0.7 * static_cast<double>(i % 5);
  const Linearization loop = open.feedback(K, {at_rest}).linearize({at_rest});
  ASSERT_EQ(loop.states, plant.states);
  for (const std::string& input : plant.inputs) EXPECT_NEAR(loop.point[input], plant.point[input], 1e-9);
  for (std::size_t i = 0; i < n * n; ++i) {
    double wanted = plant.A[i / n][i % n];
    for (std::size_t k = 0; k < K.size(); ++k) wanted -= plant.B[i / n][k] * K[k][i % n];
    EXPECT_NEAR(loop.A[i / n][i % n], wanted, 1e-8) << i;
  }
}

TEST(Feedback, UnderAConstraintWithASpeedAStateAndAnInputThatHasAValue) {
  expect_closed_loop(
      "coord x ~ 100.5, y ~ -1\nspeed w = x' + 2*y'\ninput F = 3 - x'\nstate z ~ 0\node z' = x - 100 - z\n"
      "particle P(mass = 2, at = [x, y])\ngravity [0, -10]\nforce(on = P, value = [F, 0])\n"
      "constraint (x - 100)^2 + y^2 = 1\n",
      true);
}

TEST(Feedback, AboutATurnedAndSpinningAttitude) {
  expect_closed_loop(
      "attitude e = rotz(2.5)*rotx(1)\ninitial e.w3 = 2\ninput a, b, c\nbody B(rotate = e, mass = 1, inertia = [2, 3, "
      "4])\n"
      "torque(on = B, value = a*B.x + b*B.y + c*B.z)\n",
      false);
}

TEST(Feedback, AGainThatDoesNotFitIsRefused) {
  Model pushed = model("coord x\ninput u\nkinetic x'^2/2\nforce(on = x, value = u)\n");
  EXPECT_TRUE(mentions(error_of([&] { pushed.feedback({{1, 2, 3}}); }), {"not 1 by 2", "x and x'"}));
  EXPECT_TRUE(mentions(error_of([] { model("coord x\nkinetic x'^2/2\n").feedback({}); }), {"no input"}));
}

}  // namespace
}  // namespace appell::test

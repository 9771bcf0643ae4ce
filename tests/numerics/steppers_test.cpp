// The integrators by themselves. The oracle is y = (sin t², cos t²), or a decay.
#include <gtest/gtest.h>

#include <cmath>

#include "numerics/radau.h"
#include "numerics/runge_kutta.h"
#include "numerics/step_control.h"

namespace appell::test {
namespace {

using numerics::Vector;

Vector chirp(double t) { return {std::sin(t * t), std::cos(t * t)}; }

numerics::Ode chirp_ode() {
  return {
      [](double t, const Vector& y, Vector& f) {
        f = {2 * t * y[1], -2 * t * y[0]};
        return true;
      },
      [](double t, const Vector&, numerics::Matrix& J) {
        J = numerics::Matrix{{0, 2 * t}, {-2 * t, 0}};
      },
      [](const Vector& change, const Vector&, double share) { return numerics::max_norm(change) / (1e-12 * share); }};
}

struct StepErrors {
  double end, middle, estimate;
};

StepErrors errors_of_step(numerics::Stepper& stepper, const numerics::Ode& ode, double h) {
  numerics::DenseOutput dense{1, h, chirp(1), {}};
  Vector f, middle;
  ode.rates(1, dense.y, f);
  EXPECT_TRUE(stepper.attempt(1, h, dense.y, f) && stepper.interpolate(dense));
  dense.at(1 + 0.85 * h, middle);
  const auto miss = [](const Vector& a, const Vector& b) { return std::hypot(a[0] - b[0], a[1] - b[1]); };
  return {miss(stepper.end, chirp(1 + h)), miss(middle, chirp(1 + 0.85 * h)), miss(stepper.error, {0, 0})};
}

/// Halving a step divides an error that goes as hᵖ by 2ᵖ; the next term blurs that a little.
template <class Make>
void expect_powers(Make make, double h, StepErrors powers) {
  const numerics::Ode ode = chirp_ode();
  auto first = make(ode), second = make(ode);
  const StepErrors whole = errors_of_step(*first, ode, h), half = errors_of_step(*second, ode, h / 2);
  EXPECT_NEAR(std::log2(whole.end / half.end), powers.end, 0.6);
  EXPECT_NEAR(std::log2(whole.middle / half.middle), powers.middle, 0.6);
  EXPECT_NEAR(std::log2(whole.estimate / half.estimate), powers.estimate, 0.6);
  EXPECT_EQ(first->error_order(), powers.estimate);
}

TEST(Steppers, EachHasItsOrders) {
  using numerics::Ode, numerics::RungeKutta;
  expect_powers([](const Ode& ode) { return std::make_unique<RungeKutta>(ode, 2, numerics::dormand_prince_5()); }, 0.02,
                {6, 5, 5});
  expect_powers([](const Ode& ode) { return std::make_unique<RungeKutta>(ode, 2, numerics::dormand_prince_8()); }, 0.1,
                {9, 8, 8});
  expect_powers([](const Ode& ode) { return std::make_unique<numerics::Radau>(ode, 2); }, 0.02, {6, 4, 4});
}

TEST(Steppers, RadauDampsWhatIsFarTooFastForItsStep) {
  numerics::Ode ode = chirp_ode();
  ode.rates = [](double, const Vector& y, Vector& f) { return (f = {-1e9 * y[0]}).size() == 1; };
  ode.jacobian = [](double, const Vector&, numerics::Matrix& J) { J = numerics::Matrix::Constant(1, 1, -1e9); };
  numerics::Radau radau(ode, 1);
  ASSERT_TRUE(radau.attempt(0, 1, {1}, {-1e9}));
  EXPECT_NEAR(radau.end[0], 3e-9, 1e-12);  // the stability function falls as 3/z
  EXPECT_GT(radau.stiffness(), 1e8);
}

TEST(StepControl, GrowsAndShrinksWithinItsBounds) {
  using numerics::next_step;
  EXPECT_EQ(next_step({1, 0}, 1, 100, true, 50).wanted, 6);
  EXPECT_EQ(next_step({1, 0}, 1, 100, true, 2).wanted, 2);
  EXPECT_EQ(next_step({1, 1}, 1, 100, true, 50).wanted, 1);
  EXPECT_EQ(next_step({1, 0}, 0.01, 2, true, 50).wanted, 1);
  EXPECT_EQ(next_step({1, 0}, 1, 0.5, false, 50).wanted, 0.45);
  EXPECT_EQ(next_step({1, 2}, 1, NAN, false, 50).wanted, 0.25);
  EXPECT_EQ(next_step({1, 2}, 1, NAN, false, 50).rejections, 3);
}

}  // namespace
}  // namespace appell::test

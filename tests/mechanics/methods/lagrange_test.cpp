// The oracles are derivations by hand.
#include <cmath>

#include "support.h"

namespace appell::test {
namespace {

TEST(Lagrange, PendulumOnACart) {
  const Derivation got = example("cart_pendulum").derive({"lagrange"});
  EXPECT_TRUE(same(quantity(got, "L"), {"(M + m)*x'^2/2 + m*l*x'*phi'*cos(phi) + m*l^2*phi'^2/2 + m*g*l*cos(phi)"}));
  EXPECT_EQ(got.equations[0].text, "(M + m)*x'' + m*l*phi''*cos(phi) - m*l*phi'^2*sin(phi)");
}

TEST(Lagrange, InBodyRatesEulerAnglesGiveEulersEquations) {
  const Derivation got = model(
                             "param A, B, C\ncoord a = 0.1, b = 0.5, c = 0.3\nbody top(mass = 1, inertia = [A, B, C], "
                             "rotate = rotz(a)*rotx(b)*rotz(c))\n"
                             "speed p = dot(top.omega, top.x), q = dot(top.omega, top.y), r = dot(top.omega, top.z)")
                             .derive({"lagrange"});
  EXPECT_TRUE(same(quantity(got, "T"), {"(A*p^2 + B*q^2 + C*r^2)/2"}));
  EXPECT_TRUE(same(got.equations, {"A*p' + (C - B)*q*r", "B*q' + (A - C)*r*p", "C*r' + (B - A)*p*q"}));
}

TEST(Lagrange, HamelTakesAConstraintAsASpeed) {
  const Derivation got = example("chaplygin_sleigh").derive({"lagrange"});
  EXPECT_EQ(got.speeds, (std::vector<std::string>{"u", "w", "sigma[1]"}));
  EXPECT_TRUE(same(quantity(got, "T"), {"m*(u^2 + (sigma[1] + a*w)^2)/2 + J*w^2/2"}));
  EXPECT_TRUE(same(got.equations, {"m*u' - m*a*w^2", "(J + m*a^2)*w' + m*a*u*w", "m*a*w' + m*u*w + lambda[1]"}));
}

TEST(Lagrange, ALongChainGetsDefinitionsThatGiveItsAccelerations) {
  Settings set = {"n=12"};
  for (int i = 1; i <= 12; ++i) set.push_back("q[" + std::to_string(i) + "]'=" + std::to_string(i % 3));
  Model chain = example("chain", set);
  std::map<std::string, std::string> where = {{"M", "1"}, {"L", "1"}, {"g", "9.81"}};
  for (const Reading& reading : chain.eval().readings)
    where[reading.name] = testing::PrintToString(std::llround(reading.values[0] * 1e12)) + "e-12";
  const Derivation got = chain.derive({"lagrange"});
  EXPECT_FALSE(got.definitions.empty());
  for (const Expression& equation : got.equations)
    EXPECT_NEAR(value_of(equation.text, got.definitions, where), 0, 1e-9);
}

}  // namespace
}  // namespace appell::test

// Hamilton, Routh, Birkhoff and free bodies. The oracles are derivations by hand.
#include "language/reader.h"
#include "mechanics/transforms/transform.h"
#include "runtime/samples.h"
#include "support.h"

namespace appell::test {
namespace {

const std::string orbit =
    "param m = 2, k = 3, c = 0.1\ncoord r = 1, phi = 0\ninitial r' = 0.2, phi' = 1\n"
    "particle P(mass = m, at = r*[cos(phi), sin(phi)])\npotential -k/r\nforce(on = r, value = -c*r')\n";
const std::string damped_oscillator =
    "param w = 3, c = 0.4\ncoord a = 1, b = 0.5\n"
    "lagrangian exp(c*t)*(b*a' - a*b' - b^2 - w^2*a^2 - c*a*b)/2\n";

std::vector<Expression> values_of(const std::vector<Statement>& statements) {
  std::vector<Expression> values;
  values.reserve(statements.size());
  for (const Statement& statement : statements) values.push_back(statement.value.rows[0][0]);
  return values;
}

TEST(Hamilton, AnOrbitWithRadialDrag) {
  const Derivation got = model(orbit).derive({"hamilton"});
  EXPECT_TRUE(same(values_of(got.momenta), {"m*r'", "m*r^2*phi'"}));
  EXPECT_TRUE(same(quantity(got, "H"), {"p_r^2/(2*m) + p_phi^2/(2*m*r^2) - k/r"}));
  EXPECT_TRUE(same(values_of(got.canonical), {"p_r/m", "p_phi/(m*r^2)", "p_phi^2/(m*r^3) - k/r^2 - c*p_r/m", "0"}));
}

TEST(Hamilton, NamesTheConstraintThatItCannotTake) {
  EXPECT_TRUE(mentions(error_of([] { example("sliding_ladder").derive({"hamilton"}); }), {"'wall'"}));
}

TEST(Routh, RemovesTheCyclicAngle) {
  const Derivation got = model(orbit).derive({"routh"});
  EXPECT_TRUE(same(quantity(got, "V_effective"), {"p_phi^2/(2*m*r^2) - k/r"}));
  EXPECT_TRUE(same(got.equations, {"m*r'' - p_phi^2/(m*r^3) + k/r^2 + c*r'"}));
  EXPECT_TRUE(mentions(error_of([] { model(orbit).derive({.method = "routh", .cyclic = {"r"}}); }), {"cyclic"}));
}

TEST(Birkhoff, ADampedOscillatorHasItsEquationsAndItsMotion) {
  const Derivation got = model(damped_oscillator).derive();
  EXPECT_EQ(got.method, "birkhoff");
  EXPECT_TRUE(same(quantity(got, "Omega"), {"0", "-exp(c*t)", "exp(c*t)", "0"}));
  EXPECT_TRUE(same(got.equations, {"-exp(c*t)*(b' + w^2*a + c*b)", "exp(c*t)*(a' - b)"}));
  const double rate = std::sqrt(9 - 0.04);
  EXPECT_NEAR(model(damped_oscillator).simulate({.until = 2, .tolerance = 1e-10})["a"].back(),
              std::exp(-0.4) * (std::cos(2 * rate) + 0.7 / rate * std::sin(2 * rate)), 1e-8);
}

TEST(FreeBody, APlateOnAHingeAtItsRelease) {
  Model plate = example("sources/plate_cut_string");
  const Derivation got = plate.derive({.method = "free-body", .solve = true, .at = "phi=0, phi'=0"});
  EXPECT_TRUE(
      same(got.equations, {"X_plate - m*b*phi''/2", "Y_plate + m*b*phi''/2 - m*g", "m*g*b/2 - 2*m*b^2*phi''/3"}));
  EXPECT_TRUE(same(values_of(got.accelerations), {"3*m*g/8", "5*m*g/8", "3*g/(4*b)"}));
}

/// A transform gone wrong: it derives as the original does, and then spoils the result.
const mechanics::Transform* original = nullptr;
std::function<void(mechanics::Transformed&)> spoil;

mechanics::Transformed spoiled(mechanics::System& system, const mechanics::TransformInput& input,
                               mechanics::WorkedSteps& worked) {
  mechanics::Transformed form = original->derive(system, input, worked);
  spoil(form);
  return form;
}

TEST(Check, NamesTheTransformWithAFlippedSign) {
  for (const mechanics::Transform& transform : mechanics::all_transforms()) {
    const std::string name(transform.name);
    SCOPED_TRACE(name);
    algebra::Graph graph;
    const algebra::Graph::Use use(graph);
    const language::Reader reader(name == "birkhoff" ? damped_oscillator : orbit, "model", {},
                                  [](const std::string&) {});
    mechanics::System system(reader.model(), {}), numeric(reader.model(), {algebra::Purpose::computing, false, false});
    runtime::Sampler sampler(numeric);
    const mechanics::States states = {sampler.random(1), sampler.random(2)};
    original = &transform;
    const std::array<mechanics::Transform, 1> wrong = {{{transform.name, transform.title, spoiled}}};
    std::size_t count = 0;
    spoil = [&](mechanics::Transformed& form) { count = form.equations.size(); };
    EXPECT_EQ(verify(system, wrong, states).names, std::vector{name});
    EXPECT_TRUE(verify(system, wrong, states).disagreeing.empty());
    ASSERT_GT(count, 0U);
    // In each equation in turn, the sign of one symbol, which is in some of its terms.
    int flips = 0;
    for (std::size_t i = 0; i < count; ++i) {
      bool changed = false;
      spoil = [&](mechanics::Transformed& form) {
        const algebra::Expr whole = form.equations[i], symbol = algebra::symbols_of(whole).back();
        form.equations[i] = algebra::replacing({symbol}, {-symbol})(whole);
        changed = !algebra::ZeroTest()(form.equations[i] - whole) && !algebra::ZeroTest()(form.equations[i] + whole);
        if (!changed) form.equations[i] = whole;
      };
      const std::vector<std::string> named = verify(system, wrong, states).disagreeing;
      EXPECT_EQ(named, changed ? std::vector{name} : std::vector<std::string>()) << i;
      flips += changed ? 1 : 0;
    }
    EXPECT_GT(flips, 0);
  }
}

}  // namespace
}  // namespace appell::test

// `check`, `show`, and `derive` with steps or solved.
#include <sstream>

#include "language/reader.h"
#include "mechanics/agreement.h"
#include "runtime/samples.h"
#include "support.h"

namespace appell::test {
namespace {

using mechanics::Method;

/// A method gone wrong: it derives as the original does, and then spoils the result.
const Method* original = nullptr;
std::function<void(algebra::Exprs&, mechanics::System&, const mechanics::Basis&)> spoil;

mechanics::Equations spoiled(mechanics::System& system, const mechanics::Basis& basis, mechanics::WorkedSteps& worked) {
  mechanics::Equations equations = original->derive(system, basis, worked);
  spoil(equations.residuals, system, basis);
  return equations;
}

TEST(Check, NamesTheMethodWithAFlippedSign) {
  algebra::Graph graph;
  const algebra::Graph::Use use(graph);
  const language::Reader reader(contents(root() / "examples/rolling_disk_speeds.mech"), "disk", {},
                                [](const std::string&) {});
  mechanics::System system(reader.model(), {}), numeric(reader.model(), {algebra::Purpose::computing, false, false});
  runtime::Sampler sampler(numeric);
  const mechanics::States states = {sampler.random(1), sampler.random(2)};
  const std::vector<decltype(spoil)> faults = {
      [](algebra::Exprs& residuals, auto&, auto&) { residuals = each(std::negate<>(), residuals); },
      [](algebra::Exprs& residuals, mechanics::System& of, const mechanics::Basis& basis) {
        const algebra::Exprs Q = basis.project(mechanics::generalized(of.applied(), of.velocities));
        for (std::size_t r = 0; r < Q.size(); ++r) residuals[r] += 2 * Q[r];
      }};
  EXPECT_EQ(disagreeing(system, mechanics::all_methods(), states), std::vector<std::string>{});
  for (const auto& fault : faults) {
    for (std::size_t i = 0; i < methods().size(); ++i) {
      std::vector<Method> all(mechanics::all_methods().begin(), mechanics::all_methods().end());
      original = &mechanics::all_methods()[i];
      spoil = fault;
      all[i].derive = spoiled;
      EXPECT_EQ(disagreeing(system, all, states), std::vector<std::string>{methods()[i]});
    }
  }
}

TEST(Check, CountsFreedomsAndRedundancyWhereTheConstraintsHold) {
  const Check bicycle = example("bicycle").check();
  EXPECT_TRUE(bicycle.agree());
  EXPECT_EQ(bicycle.freedoms, 3);
  EXPECT_EQ(bicycle.redundant, 1);
  EXPECT_EQ(example("double_four_bar", {"a[0]=0"}).check().freedoms, 1);  // although it starts flat
  const Check turning = example("second_order_turning").check();
  EXPECT_EQ(turning.freedoms, 2);
  EXPECT_EQ(turning.virtual_displacements, 1);
}

TEST(Check, AppliesFrobeniusTest) {
  const auto integrable = [](const std::string& constraints) {
    return model("coord x = 1, y = 1, z = 1\nkinetic x'^2 + y'^2 + z'^2\n" + constraints).check().integrable;
  };
  EXPECT_EQ(integrable("constraint z' = y*x'"), false);
  EXPECT_EQ(integrable("constraint y*x' = x*y'"), true);  // with the factor 1/y^2
  EXPECT_EQ(integrable("constraint z' = t*x'"), false);
  EXPECT_EQ(integrable("constraint z' = y*x'\nconstraint y = x^2"), true);
  EXPECT_EQ(integrable("constraint z'^2 = x'^2 + y'^2"), std::nullopt);
  EXPECT_EQ(example("rolling_disk").check().integrable, false);
}

TEST(Check, FindsWhatIsConserved) {
  const Check cart = example("cart_pendulum").check();
  ASSERT_EQ(cart.cyclic.size(), 1U);
  EXPECT_TRUE(cart.cyclic[0].conserved);
  EXPECT_TRUE(same({cart.cyclic[0].momentum}, {"(M + m)*x' + m*l*phi'*cos(phi)"}));
  EXPECT_TRUE(cart.energy && !cart.jacobi);

  const Check hoop = example("bead_on_spinning_hoop").check();
  EXPECT_FALSE(hoop.energy);
  EXPECT_TRUE(same({hoop.jacobi.value_or(Expression{"0", ""})},
                   {"m*R^2*(theta'^2 - Omega^2*sin(theta)^2)/2 - m*g*R*cos(theta)"}));

  EXPECT_TRUE(example("rolling_disk").check().energy);
  EXPECT_FALSE(example("rolling_disk").check().cyclic[0].conserved);
  const Check struck = model("coord x\nkinetic x'^2\nforce(on = x, value = if(t > 100, 1, 0))").check();
  EXPECT_FALSE(struck.energy || struck.cyclic[0].conserved);
}

TEST(Show, SimplifiesAndPutsInTheMotion) {
  const auto shown = [](const char* name, const char* expression, bool on_motion = true) {
    return example(name).show(expression, on_motion).value.rows[0];
  };
  EXPECT_TRUE(same(shown("cart_pendulum", "bob.origin'", false), {"x' + l*phi'*cos(phi)", "l*phi'*sin(phi)", "0"}));
  EXPECT_EQ(shown("cart_pendulum", "system.energy'")[0].text, "0");
  EXPECT_EQ(shown("rolling_disk", "energy'")[0].text, "0");
  EXPECT_EQ(shown("slider_on_rod", "system.energy'")[0].text, "T*theta'");
  EXPECT_TRUE(same(shown("sliding_ladder", "NB"), {"3*m*g*sin(phi)*cos(phi)/4 - m*l*phi'^2*sin(phi)/2"}));
  EXPECT_TRUE(same(shown("sliding_ladder", "phi'''"), {"3*g*phi'*cos(phi)/(2*l)"}));
  EXPECT_TRUE(same(shown("third_order_jerk", "z'''"), {"-k*c*x'/(m*(1 + k^2))"}));
  EXPECT_TRUE(same(shown("chaplygin_sleigh", "u'"), {"a*w^2"}));
  EXPECT_TRUE(mentions(error_of([&] { shown("cart_pendulum", "fi"); }), {"'fi'"}));
}

TEST(Derive, SolvesForTheAccelerations) {
  const Derivation got = example("cart_pendulum").derive({.solve = true});
  ASSERT_EQ(got.accelerations.size(), 2U);
  EXPECT_TRUE(same(got.accelerations[0].value.rows[0], {"m*sin(phi)*(l*phi'^2 + g*cos(phi))/(M + m*sin(phi)^2)"}));
}

TEST(Derive, EveryLineOfLatexClosesWhatItOpens) {
  const auto count = [](const std::string& text, const std::string& word) {
    int found = 0;
    for (std::size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) ++found;
    return found;
  };
  for (const std::string& method : methods()) {
    std::istringstream latex(to_latex(example("rolling_disk").derive({.method = method, .steps = true})));
    int brackets = 0;
    for (std::string line; std::getline(latex, line);) {
      if (!line.starts_with("  &")) continue;
      brackets += count(line, "{");
      EXPECT_EQ(count(line, "\\left"), count(line, "\\right")) << line;
      EXPECT_EQ(count(line, "{"), count(line, "}")) << line;
    }
    EXPECT_GT(brackets, 0) << method;
  }
}

TEST(Derive, EachMethodShowsItsOwnSteps) {
  const std::map<std::string, std::string> lines = {{"pseudo-linear", "∂r(bob)/∂phi = [l*cos(phi), l*sin(phi)]"},
                                                    {"lagrange", "∂T/∂phi = -m*l*x'*phi'*sin(phi)"},
                                                    {"multipliers", "F(x) = m*l*phi'^2*sin(phi)"},
                                                    {"dalembert", "F*(cart) = [-M*x'', 0]"},
                                                    {"kane", "∂v(bob)/∂x' = [1, 0]"},
                                                    {"maggi", "∂T*/∂x''' = (M + m)*x' + m*l*phi'*cos(phi)"},
                                                    {"appell", "∂S/∂phi'' = m*l*x''*cos(phi) + m*l^2*phi''"}};
  for (const std::string& method : methods()) {
    EXPECT_TRUE(
        mentions(to_text(example("cart_pendulum").derive({.method = method, .steps = true})), {lines.at(method)}));
  }
}

}  // namespace
}  // namespace appell::test

// The oracles are derivations by hand.
#include "language/reader.h"
#include "mechanics/methods/method.h"
#include "support.h"

namespace appell::test {
namespace {

TEST(PseudoLinear, SliderOnARod) {
  const Derivation got = example("slider_on_rod").derive({"pseudo-linear"});
  EXPECT_TRUE(same(quantity(got, "M"), {"m2", "0", "0", "m1*l^2/3 + m2*rho^2"}));
  EXPECT_TRUE(same(quantity(got, "Qv"), {"0", "-m2*rho*theta'", "m2*rho*theta'", "m2*rho*rho'"}));
  EXPECT_TRUE(same(quantity(got, "Qf"), {"-m2*g*sin(theta)", "T - (m1*l/2 + m2*rho)*g*cos(theta)"}));
}

TEST(PseudoLinear, TimeAddsQtWhetherMassIsPlacedOrWritten) {
  for (const char* mass : {"particle P(mass = m, at = v*t*[sin(a), cos(a)])", "kinetic m*v^2*(1 + t^2*a'^2)/2"}) {
    const Derivation got = model(std::string("param m, v\ncoord a\n") + mass).derive({"pseudo-linear"});
    EXPECT_TRUE(same(quantity(got, "Qv"), {"m*v^2*t"}));
    EXPECT_TRUE(same(quantity(got, "Qt"), {"m*v^2*t*a'"}));
  }
}

TEST(PseudoLinear, CostsNoMoreThanItsEntries) {
  const auto nodes = [](int links) {
    algebra::Graph graph;
    const algebra::Graph::Use use(graph);
    const std::string text = replaced(contents(root() / "examples/chain.mech"),
                                      "const n = ", "const n = " + std::to_string(links) + " + 0*");
    const language::Reader reader(text, "chain", {}, [](const std::string&) {});
    mechanics::System system(reader.model(), {});
    mechanics::WorkedSteps unwanted;
    mechanics::pseudo_linear(system, free_basis(system), unwanted);
    return graph.size();
  };
  EXPECT_LT(nodes(80), 4.5 * nodes(40));
}

}  // namespace
}  // namespace appell::test

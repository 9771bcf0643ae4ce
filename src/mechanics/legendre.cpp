#include "mechanics/legendre.h"

#include <fmt/core.h>

namespace appell::mechanics {

using namespace algebra;

void require_independent_coordinates(const System& system, const std::string& what) {
  const model::Model& model = system.model;
  for (const Row& row : system.rows) {
    if (row.f.is_zero()) continue;
    const model::Constraint& constraint = model.constraints[row.constraint];
    throw model.sources.error(
        constraint.span, fmt::format("{} needs independent coordinates, and {} ties them", what, describe(constraint)),
        row.order == 0
            ? "write the positions in as many coordinates as there are degrees of freedom, or choose --method lagrange"
            : "it is for holonomic models: choose --method kane or appell");
  }
  if (!model.attitudes.empty()) {
    throw model.sources.error(
        model.attitudes[0].span,
        fmt::format("{} needs independent coordinates, and the unit norm ties this attitude's Euler parameters", what),
        "write the rotation in three angles, as in rotz(phi)*rotx(theta)*rotz(psi)");
  }
  if (model.birkhoff)
    throw model.sources.error(model.birkhoff->span, what + " is not for a Birkhoff system", "choose --method birkhoff");
}

SymbolValues rates_in_momenta(System& system, const Exprs& rates, const Values& state) {
  const Exprs momenta = gradient(system.kinetic_energy(), rates);
  Elimination elimination(state);
  Rewriter resting = zeroing(rates);
  // From the last, so that a body's own spin goes first.
  for (int j = isize(rates) - 1; j >= 0; --j) {
    const std::string name = rates[j].symbol().name;
    if (!is_affine(momenta[j], rates)) {
      throw Error(
          fmt::format("the momentum of {} is not linear in the rates, so they have no closed form in the momenta",
                      name),
          "choose --method lagrange");
    }
    const Expr side = system.model.momenta.at(rates[j]) - resting(momenta[j]);
    if (elimination.add(each(resting, gradient(momenta[j], rates)), {side}, [j](int k, Expr) { return k == j; }) !=
        Elimination::Outcome::added)
      throw Error(fmt::format("the momenta do not decide the rate of {}: nothing with mass resists it", name),
                  "give it some mass, or choose --method lagrange");
  }
  const Exprs values = elimination.solve(0, rates);
  SymbolValues found;
  for (int j = 0; j < isize(rates); ++j) found[rates[j]] = values[j];
  return found;
}

Expr poisson_bracket(System& system, Expr f, Expr g) {
  require_independent_coordinates(system, "a Poisson bracket");
  const Exprs& q = system.model.positions;
  const Exprs p = each([&](Expr v) { return system.model.momenta.at(v); }, system.velocities);
  if (f.reads(tiers(Tier::acceleration, Tier::higher)) || g.reads(tiers(Tier::acceleration, Tier::higher)))
    throw Error("a Poisson bracket cannot read an acceleration", "write it in coordinates and momenta");
  if (depends_on(f, system.velocities) || depends_on(g, system.velocities)) {
    Rewriter in_momenta(rates_in_momenta(system, system.velocities, generic_values(1)));
    std::tie(f, g) = std::pair(in_momenta(f), in_momenta(g));
  }
  return dot(gradient(f, q), gradient(g, p)) - dot(gradient(f, p), gradient(g, q));
}

}  // namespace appell::mechanics

#include "mechanics/energy.h"

#include <algorithm>

#include "algebra/evaluate.h"
#include "mechanics/contact.h"

namespace appell::mechanics {

using namespace algebra;

bool conserves_energy(System& system) {
  const model::Model& model = system.model;
  if (!system.loads.empty() || has_jumps(model) || std::ranges::any_of(system.elements, &MassElement::is_lagrangian))
    return false;
  constexpr Tiers driven = tiers(Tier::time, Tier::state, Tier::input);
  const Expr T = system.kinetic_energy(), V = system.potential_energy();
  // A switch may be a kink, which takes an impact.
  if (T.reads(driven | tiers(Tier::branch)) || V.reads(driven | tiers(Tier::branch))) return false;
  if (std::ranges::any_of(system.gravity, [](Expr g) { return g.reads(tiers(Tier::position)); })) return false;
  ZeroTest is_zero;
  const auto is_homogeneous = [&](Expr f, int degree) {
    return is_zero(dot(gradient(f, system.velocities), system.velocities) - degree * f);
  };
  const auto does_no_work = [&](const Row& row) {
    return !row.f.reads(driven | tiers(Tier::branch)) &&
           (row.order == 0 || (row.order == 1 && is_homogeneous(row.f, 1)));
  };
  return std::ranges::all_of(system.rows, does_no_work) && (model.kinetic.empty() || is_homogeneous(T, 2));
}

}  // namespace appell::mechanics

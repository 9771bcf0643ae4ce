#include "mechanics/structure.h"

#include <algorithm>
#include <cmath>

#include "mechanics/contact.h"
#include "mechanics/elimination.h"
#include "mechanics/forces.h"
#include "mechanics/identity_test.h"
#include "mechanics/on_motion.h"
#include "mechanics/potentials.h"

namespace appell::mechanics {
namespace {

using namespace algebra;

void add_to(Exprs& sum, const Exprs& more) {
  for (int j = 0; j < isize(sum); ++j) sum[j] += more[j];
}

/// Takes out of the forces what has a potential, and returns that potential.
Expr extract_potential(ExprMatrix& forces, System& system, const Values& state, IdentityTest& test) {
  Rewriter resting = zeroing(system.velocities);
  const auto extract = [&](Exprs& force) {
    const Exprs F = each(resting, force);
    const std::optional<Expr> U = potential_of(system, F, state, [&](Expr e) { return test.everywhere(e); });
    if (U) add_to(force, each(std::negate<>(), F));
    return U.value_or(0);
  };
  Expr U;
  for (Exprs& force : forces) U += extract(force);
  forces = {summed(forces, system)};  // some have one only together
  return U + extract(forces[0]);
}

/// −A v, or what has the same zeros: the row's force does work unless it vanishes.
Expr drive_of(const Row& row, System& system) {
  if (row.order > 1 || !row.linear) return dot(row.A, system.velocities);
  return zeroing(system.velocities)(row_at(row, 1, system.kinematics));
}

/// T + V may be conserved where it is not Jacobi's integral, as for a free body seen from a turning frame.
bool is_steady_on_motion(Expr energy, System& system, const States& states, IdentityTest& vanishes) {
  try {
    return vanishes(OnMotion(system, states[0])(system.kinematics.rate(energy)));
  } catch (const Error&) {
    return false;  // the accelerations have no closed form, or the energy reads an input
  }
}

}  // namespace

bool vanishes_at(const States& states, Expr e) { return Vanishing(states)(e); }

std::vector<Cyclic> cyclic_coordinates(System& system, const States& states) {
  const Expr T = system.kinetic_energy();
  const Exprs slopes = system.kinematics.position_gradient(T - system.potential_energy());
  const Exprs momenta = gradient(T, system.velocities), Q = summed(other_forces(system), system);
  ExprMatrix blows = impulse_directions(system);
  for (const model::Blow& blow : system.model.blows) blows.push_back(impulse_of(system, blow));
  IdentityTest vanishes(system, states);
  ZeroTest is_zero;
  std::vector<Cyclic> found;
  for (int j = 0; j < isize(slopes); ++j) {
    const Expr v = system.velocities[j];
    if (model::role_of(v) != model::Role::coordinate || !is_zero(slopes[j])) continue;
    const bool conserved = vanishes.everywhere(Q[j]) &&
                           std::ranges::all_of(system.rows, [&](const Row& row) { return vanishes(row.A[j]); });
    const bool spared = !sets_state(system.model) &&
                        std::ranges::all_of(blows, [&](const Exprs& blow) { return vanishes.everywhere(blow[j]); });
    found.push_back({v.symbol().lower, momenta[j], conserved, conserved && !spared});
  }
  return found;
}

void require_conserved_momentum(System& system, const States& states, Expr rate) {
  const std::vector<Cyclic> cyclic = cyclic_coordinates(system, states);
  const auto found = std::ranges::find(cyclic, rate.symbol().lower, &Cyclic::coordinate);
  if (found != cyclic.end() && found->conserved) return;
  throw Error(
      "the momentum of " + rate.symbol().name + " is not conserved: " +
          (found == cyclic.end() ? "the Lagrangian reads that coordinate" : "a load or a constraint acts on it"),
      "'check' lists the cyclic coordinates");
}

EnergyBalance energy_balance(System& system, const States& states) {
  Derivative by_time(system.model.time);
  if (const std::optional<model::Birkhoff>& form = system.model.birkhoff)
    return {system.kinematics.resolve(form->B), std::nullopt};
  const Exprs& v = system.velocities;
  const Expr T = system.kinetic_energy(), jacobi = dot(gradient(T, v), v) - T;
  Expr V = system.potential_energy();
  if (V.reads(tiers(Tier::input, Tier::state)) || T.reads(tiers(Tier::state))) return {jacobi + V, std::nullopt};
  IdentityTest vanishes(system, states);
  ExprMatrix Q = other_forces(system);
  const auto power = [&] { return dot(summed(Q, system), v) - by_time(T - V); };
  if (!vanishes(power())) V += extract_potential(Q, system, states[0], vanishes);
  Expr whole = power();
  for (const Row& row : system.rows)
    whole += row.multiplier * (row.order > 1 || !row.linear ? -1 : 1) * drive_of(row, system);
  return {(vanishes(jacobi - T) ? T : jacobi) + V, whole};
}

EnergyIntegrals energy_integrals(System& system, const States& states) {
  const Exprs& v = system.velocities;
  const EnergyBalance balance = energy_balance(system, states);
  IdentityTest vanishes(system, states);
  EnergyIntegrals found;
  // A step does not show in the rate: neither one in time, nor that of a `floor` of anything that moves.
  const auto steps = [](Expr e) {
    return e.op() == Op::floor ? e.reads(all_tiers & ~tiers(Tier::parameter, Tier::bound, Tier::branch))
                               : may_jump(e.op()) && gap_of(e).reads(tiers(Tier::time));
  };
  if (std::ranges::any_of(nodes_of({&balance.energy, 1}, {tiers(Tier::branch)}), steps)) return found;
  if (system.model.birkhoff && is_steady_on_motion(balance.energy, system, states, vanishes))
    found.energy = balance.energy;
  if (v.empty() || !balance.power) return found;
  const bool conserved =
      vanishes(zeroing(symbols_of(*balance.power, tiers(Tier::multiplier)))(*balance.power)) &&
      std::ranges::all_of(system.rows, [&](const Row& row) { return vanishes(drive_of(row, system)); });
  // The two differ by what the frames' own motion adds to T.
  const Expr T = system.kinetic_energy(),
             excess = system.energy() - system.potential_energy() - (dot(gradient(T, v), v) - T);
  const bool is_energy = vanishes(excess);
  const Expr energy = is_energy ? balance.energy : balance.energy + excess;
  if (conserved && !is_energy) found.jacobi = balance.energy;
  if (is_energy ? conserved : is_steady_on_motion(energy, system, states, vanishes)) found.energy = energy;
  if (!found.energy && !found.jacobi) return found;
  const auto takes_energy = [&](const model::Contact& contact) {
    const bool is_elastic = vanishes.everywhere(system.kinematics.resolve(contact.restitution) - 1);
    return !is_elastic || !contact.friction.is_zero() || (found.energy && !is_energy) ||
           gap_of(system, contact, contact.points[0]).reads(tiers(Tier::time, Tier::state, Tier::input));
  };
  const model::Model& model = system.model;
  found.struck = !model.blows.empty() || sets_state(model) || std::ranges::any_of(model.contacts, takes_energy) ||
                 std::ranges::any_of(model.held_contacts, [&](const auto& held) { return takes_energy(held.first); });
  return found;
}

std::optional<bool> is_integrable(System& system, const States& states) {
  const int n = isize(system.velocities);
  ExprMatrix forms, curls;
  for (const Row& row : system.rows) {
    if (row.order == 1 && !row.linear) return std::nullopt;
    if (row.order <= 1) forms.push_back(row.A.dense());
    if (row.order == 1) curls.push_back(system.kinematics.euler_operator(row.f));
  }
  if (curls.empty()) return std::nullopt;
  for (const Values& state : states) {
    Elimination elimination(state);
    for (const Exprs& form : forms) elimination.add(form, {0}, [](int, Expr) { return 0; });
    Probe probe(state);
    for (int j = 0; j < n; ++j) {
      if (elimination.is_pivot(j)) continue;
      Exprs unit(n);
      unit[j] = 1;
      const Exprs displacement = elimination.solve(0, unit);
      for (const Exprs& curl : curls) {
        const Expr twist = dot(curl, displacement);
        if (!probe.vanishes(twist) || (twist.reads(tiers(Tier::branch)) && !ZeroTest()(twist))) return false;
      }
    }
  }
  return true;
}

}  // namespace appell::mechanics

#include "mechanics/structure.h"

#include <algorithm>
#include <cmath>

#include "mechanics/elimination.h"
#include "mechanics/on_motion.h"
#include "mechanics/parameters.h"
#include "mechanics/potentials.h"

namespace appell::mechanics {
namespace {

using namespace algebra;

/// `vanishes_at`, remembering the values that it has met.
class Vanishing {
 public:
  explicit Vanishing(const States& states) {
    for (const Values& state : states) {
      plain_.emplace_back(state);
      blended_.emplace_back(state, 1, true);
    }
  }

  bool operator()(Expr e) {
    // A smoothed switch can be as flat near these states as a sharp one.
    const Exprs parts = nodes_of({&e, 1});
    const bool flats = std::any_of(parts.begin(), parts.end(), [](Expr part) {
      return is_switch(part.op()) || part.op() == Op::tanh || part.op() == Op::exp;
    });
    const bool level = std::any_of(parts.begin(), parts.end(), [this](Expr part) { return is_level_table(part); });
    std::vector<Probe>& probes = flats || level ? blended_ : plain_;
    return std::all_of(probes.begin(), probes.end(), [e](Probe& probe) { return probe.vanishes(e); });
  }

 private:
  /// Whether it is a table with no slope at any of the states, as beyond its ends.
  bool is_level_table(Expr e) {
    if (e.op() != Op::table) return false;
    const Expr slope = make(Op::table, {e.arg(0), 0, e.arg(2), 1});
    return std::all_of(plain_.begin(), plain_.end(), [slope](Probe& probe) { return probe(slope) == 0; });
  }

  std::vector<Probe> plain_, blended_;
};

/// Whether an expression is 0 all along the motions of a system whose parameters are symbols.
class IdentityTest {
 public:
  IdentityTest(System& system, const States& states)
      : system_(system),
        states_(states),
        on_states_(states),
        at_values_(system.model, system.kinematics),
        with_coincidences_([this](Expr e) { return coinciding(e); }, {tiers(Tier::parameter)}) {
    for (const model::Variable& parameter : system.model.parameters) with_coincidences_(parameter.symbol);
  }

  /// At every state, whether or not it meets the constraints.
  bool everywhere(Expr e) { return is_zero_(e) || is_zero_(with_coincidences_(e)); }

  bool operator()(Expr e) { return everywhere(e) || (!system_.rows.empty() && on_states_(e) && past_roots(e)); }

 private:
  /// The root of a square may hide a switch far from the states.
  [[nodiscard]] bool past_roots(Expr e) const {
    constexpr int seeds = 16;  // each has an even chance to see past a root's sign
    if (std::ranges::none_of(nodes_of({&e, 1}, {all_tiers & ~tiers(Tier::parameter)}), [](Expr part) {
          return part.op() == Op::sqrt || part.op() == Op::norm || (part.op() == Op::pow && !as_integer(part.arg(1)));
        }))
      return true;
    for (int seed = 1; seed <= seeds; ++seed) {
      if (!Probe(states_[seed % states_.size()], seed, true).vanishes(e)) return false;
    }
    return true;
  }

  /// Keeps of the parameters' values only what no change of units alters: which are 0, which are equal, and which
  /// branches they choose.
  Expr coinciding(Expr e) {
    const Node node = e.node();
    const auto is_fixed = [](Expr part) { return !part.reads(all_tiers & ~tiers(Tier::parameter, Tier::branch)); };
    if (node.op >= Op::min && node.op <= Op::if_at_most && is_fixed(gap_of(e))) {
      const Expr gap = at_values_(gap_of(e)), a = node.args[0], b = node.args[1];
      if (node.op == Op::min || node.op == Op::max)
        return gap.is_literal() ? (gap.literal() < 0) == (node.op == Op::min) ? a : b : e;
      return gap.is_literal() ? make(node.op, {gap, 0, node.args[2], node.args[3]}) : e;
    }
    const Expr value = is_fixed(e) ? at_values_(e) : e;
    if (value.is_zero() || node.op != Op::symbol || !value.is_literal()) return value.is_zero() ? value : e;
    const Expr given = system_.kinematics.resolve(system_.model.parameters[e.symbol().tag.index].value.value_or(0));
    if (!is_constant(given)) return with_coincidences_(given);
    const int sign = value.literal() < 0 ? -1 : 1;
    return sign * by_size_.try_emplace(std::abs(value.literal()), sign * e).first->second;
  }

  System& system_;
  const States& states_;
  Vanishing on_states_;
  ZeroTest is_zero_;
  ParameterValues at_values_;
  Rewriter with_coincidences_;
  std::map<double, Expr> by_size_ = {{1, 1}};
};

void add_to(Exprs& sum, const Exprs& more) {
  for (int j = 0; j < isize(sum); ++j) sum[j] += more[j];
}

/// Load by load, the generalized forces that V does not account for. They are not found as a difference from all
/// forces, in whose rounding a small one would be lost.
ExprMatrix other_forces(System& system) {
  ExprMatrix Q;
  for (const model::Load& load : system.loads) Q.push_back(generalized(load, system.velocities));
  const Vec3 moment = system.first_moment();
  for (int i = 0; i < 3; ++i) {  // −g·(first moment) is the weight's potential only where g is uniform
    if (!system.gravity[i].reads(tiers(Tier::position))) continue;
    Q.push_back(
        each([&](Expr slope) { return -moment[i] * slope; }, system.kinematics.position_gradient(system.gravity[i])));
  }
  return Q;
}

Exprs summed(const ExprMatrix& forces, const System& system) {
  Exprs sum(system.velocities.size());
  for (const Exprs& force : forces) add_to(sum, force);
  return sum;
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
  ExprMatrix blows;
  for (const model::Event& event : system.model.events) {
    if (event.restitution) blows.push_back(system.kinematics.position_gradient(system.kinematics.resolve(event.when)));
  }
  IdentityTest vanishes(system, states);
  ZeroTest is_zero;
  std::vector<Cyclic> found;
  for (int j = 0; j < isize(slopes); ++j) {
    const Expr v = system.velocities[j];
    if (model::role_of(v) != model::Role::coordinate || !is_zero(slopes[j])) continue;
    const bool conserved = vanishes.everywhere(Q[j]) &&
                           std::ranges::all_of(system.rows, [&](const Row& row) { return vanishes(row.A[j]); });
    const bool spared = std::ranges::all_of(blows, [&](const Exprs& blow) { return vanishes.everywhere(blow[j]); });
    found.push_back({v.symbol().lower, momenta[j], conserved, conserved && !spared});
  }
  return found;
}

EnergyIntegrals energy_integrals(System& system, const States& states) {
  const Exprs& v = system.velocities;
  const Expr T = system.kinetic_energy(), twice = dot(gradient(T, v), v);
  Expr V = system.potential_energy();
  if (v.empty() || V.reads(tiers(Tier::input, Tier::state))) return {};
  IdentityTest vanishes(system, states);
  Derivative by_time(system.model.time);
  ExprMatrix Q = other_forces(system);
  const auto is_balanced = [&] { return vanishes(dot(summed(Q, system), v) - by_time(T - V)); };
  if (!is_balanced()) V += extract_potential(Q, system, states[0], vanishes);
  const bool conserved = is_balanced() && std::ranges::all_of(system.rows, [&](const Row& row) {
                           return vanishes(drive_of(row, system));
                         });

  EnergyIntegrals found;
  const bool is_energy = vanishes(twice - 2 * T);
  if (conserved && !is_energy) found.jacobi = twice - T + V;
  if (is_energy ? conserved : is_steady_on_motion(T + V, system, states, vanishes)) found.energy = T + V;
  found.struck =
      (found.energy || found.jacobi) && std::ranges::any_of(system.model.events, [&](const model::Event& event) {
        if (!event.restitution) return false;
        const bool is_elastic = vanishes.everywhere(system.kinematics.resolve(*event.restitution) - 1);
        const Expr gap = system.kinematics.resolve(event.when);
        return !is_elastic || gap.reads(tiers(Tier::time, Tier::state, Tier::input)) || (found.energy && !is_energy);
      });
  return found;
}

std::optional<bool> is_integrable(System& system, const States& states) {
  const int n = isize(system.velocities);
  ExprMatrix forms, curls;
  for (const Row& row : system.rows) {
    if (row.order == 1 && !row.linear) return std::nullopt;
    if (row.order <= 1) forms.push_back(row.A);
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

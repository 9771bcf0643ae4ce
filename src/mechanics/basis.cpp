#include "mechanics/basis.h"

#include <algorithm>

#include "algebra/identities.h"
#include "mechanics/elimination.h"

namespace appell::mechanics {
namespace {

using namespace algebra;

/// The velocities that the model holds at the start are the ones that its author thinks of as independent.
/// After that, a pivot that can never vanish is best.
Elimination::Preference preference(const System& system, const Exprs& wanted, bool holonomic) {
  return [&system, &wanted, holonomic](int j, Expr entry) {
    const Expr v = system.velocities[j];
    if (contains(wanted, v)) return -1;
    const bool placed = holonomic && is_held(system.model, v.symbol().lower);
    return (is_held(system.model, v) ? 0 : 4) + (placed ? 0 : 2) +
           (entry.reads(all_tiers & ~tiers(Tier::parameter)) ? 0 : 1);
  };
}

/// A name for a constraint row's left side, which the model does not use.
Expr vanishing_speed(const model::Model& model, int row) {
  return make_symbol(free_name(model, "sigma[" + std::to_string(row + 1) + "]"), Tier::velocity, model::Role::other);
}

/// The angular velocity of a ball that rolls is short in its parent's axes, where the Euler parameters drop out of it.
void shorten_spins(const model::Model& model, std::map<Expr, Expr>& rates) {
  for (const model::Attitude& attitude : model.attitudes) {
    const Vec3& w = attitude.w;
    if (!rates.contains(w[0]) || !rates.contains(w[1]) || !rates.contains(w[2])) continue;
    const Mat3 R = model::euler_matrix(attitude.q);
    const Vec3 outer = R * Vec3{rates[w[0]], rates[w[1]], rates[w[2]]};
    const Exprs plain = without_idle_positions({outer[0], outer[1], outer[2]});
    if (contains(symbols_of(plain), attitude.q[1])) continue;
    const Vec3 inner = transpose(R) * Vec3{plain[0], plain[1], plain[2]};
    for (int i = 0; i < 3; ++i) rates[w[i]] = inner[i];
  }
}

}  // namespace

Rewriter Basis::restrictor() const {
  Exprs zero = vanishing;
  for (const Expr u : vanishing) zero.push_back(prime(u));
  return zeroing(zero);
}

Exprs Basis::project(const Exprs& x) const {
  Exprs projected;
  for (const Exprs& direction : directions) projected.push_back(dot(direction, x));
  return projected;
}

Rewriter Basis::eliminator() const {
  std::map<Expr, Expr> all = rates;
  all.insert(accelerations.begin(), accelerations.end());
  return Rewriter(all);
}

Basis free_basis(const System& system) {
  Basis basis;
  basis.speeds = basis.meanings = system.velocities;
  for (int j = 0; j < isize(basis.speeds); ++j) basis.directions.emplace_back(basis.speeds.size())[j] = 1;
  return basis;
}

std::optional<Basis> choose_basis(System& system, const Exprs& wanted, const Values& state, bool constrained) {
  // Each equation has three right sides: for the velocities, the accelerations and the virtual displacements.
  Basis basis;
  Elimination elimination(state);
  Rewriter at_rest = zeroing(system.velocities), steady = zeroing(system.accelerations);
  std::map<Expr, Expr> shifts;
  const auto shift_of = [&](Expr u) { return shifts[u] = make_symbol("shift", Tier::datum, model::Role::other); };
  bool gives_rates = true;
  for (const Row& row : constrained ? system.rows : std::vector<Row>()) {
    const bool on_rates = row.order == 0 || (row.order == 1 && row.linear);
    const bool on_accelerations = row.order < 2 || (row.order == 2 && row.linear);
    const Exprs sides = {on_rates ? -at_rest(row_at(row, 1, system.kinematics)) : 0,
                         on_accelerations ? row_gamma(row, system.model, system.kinematics) : 0, 0};
    const auto outcome = elimination.add(row.A.dense(), sides, preference(system, wanted, row.order == 0));
    if (outcome == Elimination::Outcome::blocked) return std::nullopt;
    if (outcome == Elimination::Outcome::dependent) continue;
    ++basis.rank;
    gives_rates = gives_rates && on_rates;
    basis.gives_accelerations = basis.gives_accelerations && on_accelerations;
  }
  Exprs symbols, meanings = system.speeds;
  for (int i = 0; i < isize(meanings); ++i) symbols.push_back(system.model.speeds[i].symbol);
  const bool linear =
      std::all_of(system.rows.begin(), system.rows.end(), [](const Row& row) { return row.order <= 1 && row.linear; });
  for (int i = 0; i < isize(system.rows) && !constrained && linear && !system.speeds.empty(); ++i) {
    if (system.rows[i].order == 0) continue;
    symbols.push_back(vanishing_speed(system.model, i));
    meanings.push_back(system.rows[i].f);
  }
  for (int i = 0; i < isize(symbols); ++i) {
    const Expr u = symbols[i], meaning = meanings[i];
    const Exprs sides = {u - at_rest(meaning), prime(u) - steady(system.kinematics.rate(meaning)), shift_of(u)};
    const auto outcome =
        elimination.add(gradient(meaning, system.velocities), sides, preference(system, wanted, false));
    if (outcome == Elimination::Outcome::blocked) return std::nullopt;
    if (outcome == Elimination::Outcome::dependent) continue;
    basis.speeds.push_back(u);
    basis.meanings.push_back(meaning);
    if (i >= isize(system.speeds)) basis.vanishing.push_back(u);
  }
  Exprs own = wanted;
  for (int j = 0; j < isize(system.velocities); ++j) {
    if (!elimination.is_pivot(j) && !contains(wanted, system.velocities[j])) own.push_back(system.velocities[j]);
  }
  append(basis.speeds, own);
  append(basis.meanings, own);

  const Exprs rates = elimination.solve(0, system.velocities),
              accelerations = elimination.solve(1, system.accelerations);
  Rewriter restrict = basis.restrictor();
  const Exprs displacement = elimination.solve(2, each(shift_of, system.velocities));
  for (const Expr u : basis.speeds) basis.directions.push_back(each(Derivative(shifts[u]), displacement));
  for (int j = 0; j < isize(rates); ++j) {
    if (!gives_rates || !elimination.is_pivot(j)) continue;
    basis.free_rates[system.velocities[j]] = rates[j];
    basis.rates[system.velocities[j]] = restrict(rates[j]);
  }
  shorten_spins(system.model, basis.rates);
  Rewriter in_speeds(basis.rates);
  for (int j = 0; j < isize(rates); ++j) {
    if (basis.gives_accelerations && elimination.is_pivot(j))
      basis.accelerations[system.accelerations[j]] = in_speeds(restrict(accelerations[j]));
  }
  return basis;
}

std::optional<Basis> choose_velocities(System& system, const Exprs& wanted, const Values& state) {
  System plain(system);
  plain.speeds.clear();
  return choose_basis(plain, wanted, state, true);
}

std::vector<std::pair<Expr, Expr>> kinematic_equations(System& system, const Basis& basis, bool with_speeds) {
  Rewriter eliminate = basis.eliminator();
  std::vector<std::pair<Expr, Expr>> pairs;
  for (const Expr q : system.model.positions) {
    if (model::role_of(q) == model::Role::euler) pairs.emplace_back(prime(q), eliminate(system.kinematics.rate(q)));
  }
  for (const Expr v : system.velocities) {
    if (basis.rates.contains(v)) pairs.emplace_back(v, basis.rates.at(v));
  }
  for (int i = 0; i < isize(system.speeds) && with_speeds; ++i) {
    const Expr u = system.model.speeds[i].symbol;
    if (basis.rates.empty() || std::count(basis.speeds.begin(), basis.speeds.end(), u) == 0)
      pairs.emplace_back(u, eliminate(system.speeds[i]));
  }
  for (int r = 0; r < isize(basis.speeds); ++r) {
    if (std::count(basis.vanishing.begin(), basis.vanishing.end(), basis.speeds[r]) > 0)
      pairs.emplace_back(basis.speeds[r], basis.meanings[r]);
  }
  for (const model::Variable& state : system.model.states) {
    const Expr rate = system.model.sources.at(state.span, [&] { return system.kinematics.rate(state.symbol); });
    pairs.emplace_back(prime(state.symbol), eliminate(rate));
  }
  return pairs;
}

}  // namespace appell::mechanics

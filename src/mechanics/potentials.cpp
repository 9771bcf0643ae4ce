#include "mechanics/potentials.h"

#include <algorithm>
#include <cmath>

namespace appell::mechanics {
namespace {

using namespace algebra;

/// The exponents that are sought are multiples of one over this, and smaller than it.
constexpr long exponent_grain = 360'360;
constexpr int max_split_sums = 8;

bool moves(Expr e) { return e.reads(tiers(Tier::position)); }

/// The lengths among the parts of the expressions.
Exprs distances_in(const Exprs& expressions) {
  Exprs roots = nodes_of(expressions, {tiers(Tier::position)});
  std::erase_if(roots, [](Expr e) { return e.op() != Op::sqrt && e.op() != Op::norm; });
  return roots;
}

class WorkFinder {
 public:
  WorkFinder(System& system, const Exprs& F, const Values& state, const std::function<bool(Expr)>& is_zero)
      : system_(system), F_(F), state_(state), is_zero_(is_zero), parts_(nodes_of(F, {tiers(Tier::position)})) {}

  /// Of a force along the one coordinate that it reads.
  [[nodiscard]] bool is_one_dimensional() const {
    const Exprs read = symbols_of(F_, tiers(Tier::position));
    for (int j = 0; j < isize(F_) && read.size() == 1; ++j) {
      if (system_.velocities[j].symbol().lower != read[0] && !is_zero_(F_[j])) return false;
    }
    return read.size() == 1;
  }

  /// The curl on a surface where the force jumps does not show in its derivatives.
  [[nodiscard]] bool jumps() const {
    return std::ranges::any_of(parts_, [](Expr e) { return may_jump(e.op()) && moves(gap_of(e)); });
  }

  /// Integrates along one coordinate after another, each time what the work so far does not account for.
  std::optional<Expr> closed_form() {
    Expr work;
    Exprs left = F_;
    const auto take = [&](Expr more) {
      work += more;
      left = system_.kinematics.position_gradient(-work);
      for (int j = 0; j < isize(left); ++j) left[j] += F_[j];
    };
    for (int j = 0; j < isize(F_); ++j) {
      const Expr v = system_.velocities[j];
      if (is_zero_(left[j])) continue;
      if (model::role_of(v) == model::Role::turn) {
        take(over_attitude(left, j - v.symbol().tag.part));
      } else if (const std::optional<Expr> more = antiderivative(left[j], v.symbol().lower, max_split_sums)) {
        take(*more);
      } else {
        return std::nullopt;
      }
    }
    return std::ranges::all_of(left, is_zero_) ? std::optional(work) : std::nullopt;
  }

  /// Around a pole a force with no curl may still do work, unless it points along the distance to that pole.
  std::optional<Expr> along_a_line() {
    const bool has_poles = std::ranges::any_of(parts_, [](Expr e) {
      return ((e.op() == Op::div || e.op() == Op::ratio) && moves(e.arg(1))) || e.op() == Op::log ||
             e.op() == Op::tan || e.op() == Op::atan2 || (e.op() == Op::pow && !as_integer(e.arg(1)));
    });
    const bool is_line = is_one_dimensional();
    if (has_poles && !is_line && !is_central()) return std::nullopt;
    const Expr s = make_symbol("s_", Tier::bound, model::Role::other);
    std::map<Expr, Expr> on_line;
    for (int j = 0; j < isize(F_); ++j) {
      if (is_zero_(F_[j])) continue;
      if (model::role_of(system_.velocities[j]) == model::Role::turn) return std::nullopt;
      const Expr q = system_.velocities[j].symbol().lower, from = has_poles ? start_of(q) : 0;
      if (is_line) return integrate(s, from, q, Rewriter(std::map<Expr, Expr>{{q, s}})(F_[j]), Purpose::reading);
      on_line[q] = from + s * (q - from);
    }
    Expr along;
    Rewriter move(on_line);
    for (int j = 0; j < isize(F_); ++j) {
      const Expr q = system_.velocities[j].symbol().lower;
      if (on_line.contains(q)) along += move(F_[j]) * Derivative(s)(on_line[q]);
    }
    return integrate(s, 0, 1, along, Purpose::reading);
  }

 private:
  [[nodiscard]] Expr start_of(Expr q) const {
    return system_.model.starts.contains(q) ? system_.kinematics.resolve(system_.model.starts.at(q).value) : 0;
  }

  [[nodiscard]] bool is_central() const {
    return std::ranges::any_of(distances_in(F_), [&](Expr distance) {
      const Exprs outward = system_.kinematics.position_gradient(distance);
      const Expr along = dot(F_, outward);
      return is_zero_(along * along - dot(F_, F_) * dot(outward, outward));
    });
  }

  /// If the work is linear in a rotation matrix, as a fixed force's is, its Laplacian over the rotations is −2 times
  /// it.
  [[nodiscard]] Expr over_attitude(const Exprs& force, int first) const {
    Expr laplacian;
    for (int j = first; j < first + 3; ++j) laplacian += system_.kinematics.position_gradient(force[j])[j];
    return -laplacian / 2;
  }

  /// For f = g(ρ) ∂ρ/∂q with g = c (ρ − l)ⁿ or c exp(n ρ), the number k = 2 − g g″/g′² is fixed, and ∫ g dρ = g²/(k
  /// g′).
  [[nodiscard]] std::optional<Expr> by_power_law(Expr f, Expr q) const {
    if (f.reads(tiers(Tier::branch))) return std::nullopt;
    Exprs variables = distances_in({f});
    variables.push_back(q);
    Derivative by_q(q);
    for (const Expr rho : variables) {
      if (is_zero_(by_q(rho))) continue;
      const Expr g = f / by_q(rho), slope = by_q(g) / by_q(rho), bend = by_q(slope) / by_q(rho);
      Evaluator value(state_);
      const double k = 2 - value(g) / value(slope) * value(bend) / value(slope);
      if (!(std::abs(k) < exponent_grain) || is_zero_(slope)) continue;
      const Expr exact = number(Rational(std::lround(k * exponent_grain), exponent_grain));
      // Where k is 0, n is −1.
      const Expr found =
          exact.is_zero() ? -g * g / slope * make(Op::log, {make(Op::abs, {g / slope})}) : g * g / (exact * slope);
      const bool holds = exact.is_zero() ? is_zero_(g * bend - 2 * slope * slope) : is_zero_(by_q(found) - f);
      if (holds) return found;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<Expr> antiderivative(Expr f, Expr q, int splits) const {
    if (f.op() == Op::neg) {
      const std::optional<Expr> opposite = antiderivative(-f, q, splits);
      return opposite ? std::optional(-*opposite) : std::nullopt;
    }
    // A product such as k (x − l) is kept whole, as a book would keep it.
    const bool is_sum = f.op() == Op::add || f.op() == Op::sub;
    std::optional<Expr> found = is_sum ? closed_antiderivative(q, f) : by_power_law(f, q);
    if (!found) found = is_sum ? by_power_law(f, q) : closed_antiderivative(q, f);
    if (found || !is_sum || splits == 0) return found;
    const std::optional<Expr> first = antiderivative(f.arg(0), q, splits - 1),
                              second = first ? antiderivative(f.arg(1), q, splits - 1) : std::nullopt;
    return first && second ? std::optional(make(f.op(), {*first, *second})) : std::nullopt;
  }

  System& system_;
  const Exprs& F_;
  const Values& state_;
  const std::function<bool(Expr)>& is_zero_;
  const Exprs parts_;
};

}  // namespace

std::optional<Expr> potential_of(System& system, const Exprs& F, const Values& state,
                                 const std::function<bool(Expr)>& is_zero) {
  if (!symbols_of(F, all_tiers & ~tiers(Tier::parameter, Tier::position)).empty()) return std::nullopt;
  if (!std::ranges::all_of(system.kinematics.euler_operator(dot(F, system.velocities)), is_zero)) return std::nullopt;
  WorkFinder finder(system, F, state, is_zero);
  if (finder.jumps() && !finder.is_one_dimensional()) return std::nullopt;
  std::optional<Expr> work = finder.closed_form();
  if (!work) work = finder.along_a_line();
  return work ? std::optional(-*work) : std::nullopt;
}

}  // namespace appell::mechanics

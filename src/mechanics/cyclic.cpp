#include "mechanics/cyclic.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "mechanics/recursive.h"

namespace appell::mechanics {
namespace {

using namespace algebra;

/// The search takes the cube of the number of velocities.
constexpr int max_searched_velocities = 32;
/// In radians.
constexpr double trial_turn = 0.3;
/// Two values are the same if they differ by less than this share of their terms.
constexpr double same_value = 1e-10;

/// The coordinates within the sines and cosines of these expressions.
Exprs angles_in(const Exprs& roots) {
  Exprs arguments;
  for (const Expr e : nodes_of(roots, {tiers(Tier::position)})) {
    if (e.op() == Op::sin || e.op() == Op::cos) arguments.push_back(e.arg(0));
  }
  return symbols_of(arguments, tiers(Tier::position));
}

/// Hinges and slides are worked in their own axes, where zeros are exact. What is written in other axes is not.
Exprs written_with_angles(System& system, const Exprs& applied) {
  Exprs parts = applied;
  for (const Link& link : system.kinematics.links()) {
    append(parts, link.relative.linear);
    append(parts, link.relative.angular);
  }
  for (const MassElement& element : system.elements) {
    for (int k = MassElement::rigid; k < isize(element.M); ++k) append(parts, element.M[k]);
  }
  return angles_in(parts);
}

/// Arbitrary values of the size of the initial ones: a term that is lost in rounding near 1 may count there.
Values values_near_start(System& system) {
  std::map<Expr, double> sizes;
  for (const auto& [symbol, start] : system.model.starts) {
    if (start.value.reads(tiers(Tier::waiting))) continue;
    const Expr value = system.model.sources.at(start.span, [&] { return system.kinematics.resolve(start.value); });
    if (value.is_literal() && std::isnormal(value.literal())) sizes[symbol] = value.literal();
  }
  return [sizes, generic = generic_values(1)](Expr symbol) {
    return generic(symbol) * (sizes.contains(symbol) ? sizes.at(symbol) : 1);
  };
}

/// The number of each angle's group. Two angles are of one group if an entry reads only their difference.
std::vector<int> groups_of(const Exprs& angles, const Exprs& entries) {
  const Values generic = generic_values(1);
  const auto turned = [&](Expr angle, double turn) {
    Evaluator value([&](Expr symbol) { return generic(symbol) + (symbol == angle ? turn : 0); }, {0, 1});
    std::vector<double> values(entries.size());
    std::ranges::transform(entries, values.begin(), std::ref(value));
    return values;
  };
  Evaluator value(generic, {0, 1});
  std::vector<std::vector<double>> forward;
  std::vector<int> groups(angles.size());
  std::iota(groups.begin(), groups.end(), 0);
  for (int i = 0; i < isize(angles); ++i) {
    const std::vector<double> back = turned(angles[i], -trial_turn);
    for (int k = 0; k < isize(entries); ++k) {
      const double least = same_value * value.magnitude(entries[k]);
      if (!(std::abs(back[k] - value(entries[k])) > least)) continue;
      for (int j = 0; j < i; ++j) {
        if (std::abs(back[k] - forward[j][k]) <= least) std::ranges::replace(groups, int{groups[i]}, int{groups[j]});
      }
    }
    forward.push_back(turned(angles[i], trial_turn));
  }
  return groups;
}

}  // namespace

CyclicForm::CyclicForm(System& system)
    : gravity(system.gravity), applied(generalized(system.applied(false), system.velocities)) {
  if (system.resolution.purpose != Purpose::computing || isize(system.velocities) > max_searched_velocities) return;
  near_start_.emplace(values_near_start(system), 1);
  if (written_with_angles(system, applied).empty()) return;
  find_angles(system);
  applied = each([this](Expr e) { return cleaned(e); }, applied);
  if (angles.empty()) return;
  const Vec3 moment = system.momentum();
  const Exprs weight =
      weighted_gradient({moment.begin(), moment.end()}, {gravity.begin(), gravity.end()}, system.velocities);
  for (int j = 0; j < isize(applied); ++j) applied[j] += cleaned(weight[j]);
  gravity = {};
}

void CyclicForm::find_angles(System& system) {
  const Recursion recursion(system);
  Exprs inertia;
  for (const Exprs& row : recursion.mass_matrix()) append(inertia, row);
  append(inertia, each(zeroing(system.accelerations), recursion.inertia_forces({})));
  Exprs all = inertia;
  append(all, applied);
  const Exprs candidates = angles_in(all);
  const std::vector<int> groups = groups_of(candidates, inertia);
  for (int first = 0; first < isize(candidates); ++first) {
    if (std::ranges::find(groups, groups[first]) != groups.begin() + first) continue;
    std::map<Expr, Expr> values;
    for (int i = first; i < isize(candidates); ++i) {
      if (groups[i] == groups[first]) values[candidates[i]] = candidates[i] - candidates[first];
    }
    Rewriter put(values);
    if (!std::ranges::all_of(inertia, [&](Expr e) { return vanishes(put(e) - e); })) continue;
    cyclic_.insert(values.begin(), values.end());
    if (each(put, inertia) != inertia) angles.insert(values.begin(), values.end());
  }
}

Expr CyclicForm::cleaned(Expr e) {
  if (!near_start_ || angles_in({e}).empty()) return e;
  if (vanishes(e)) return 0;
  if (const Expr without = Rewriter(cyclic_)(e); vanishes(without - e)) return without;
  for (const auto& [angle, value] : cyclic_) {
    if (const Expr without = zeroing({angle})(e); vanishes(without - e)) e = without;
  }
  return e;
}

}  // namespace appell::mechanics

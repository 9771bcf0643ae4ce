#include "mechanics/identity_test.h"

#include <cmath>

namespace appell::mechanics {

using namespace algebra;

Vanishing::Vanishing(const States& states) {
  for (const Values& state : states) {
    plain_.emplace_back(state);
    blended_.emplace_back(state, 1, true);
  }
}

bool Vanishing::operator()(Expr e) {
  // A smoothed switch can be as flat near these states as a sharp one.
  const Exprs parts = nodes_of({&e, 1});
  const bool flats = std::any_of(parts.begin(), parts.end(), [](Expr part) {
    return is_switch(part.op()) || part.op() == Op::floor || part.op() == Op::tanh || part.op() == Op::exp;
  });
  const bool level = std::any_of(parts.begin(), parts.end(), [this](Expr part) { return is_level_table(part); });
  std::vector<Probe>& probes = flats || level ? blended_ : plain_;
  return std::all_of(probes.begin(), probes.end(), [e](Probe& probe) { return probe.vanishes(e); });
}

bool Vanishing::is_level_table(Expr e) {
  if (e.op() != Op::table) return false;
  const Expr slope = make(Op::table, {e.arg(0), 0, e.arg(2), 1});
  return std::all_of(plain_.begin(), plain_.end(), [slope](Probe& probe) { return probe(slope) == 0; });
}

IdentityTest::IdentityTest(System& system, const States& states)
    : system_(system),
      states_(states),
      on_states_(states),
      at_values_(system.model, system.kinematics),
      with_coincidences_([this](Expr e) { return coinciding(e); }, {tiers(Tier::parameter)}) {
  for (const model::Variable& parameter : system.model.parameters) with_coincidences_(parameter.symbol);
}

bool IdentityTest::past_roots(Expr e) const {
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

Expr IdentityTest::coinciding(Expr e) {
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

}  // namespace appell::mechanics

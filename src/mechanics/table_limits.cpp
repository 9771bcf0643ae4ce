#include "mechanics/table_limits.h"

#include "algebra/table.h"

namespace appell::mechanics {
namespace {

using namespace algebra;

Exprs loads_and_odes(System& system) {
  Exprs all = {system.potential};
  append(all, system.gravity);
  for (const MassElement& element : system.elements) all.push_back(element.is_lagrangian ? element.T : element.mass);
  for (const model::Load& load : system.loads) append(all, load.efforts);
  for (const model::Variable& state : system.model.states)
    all.push_back(system.kinematics.resolve(prime(state.symbol)));
  return all;
}

/// The least of two margins, where 1 stands for a part that has no lookup.
Expr least(Expr a, Expr b) { return a.is_one() || a == b ? b : b.is_one() ? a : make(Op::min, {a, b}); }

Expr margin_of(const Exprs& roots, const model::OpenEnd& end) {
  Memo<Expr> margins;
  const auto of = [&](Expr e) { return margins.has(e) ? margins[e] : Expr(1); };
  for (const Expr e : nodes_of(roots, {tiers(Tier::branch)})) {
    const Node node = e.node();
    const auto [a, b, x, y] = node.args;
    Expr margin = 1;
    if (node.op == Op::if_less || node.op == Op::if_at_most) {
      margin = least(least(of(a), of(b)), make(node.op, {a, b, of(x), of(y)}));
    } else if (node.op == Op::integral) {
      for (const Expr s : {b, x}) margin = least(margin, Rewriter(std::map<Expr, Expr>{{a, s}})(of(y)));
    } else {
      for (int i = 0; i < node.arity; ++i) margin = least(margin, of(node.args[i]));
    }
    if (node.op == Op::table && Lookup::of(node).table == end.table &&
        a.reads(tiers(Tier::position, Tier::velocity, Tier::state)))
      margin = least(margin, (a - real(end.bound)) * real(end.inward));
    margins.set(e, margin);
  }
  Expr margin = 1;
  for (const Expr root : roots) margin = least(margin, of(root));
  return margin;
}

}  // namespace

std::vector<model::Limit> table_limits(System& system, const std::function<Expr(Expr)>& with_inputs) {
  std::vector<model::Limit> limits;
  if (system.model.open_ends.empty()) return limits;
  const Exprs roots = each(with_inputs, loads_and_odes(system));
  for (const model::OpenEnd& end : system.model.open_ends) {
    const Expr margin = margin_of(roots, end);
    if (margin.is_one()) continue;
    limits.push_back({end.span, margin, "a load reads the table '" + end.table->name + "' " + end.where + ",",
                      "add rows, or say what lies there: outside = hold keeps the end's value, and outside = extend "
                      "its slope"});
  }
  return limits;
}

}  // namespace appell::mechanics

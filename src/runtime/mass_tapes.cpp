#include "runtime/mass_tapes.h"

#include <algorithm>

#include "tape/lower.h"

namespace appell::runtime {

using namespace algebra;

MassTapes::MassTapes(const mechanics::Residual& residual, const Workspace& workspace) {
  const mechanics::MassOperator& mass = residual.mass.value();
  n_ = isize(mass.argument);
  factors_ = mass.pivots;
  append(factors_, mass.diagonal);

  // A tape keeps the nodes that read the argument. Each other node that those read is a factor, and gets a cell.
  Memo<Expr> in_tape, cell_of;
  std::map<Expr, int> places;
  for (const Expr symbol : mass.argument) {
    in_tape.set(symbol, symbol);
    places.emplace(symbol, isize(places));
  }
  const auto operand = [&](Expr e) {
    if (in_tape.has(e)) return in_tape[e];
    if (e.is_literal()) return e;
    if (!cell_of.has(e)) {
      cell_of.set(e, make_symbol("factor", Tier::datum, model::Role::other));
      places[cell_of[e]] = n_ + isize(factors_);
      factors_.push_back(e);
    }
    return cell_of[e];
  };
  const auto compile = [&](const Exprs& results) {
    for (const Expr e : nodes_of(results, {tiers(Tier::datum)})) {
      Node node = e.node();
      const std::span args(node.args.data(), node.arity);
      if (in_tape.has(e) || std::ranges::none_of(args, [&](Expr arg) { return in_tape.has(arg); })) continue;
      std::ranges::transform(args, args.begin(), operand);
      in_tape.set(e, make(node.op, node.args));
    }
    return jit::Routine(tape::lower(each(operand, results), [&](Expr symbol) { return places.at(symbol); }),
                        workspace.compilation().machine_code);
  };
  solve_ = compile(mass.inverse);
  multiply_ = compile(each(Derivative(Exprs(residual.x.begin(), residual.x.begin() + n_), mass.argument),
                           Exprs(residual.balance.begin(), residual.balance.begin() + n_)));
  cells_.resize(n_ + factors_.size());
}

void MassTapes::take(const double* factors) { std::copy_n(factors, factors_.size(), cells_.begin() + n_); }

bool MassTapes::is_regular() const {
  for (int j = 0; j < n_; ++j) {
    if (!(cells_[n_ + j] > mechanics::least_pivot * std::abs(inertia(j)))) return false;
  }
  return true;
}

void MassTapes::apply(jit::Routine& routine, double* x) {
  std::copy_n(x, n_, cells_.begin());
  std::copy_n(routine(cells_.data()), n_, x);
}

}  // namespace appell::runtime

#include "runtime/sparse_rates.h"

#include <cmath>
#include <utility>

namespace appell::runtime {
namespace {

using namespace algebra;

/// A state of fewer numbers is solved densely. So is one whose square is less than so many times the cuts.
constexpr int least_sparse_state = 100, entries_for_a_cut = 40;

}  // namespace

void SparseRates::attach(CompiledModel& compiled) {
  compiled_ = &compiled;
  if (jacobian_) jacobian_->attach(compiled.workspace);
}

/// Each norm is held by an unknown of its own, which pulls along the Euler parameters.
void SparseRates::add_norms(Exprs& results, Exprs& variables) const {
  for (const model::Attitude& attitude : compiled_->system.model.attitudes) {
    const Exprs q(attitude.q.begin(), attitude.q.end());
    variables.push_back(make_symbol("pull", Tier::datum, model::Role::other));
    for (const Expr part : q) results[compiled_->workspace.place(part) - 1] += variables.back() * part;
    results.push_back(dot(q, q));
  }
}

void SparseRates::compile() {
  const mechanics::Residual& residual = compiled_->residual;
  Workspace& workspace = compiled_->workspace;
  const bool as_stated = constraints_ == Constraints::as_stated;
  const std::optional<bool> wanted = as_stated ? true : workspace.compilation().sparse;
  const int size = isize(residual.state);
  if (!wanted.value_or(size >= least_sparse_state)) return;
  Exprs results = residual.rates, variables = residual.state;
  // The balance of forces has a narrower graph than its solution.
  append(results, residual.solved ? mechanics::Recursion(compiled_->system).balance() : residual.balance);
  for (int i = 0; i < isize(residual.mu); ++i)
    results.push_back(as_stated ? compiled_->system.rows[i].f : residual.constraints[i]);
  append(variables, residual.x);
  append(variables, residual.mu);
  if (as_stated) add_norms(results, variables);
  const auto ready = [&](Expr e) { return residual.solved ? workspace.with_inputs(e) : workspace.prepared(e); };
  jacobian_.emplace(workspace, each(ready, results), variables);
  if (!wanted && jacobian_->cuts() > size / entries_for_a_cut * size) jacobian_.reset();
}

bool SparseRates::operator()(double t, const Vector& y, SparseMatrix& result) {
  if (!std::exchange(is_tried_, true)) compile();
  Dynamics& dynamics = compiled_->dynamics;
  if (!jacobian_ || dynamics.is_nonsmooth()) return false;
  dynamics.unknowns(t, y);
  const SparseMatrix& slopes = (*jacobian_)().matrix;
  const int first_row = isize(y) + isize(compiled_->residual.x), rows = isize(compiled_->residual.mu);
  // The multiplier of a row that is left out stays as it is.
  SparseMatrix held{slopes.cols};
  result = slopes;
  for (int i = 0; i < slopes.rows(); ++i) {
    const bool is_row = i >= first_row && i < first_row + rows,
               is_left_out = is_row && !dynamics.solver().uses(i - first_row);
    const double factor = is_left_out ? 0 : i < isize(y) ? compiled_->workspace.direction : 1;
    // An infinite slope, as of a root at 0, is left out where the Jacobian only steers Newton's method.
    const auto counts = [&](double slope) {
      return factor != 0 && (std::isfinite(slope) || constraints_ == Constraints::as_stated);
    };
    for (int k = slopes.starts[i]; k < slopes.starts[i + 1]; ++k)
      result.values[k] = counts(slopes.values[k]) ? factor * slopes.values[k] : 0;
    if (is_row) held.add(i, is_left_out ? 1 : 0);
    held.end_row();
  }
  result = result.plus(1, held);
  return true;
}

}  // namespace appell::runtime

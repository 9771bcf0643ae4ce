#include "sweep/equations.h"

#include <algorithm>
#include <cmath>

#include "runtime/factors.h"
#include "runtime/written_solution.h"

namespace appell::sweep {
namespace {

using namespace algebra;

constexpr int max_unknowns = 80, max_nodes = 30'000;

// Of its size: the least pivot of the solution that lanes take, that of the rows' Gram matrix at the start and on the
// way, and what is only rounding.
constexpr double least_pivot = runtime::least_mass_pivot, independent_pivot = 1e-10, regular_pivot = 1e-4,
                 pivot_rounding = 1e-14;
/// A row counts as at least this share of its terms at the start, and may always miss by this share of its variables.
constexpr double least_row = 0.01, least_miss = 1e-12;

/// Of the rows and columns of a semidefinite matrix that are independent at the start.
runtime::SymbolicFactors independent_factors(const ExprMatrix& matrix, Evaluator& value, double least) {
  return runtime::SymbolicFactors(matrix, [&](int i, Expr pivot) {
    return value(pivot) > least * std::abs(value(matrix[i][i])) &&
           value(pivot) > pivot_rounding * value.magnitude(matrix[i][i]);
  });
}

class Writer {
 public:
  Writer(runtime::CompiledModel& compiled, double tolerance)
      : compiled_(compiled), residual_(compiled.residual), tolerance_(tolerance), value_(compiled.workspace.reader()) {}

  std::optional<Equations> write() {
    if (residual_.solved) {
      result_.rates = prepared(each(runtime::solution_of(residual_), residual_.rates));
    } else if (!solve()) {
      return std::nullopt;
    }
    if (isize(nodes_of(result_.rates)) > max_nodes ||
        std::any_of(result_.rates.begin(), result_.rates.end(),
                    [&](Expr e) { return compiled_.workspace.reads_unknowns(e); }))
      return std::nullopt;
    int first = 0;
    for (const mechanics::Level& level : residual_.levels) {
      if (!level.residuals.empty()) add_projection(level, first);
      first += isize(level.variables);
    }
    return result_;
  }

 private:
  template <class Container>
  Container prepared(const Container& values) {
    return each([&](Expr e) { return compiled_.workspace.prepared(e); }, values);
  }

  bool solve() {
    const runtime::ConstraintSolver& solver = compiled_.dynamics.solver();
    if (isize(residual_.x) + isize(residual_.mu) > max_unknowns) return false;
    for (int i = 0; i < isize(residual_.mu); ++i) {
      const mechanics::Row& row = compiled_.system.rows[i];
      if (!solver.uses(i) && row.order == 2 && !row.f.is_zero())
        return false;  // no level would notice that it is not met
    }
    std::optional<runtime::WrittenSolution> solution =
        written_solution(residual_, compiled_.workspace, solver, least_pivot);
    // The multipliers of redundant rows are not those of least norm.
    const Exprs rates = prepared(residual_.rates);
    if (!solution || !symbols_of(rates, tiers(Tier::multiplier)).empty()) return false;
    result_.rates = each(solution->put, rates);
    for (const auto& [pivot, size, of_row] : solution->pivots) {
      result_.margins.push_back(pivot - real(least_pivot) * size);
      if (!residual_.A.empty()) result_.determinant = result_.determinant * (pivot * real(1 / value_(pivot)));
    }
    return true;
  }

  void add_projection(const mechanics::Level& level, int first) {
    const ExprMatrix J = prepared(dense(level.jacobian)), gram = runtime::row_products(J, J);
    const Exprs misses = prepared(level.residuals);
    const runtime::SymbolicFactors factors = independent_factors(gram, value_, independent_pivot);
    const Exprs moved = runtime::less_rows(level.variables, J, factors.solve(misses));
    std::copy(moved.begin(), moved.end(), result_.projections.emplace_back(residual_.state).begin() + first);
    const Expr allowed =
        real(std::pow(std::max(tolerance_, least_miss), 2)) * (1 + dot(level.variables, level.variables));
    for (int i = 0, k = 0; i < isize(J); ++i) {
      const Expr size = gram[i][i] + real(least_row * value_.magnitude(gram[i][i]));
      result_.margins.push_back(allowed * size - misses[i] * misses[i]);
      if (k < isize(factors.kept) && factors.kept[k] == i)
        result_.margins.push_back(factors.pivots[k++] - real(regular_pivot) * size);
    }
  }

  runtime::CompiledModel& compiled_;
  const mechanics::Residual& residual_;
  double tolerance_;
  Evaluator value_;
  Equations result_;
};

}  // namespace

std::optional<Equations> equations_of(runtime::CompiledModel& compiled, double tolerance) {
  return Writer(compiled, tolerance).write();
}

}  // namespace appell::sweep

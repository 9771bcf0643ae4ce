#include "sweep/equations.h"

#include <algorithm>
#include <cmath>

#include "runtime/factors.h"

namespace appell::sweep {
namespace {

using namespace algebra;

constexpr int max_unknowns = 80, max_nodes = 30'000;

// Of its diagonal entry: the least pivot of M or S that lanes take, that of an M that needs no stiffening, that of the
// rows' Gram matrix at the start and on the way, and what is only rounding.
constexpr double least_pivot = 1e-7, stiff_pivot = 1e-5, independent_pivot = 1e-10, regular_pivot = 1e-4,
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
    const std::optional<Exprs> x = residual_.solved ? prepared(residual_.solved->accelerations) : accelerations();
    if (!x) return std::nullopt;
    std::map<Expr, Expr> solution;
    for (int j = 0; j < isize(*x); ++j) solution[residual_.x[j]] = (*x)[j];
    result_.rates = each(Rewriter(solution), prepared(residual_.rates));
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

  void watch(const runtime::SymbolicFactors& factors, const ExprMatrix& matrix) {
    for (int k = 0; k < isize(factors.kept); ++k) {
      const Expr pivot = factors.pivots[k];
      result_.margins.push_back(pivot - real(least_pivot) * matrix[factors.kept[k]][factors.kept[k]]);
      if (!residual_.A.empty()) result_.determinant = result_.determinant * (pivot * real(1 / value_(pivot)));
    }
  }

  /// Adds w AᵀA to M, and w Aᵀγ to F. `miss` is −γ.
  void stiffen(ExprMatrix& M, Exprs& F, const ExprMatrix& A, const Exprs& miss) {
    double mass = 0;
    for (int j = 0; j < isize(M); ++j) mass = std::max(mass, value_(M[j][j]));
    for (int i = 0; i < isize(A); ++i) {
      const Expr w = real(mass / value_(dot(A[i], A[i])));
      for (int j = 0; j < isize(M); ++j) {
        F[j] -= w * A[i][j] * miss[i];
        for (int k = 0; k <= j; ++k) M[j][k] += w * A[i][j] * A[i][k];
      }
    }
  }

  std::optional<Exprs> accelerations() {
    const int n = isize(residual_.x), g = isize(residual_.mu);
    if (residual_.nonlinear || residual_.servos > 0 || residual_.levels.size() > 2 || n + g > max_unknowns)
      return std::nullopt;
    Exprs unknowns = residual_.x, miss;
    append(unknowns, residual_.mu);
    Rewriter at_rest = zeroing(unknowns);
    ExprMatrix M = prepared(residual_.whole_H()), A;
    Exprs F = each([](Expr e) { return -e; }, prepared(each(at_rest, residual_.balance)));
    for (int i = 0; i < g; ++i) {
      const mechanics::Row& row = compiled_.system.rows[i];
      if (compiled_.dynamics.solver().uses(i)) {
        A.push_back(prepared(residual_.A[i].dense()));
        miss.push_back(compiled_.workspace.prepared(at_rest(residual_.constraints[i])));
      } else if (row.order == 2 && !row.f.is_zero()) {
        return std::nullopt;  // no level would notice that it is not met
      }
    }
    if (isize(independent_factors(M, value_, stiff_pivot).kept) < n) stiffen(M, F, A, miss);
    const runtime::SymbolicFactors mass = independent_factors(M, value_, least_pivot);
    if (isize(mass.kept) < n) return std::nullopt;

    // With Y = A L⁻ᵀ and z = L⁻¹F: S = Y D⁻¹Yᵀ, S μ = Y D⁻¹z − γ, and x = L⁻ᵀD⁻¹(z − Yᵀμ).
    const Exprs z = mass.forward(F);
    ExprMatrix Y, YD;
    for (int i = 0; i < isize(A); ++i) {
      YD.push_back(mass.divided(Y.emplace_back(mass.forward(A[i]))));
      miss[i] += dot(YD[i], z);
    }
    const ExprMatrix S = runtime::row_products(Y, YD);
    const runtime::SymbolicFactors schur = independent_factors(S, value_, least_pivot);
    if (schur.kept.size() < A.size()) return std::nullopt;
    watch(mass, M);
    watch(schur, S);
    return mass.backward(runtime::less_rows(z, Y, schur.solve(miss)), n);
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

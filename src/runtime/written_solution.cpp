#include "runtime/written_solution.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace appell::runtime {
namespace {

using namespace algebra;

/// Of the factors' entries, beyond so many for each unknown. Past that, a loop is quicker to compile and as quick to
/// run.
constexpr long most_updates = 10'000, updates_for_an_unknown = 12;
/// The least share of its diagonal entry that a pivot of an H keeps which needs no stiffening.
constexpr double stiff_pivot = 1e-5;
/// The share by which H may differ from its transpose.
constexpr double asymmetry = 1e-12;
/// A row passes an unknown that has at least so many couplings, and so many times its own.
constexpr int least_trunk_couplings = 12, trunk_ratio = 2;

/// pivot z + Σ couplings[k] z[k] = side.
struct Equation {
  Expr pivot, side, size;
  std::map<int, Expr> couplings;
};

/// The unknowns come first, and then the rows.
using Equations = std::vector<Equation>;

class SymmetricElimination {
 public:
  SymmetricElimination(Equations equations, int unknowns, Evaluator& value)
      : equations_(std::move(equations)), n_(unknowns), value_(value), waits_(equations_.size()), followers_(unknowns) {
    for (int i = n_; i < isize(equations_); ++i) {
      for (const auto& [j, entry] : equations_[i].couplings) {
        if (degree(j) >= std::max(least_trunk_couplings, trunk_ratio * degree(i))) continue;
        ++waits_[i];
        followers_[j].push_back(i);
      }
    }
  }

  /// Returns whether every pivot has its share of its size.
  bool run(double least_of_unknown, double least_of_row) {
    for (int k = 0; k < isize(equations_); ++k) offer(k);
    long budget = most_updates + updates_for_an_unknown * isize(equations_);
    while (!ready_.empty() && budget > 0) {
      const int k = ready_.extract(ready_.begin()).value().second;
      const Equation& own = equations_[k];
      // One that is too weak is offered again when a neighbour has been eliminated.
      if (!((k < n_ ? 1 : -1) * value_(own.pivot) >
            (k < n_ ? least_of_unknown : least_of_row) * std::abs(value_(own.size))))
        continue;
      budget -= degree(k) * (degree(k) + 1) / 2;
      eliminate(k);
    }
    return order_.size() == equations_.size();
  }

  [[nodiscard]] Exprs solution() const {
    Exprs z(equations_.size());
    for (auto k = order_.rbegin(); k != order_.rend(); ++k) {
      z[*k] = equations_[*k].side;
      for (const auto& [other, factor] : equations_[*k].couplings) z[*k] -= factor * z[other];
    }
    return z;
  }

  [[nodiscard]] std::vector<WrittenSolution::Pivot> pivots() const {
    std::vector<WrittenSolution::Pivot> all(equations_.size());
    for (int k = 0; k < isize(all); ++k)
      all[k] = {k < n_ ? equations_[k].pivot : -equations_[k].pivot, equations_[k].size, k >= n_};
    return all;
  }

 private:
  [[nodiscard]] int degree(int k) const { return isize(equations_[k].couplings); }

  void offer(int k) {
    if (waits_[k] == 0) ready_.emplace(degree(k), k);
  }

  /// It leaves the equation divided by its pivot.
  void eliminate(int k) {
    Equation& own = equations_[k];
    const Expr inverse = 1 / own.pivot;
    order_.push_back(k);
    for (const auto& [other, entry] : own.couplings) ready_.erase({degree(other), other});
    for (auto entry = own.couplings.begin(); entry != own.couplings.end(); ++entry) {
      Equation& other = equations_[entry->first];
      const Expr factor = inverse * entry->second, loss = factor * entry->second;
      other.couplings.erase(k);
      other.pivot -= loss;
      other.side -= factor * own.side;
      // What a row gains from the unknowns is its size. The other rows only take from that.
      if (k < n_ && entry->first >= n_) other.size += loss;
      for (auto later = std::next(entry); later != own.couplings.end(); ++later)
        equations_[later->first].couplings[entry->first] = other.couplings[later->first] -= factor * later->second;
      entry->second = factor;
    }
    own.side = inverse * own.side;
    for (const int row : k < n_ ? followers_[k] : std::vector<int>()) --waits_[row];
    for (const auto& [other, factor] : own.couplings) offer(other);
  }

  Equations equations_;
  int n_;
  Evaluator& value_;
  std::vector<int> waits_, order_;
  std::vector<std::vector<int>> followers_;
  std::set<std::pair<int, int>> ready_;  // by degree
};

/// Adds w AᵀA to H, and w Aᵀγ to f.
void stiffen(Equations& equations, int n, Evaluator& value) {
  double mass = 0;
  for (int j = 0; j < n; ++j) mass = std::max(mass, value(equations[j].pivot));
  for (const Equation& row : std::span(equations).subspan(n)) {
    double square = 0;
    for (const auto& [j, entry] : row.couplings) square += std::pow(value(entry), 2);
    for (const auto& [j, entry] : row.couplings) {
      const Expr weighted = real(mass / square) * entry;
      Equation& own = equations[j];
      own.side += weighted * row.side;
      own.size = own.pivot += weighted * entry;
      for (const auto& [k, other] : row.couplings) {
        if (k < j) equations[k].couplings[j] = own.couplings[k] += weighted * other;
      }
    }
  }
}

}  // namespace

std::optional<WrittenSolution> written_solution(const mechanics::Residual& residual, Workspace& workspace,
                                                const ConstraintSolver& solver, double least_row_pivot) {
  const int n = isize(residual.x);
  if (residual.nonlinear || residual.servos > 0 || residual.levels.size() > 2 || residual.H.empty())
    return std::nullopt;
  Exprs unknowns = residual.x, solved = residual.x;
  append(unknowns, residual.mu);
  Rewriter without_unknowns = zeroing(unknowns);
  const auto side_of = [&](Expr equation) { return -workspace.prepared(without_unknowns(equation)); };
  Equations equations(n);
  const auto couple = [&](int i, const SparseRow& row, int end) {
    for (int k = 0; k < isize(row.columns) && row.columns[k] < end; ++k)
      equations[row.columns[k]].couplings[i] = equations[i].couplings[row.columns[k]] =
          workspace.prepared(row.entries[k]);
  };
  for (int j = 0; j < n; ++j) {
    equations[j].size = equations[j].pivot = workspace.prepared(residual.H[j][j]);
    equations[j].side = side_of(residual.balance[j]);
    couple(j, residual.H[j], j);
  }
  std::map<Expr, Expr> values;
  for (int i = 0; i < isize(residual.mu); ++i) {
    values[residual.mu[i]] = 0;
    if (!solver.uses(i)) continue;
    solved.push_back(residual.mu[i]);
    equations.emplace_back().side = side_of(residual.constraints[i]);
    couple(isize(equations) - 1, residual.A[i], n);
  }
  Evaluator value(workspace.reader());
  for (int j = 0; j < n; ++j) {
    for (const int k : residual.H[j].columns) {
      const Expr entry = workspace.prepared(residual.H[j][k]), mirrored = workspace.prepared(residual.H[k][j]);
      if (entry != mirrored && std::abs(value(entry) - value(mirrored)) > asymmetry * value.magnitude(entry))
        return std::nullopt;
    }
  }
  for (const bool stiffened : {false, true}) {
    if (stiffened) stiffen(equations, n, value);
    SymmetricElimination elimination(equations, n, value);
    if (!elimination.run(stiffened ? least_mass_pivot : stiff_pivot, least_row_pivot)) continue;
    const Exprs z = elimination.solution();
    for (int k = 0; k < isize(z); ++k) values[solved[k]] = z[k];
    return WrittenSolution{Rewriter(values), elimination.pivots()};
  }
  return std::nullopt;
}

}  // namespace appell::runtime

#include "runtime/scaling.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "runtime/scales.h"

namespace appell::runtime {
namespace {

using namespace algebra;

/// An unknown keeps the unit of the others, unless it weighs less than this share of them.
constexpr double least_like_share = 1e-3;

/// The angles that the entries read through a sine or a cosine, and the Euler parameters.
std::set<Expr> angles_of(const Exprs& entries, Sizes& here) {
  std::set<Expr> angles;
  for (const auto& [symbol, span] : here.spans(entries, {}, Sizes::Limits::angles)) {
    if (span == 1) angles.insert(symbol);
  }
  for (const auto& q : Graph::current().unit_quaternions()) angles.insert(q.begin(), q.end());
  return angles;
}

bool turns(Expr symbol, const std::set<Expr>& angles) {
  while (symbol.symbol().primes > 0) symbol = symbol.symbol().lower;
  return angles.contains(symbol) || model::role_of(symbol) == model::Role::turn;
}

/// The state with each variable moved by the largest of its kind: what merely passes through 0 is not small. A length
/// is measured by the differences in which it stands, where it stands in any.
Values typical(const Exprs& entries, const std::set<Expr>& angles, const Values& state, Sizes& here) {
  using Kind = std::pair<Tier, bool>;
  const auto kind_of = [angles](Expr symbol) { return Kind(symbol.symbol().tier, turns(symbol, angles)); };
  constexpr Tiers moving = all_tiers & ~tiers(Tier::parameter, Tier::branch, Tier::bound);
  std::map<Expr, double> sizes;
  for (const Expr symbol : symbols_of(entries, moving)) sizes[symbol] = std::abs(state(symbol));
  for (const Expr e : nodes_of(entries, {moving})) {
    for (int i = 0; i < 2 && (e.op() == Op::add || e.op() == Op::sub); ++i) {
      const auto found = sizes.find(e.arg(i));
      if (found != sizes.end()) found->second = std::min(found->second, here.terms(e));
    }
  }
  std::map<Kind, double> largest;
  for (const auto& [symbol, size] : sizes) largest[kind_of(symbol)] = std::max(largest[kind_of(symbol)], size);
  return [largest, kind_of, state](Expr symbol) {
    const auto found = largest.find(kind_of(symbol));
    if (found == largest.end()) return state(symbol);
    const bool is_angle = found->first == Kind(Tier::position, true);
    const double size = found->second > 0 && !is_angle ? found->second : 1;
    return state(symbol) + std::copysign(size * (1 + scatter(0, symbol.id())) / 2, state(symbol));
  };
}

/// The length that the rows tie to a radian: the median over those that read both an angle and another unknown.
double lever(const SparseMatrix& usual, const std::vector<bool>& is_angle) {
  Vector lengths;
  for (int i = 0; i < usual.rows(); ++i) {
    std::array<double, 2> most{};
    for (int k = usual.starts[i]; k < usual.starts[i + 1] && usual.columns[k] < isize(is_angle); ++k) {
      double& of_kind = most.at(is_angle[usual.columns[k]]);
      of_kind = std::max(of_kind, usual.values[k]);
    }
    if (most[0] > 0 && most[1] > 0) lengths.push_back(most[1] / most[0]);
  }
  std::ranges::sort(lengths);
  return lengths.empty() ? 1 : lengths[lengths.size() / 2];
}

/// Cuts each unit until, in it, the unknown has no more inertia than the heaviest of those that the rows weigh fully.
void temper(Vector& units, const Vector& shares, const Vector& inertias) {
  double usual = 0;
  for (int j = 0; j < isize(inertias); ++j)
    usual = shares[j] > 0 && units[j] == 1 ? std::max(usual, inertias[j]) : usual;
  for (int j = 0; j < isize(inertias) && usual > 0; ++j) {
    if (inertias[j] > 0) units[j] = std::clamp(std::sqrt(usual / inertias[j]), 1.0, units[j]);
  }
}

}  // namespace

Scaling::Scaling(const SparseRows& jacobian, const Exprs& unknowns, const Values& state, const Vector& inertias)
    : units(unknowns.size(), 1) {
  const int n = isize(unknowns);
  const int plain = static_cast<int>(
      std::count_if(unknowns.begin(), unknowns.end(), [](Expr e) { return !e.reads(tiers(Tier::multiplier)); }));
  const Exprs entries = entries_of(jacobian);
  Sizes here(state);
  const std::set<Expr> angles = angles_of(entries, here);
  Sizes nearby(typical(entries, angles, state, here));
  const SparseMatrix usual = terms_of(jacobian, n, nearby);

  std::vector<bool> is_angle(plain);
  for (int j = 0; j < plain; ++j) is_angle[j] = turns(unknowns[j], angles);
  const double length = lever(usual, is_angle);
  for (int j = 0; j < plain; ++j) {
    const double unit = is_angle[j] ? 1 / length : length;
    if (unit * least_like_share > 1) units[j] = unit;
  }
  const Vector greatest = row_sizes(usual, Vector(units.begin(), units.begin() + plain));
  Vector shares(n);
  for (int i = 0; i < usual.rows(); ++i) {
    for (int k = usual.starts[i]; k < usual.starts[i + 1] && greatest[i] > 0; ++k) {
      const int j = usual.columns[k];
      const double share = usual.values[k] * units[j] / greatest[i];
      if (share > 0) shares[j] = std::max(shares[j], j < plain ? share : 1 / share);
    }
  }
  for (int j = 0; j < n; ++j) {
    if (shares[j] > 0 && (j >= plain || shares[j] < least_like_share))
      units[j] *= j < plain ? 1 / shares[j] : shares[j];
  }
  temper(units, shares, inertias);
  // A row whose gradient vanishes here is measured by its gradient nearby.
  const Vector usual_sizes = row_sizes(usual, units);
  sizes = row_sizes(terms_of(jacobian, n, here), units);
  for (int i = 0; i < isize(sizes); ++i) {
    sizes[i] = std::max(sizes[i], least_share * usual_sizes[i]);
    if (sizes[i] == 0) sizes[i] = 1;
  }
}

double Scaling::scale(int row, SparseMatrix& matrix) const {
  double size = sizes[row];
  for (int k = matrix.starts[row]; k < matrix.starts[row + 1]; ++k)
    size = std::max(size, std::abs(matrix.values[k] *= units[matrix.columns[k]]));
  matrix.scale_row(row, 1 / size);
  return size;
}

SparseMatrix Scaling::scaled(const SparseRows& jacobian, const Values& state) const {
  Evaluator value(state);
  SparseMatrix matrix = numbers_of(jacobian, isize(units), std::ref(value));
  for (int i = 0; i < matrix.rows(); ++i) scale(i, matrix);
  return matrix;
}

}  // namespace appell::runtime

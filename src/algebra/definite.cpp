#include "algebra/definite.h"

#include <cmath>

#include "algebra/assumptions.h"
#include "algebra/derivative.h"
#include "algebra/taylor.h"

namespace appell::algebra {
namespace {

/// The share of a pure power that the mixed terms must leave of it.
constexpr double least_margin = 1e-9;
constexpr int trial_directions = 200;

/// A quadratic form with its squares completed: Σ dᵢ yᵢ², where the variables are linear forms in y.
struct Squares {
  Exprs forms;     ///< in which each y has the symbol of its variable
  Exprs positive;  ///< the y whose d is above 0; the others' are 0
  bool takes_negative_values = false;
};

Squares complete_squares(Expr form, const Exprs& variables) {
  ExprMatrix Q = jacobian(gradient(form, variables), variables);
  Squares squares{variables, {}, false};
  ZeroTest is_zero;
  const int n = isize(variables);
  for (int k = 0; k < n; ++k) {
    const bool is_flat = is_zero(Q[k][k]);
    if (is_flat ? !std::all_of(Q[k].begin() + k, Q[k].end(), std::ref(is_zero)) : !(constant_value(Q[k][k]) > 0))
      return {variables, {}, true};
    if (is_flat) continue;
    squares.positive.push_back(variables[k]);
    Expr shifted = variables[k];
    for (int i = k + 1; i < n; ++i) {
      const Expr share = Q[k][i] / Q[k][k];
      shifted -= share * variables[i];
      for (int j = k + 1; j < n; ++j) Q[i][j] -= share * Q[k][j];
    }
    squares.forms = each(replacing({variables[k]}, {shifted}), squares.forms);
  }
  return squares;
}

/// Nothing if the function has terms of a degree below 2, or none of that degree that are sure.
std::optional<Squares> leading_squares(Expr f, const Exprs& variables) {
  const std::optional<Exprs> series = Taylor(variables).coefficients(f, 2);
  if (!series || !ZeroTest()((*series)[0]) || !ZeroTest()((*series)[1])) return std::nullopt;
  return complete_squares((*series)[2], variables);
}

/// Each variable weighs as the inverse of its lowest pure power. The terms of weight 1 then lead, and the inequality of
/// the arithmetic and the geometric mean bounds the mixed ones among them by the pure ones.
bool pure_powers_lead(const std::map<PowerProduct, Expr>& all, const Exprs& variables) {
  std::map<PowerProduct, double> terms;
  std::map<Expr, std::pair<int, double>> pure;  // its degree and its coefficient
  ZeroTest is_zero;
  for (const auto& [powers, coefficient] : all) {
    if (is_zero(coefficient)) continue;
    terms[powers] = constant_value(coefficient);
    if (powers.size() == 1) pure.try_emplace(powers.begin()->first, powers.begin()->second, terms[powers]);
  }
  const auto leads = [&](Expr y) { return pure.contains(y) && pure[y].first % 2 == 0 && pure[y].second > 0; };
  if (!std::ranges::all_of(variables, leads)) return false;
  std::map<Expr, double> taken;
  for (const auto& [powers, coefficient] : terms) {
    Rational weight;
    double size = std::abs(coefficient);
    bool is_square = coefficient > 0;
    for (const auto& [y, n] : powers) {
      weight = weight + Rational(n, pure[y].first);
      size /= std::pow(pure[y].second, static_cast<double>(n) / pure[y].first);
      is_square = is_square && n % 2 == 0;
    }
    if (is_square || 1 < weight) continue;
    if (weight < 1) return false;
    for (const auto& [y, n] : powers) taken[y] += size * n / pure[y].first;
  }
  return std::ranges::all_of(taken, [](const auto& share) { return share.second < 1 - least_margin; });
}

/// Whether it vanishes to second order all over the subspace where its quadratic form does.
bool is_definite_across_a_subspace(Expr f, const Exprs& variables) {
  const std::optional<Squares> squares = leading_squares(f, variables);
  if (!squares || squares->positive.empty()) return false;
  const Expr in_squares = replacing(variables, squares->forms)(f);
  const std::optional<Exprs> across = Taylor(squares->positive).coefficients(in_squares, 1);
  return across && std::ranges::all_of(*across, [](Expr e) { return ZeroTest()(e); });
}

bool is_semidefinite_whole(Expr f, Exprs variables) {
  std::erase_if(variables, [&](Expr y) { return ZeroTest()(Derivative(y)(f)); });
  return is_definite_across_a_subspace(f, variables) || is_positive_definite(f, variables);
}

}  // namespace

bool is_positive_definite(Expr f, const Exprs& variables) {
  const Expr alone = Rewriter([&](Expr e) {
    return e.op() == Op::symbol && !contains(variables, e) && !e.reads(tiers(Tier::bound)) ? 0 : e;
  })(f);
  const std::optional<Squares> squares = leading_squares(alone, variables);
  if (!squares || squares->takes_negative_values) return false;
  if (squares->positive.size() == variables.size()) return true;
  Taylor taylor(variables, Exprs(variables.size()), squares->forms);
  for (int degree = 4; degree <= most_leading_degree; degree += 2) {
    const std::optional<Exprs> series = taylor.coefficients(alone, degree);
    const auto terms =
        series ? terms_in(dot(*series, Exprs(series->size(), 1)), [&](Expr e) { return contains(variables, e); })
               : std::nullopt;
    if (!terms) return false;
    if (pure_powers_lead(*terms, variables)) return true;
  }
  return false;
}

bool is_positive_semidefinite(Expr f, const Exprs& variables) {
  if (ZeroTest()(f) || Assumptions().is_at_least_zero(f) || is_semidefinite_whole(f, variables)) return true;
  const std::optional<Factorization> factors = factors_of(f);
  if (!factors) return false;
  int sign = factors->constant.sign();
  for (const auto& [factor, n] : factors->powers) {
    if (n % 2 == 0 || Assumptions().is_at_least_zero(factor)) continue;
    const std::optional<Exprs> value = Taylor(variables).coefficients(factor, 0);
    if (value && !ZeroTest()(value->front())) {
      sign *= constant_value(value->front()) > 0 ? 1 : -1;
    } else if (!is_semidefinite_whole(factor, variables)) {
      sign *= is_semidefinite_whole(-factor, variables) ? -1 : 0;
    }
  }
  return sign > 0;
}

bool takes_positive_values(Expr f, const Exprs& variables) {
  Taylor taylor(variables);
  for (int degree = 1; degree <= most_leading_degree; ++degree) {
    const std::optional<Exprs> series = taylor.coefficients(f, degree);
    if (!series) return false;
    const Expr form = series->back();
    if (ZeroTest()(form)) continue;
    if (degree % 2 != 0) return true;
    if (degree == 2) return complete_squares(-form, variables).takes_negative_values;
    for (int trial = 0; trial < trial_directions; ++trial) {
      Probe probe(
          [&](Expr y) { return trial < isize(variables) ? y == variables[trial] : scatter(trial, y.id()) - 0.5; });
      if (probe(form) > probe.noise(form)) return true;
    }
    return false;
  }
  return false;
}

}  // namespace appell::algebra

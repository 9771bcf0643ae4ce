#include "algebra/removable.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace appell::algebra {
namespace {

/// How deep in a product its factors are sought, and the greatest power that is taken apart.
constexpr int factor_depth = 4, max_factor_power = 8;
/// The share by which rounding may part a number from π, and by which it may carry a cosine past 1.
constexpr double pi_rounding = 1e-15, cosine_rounding = 1e-12;
/// Within this distance of 0 a quotient takes its series, whose terms after so many are below rounding.
constexpr double series_reach = 0.125;
constexpr int series_terms = 18;

/// A product, as the exponent of each factor.
class FactoredProduct {
 public:
  explicit FactoredProduct(Expr e) { multiply(e, 1, factor_depth); }

  std::vector<std::pair<Expr, int>> powers;
  bool cancelled = false;  ///< whether a divisor has met itself above the line

  void multiply(Expr e, int exponent, int depth = 0) {
    const Node node = e.node();
    const long n = node.op == Op::pow ? as_integer(node.args[1]).value_or(0) : 0;
    if (node.op == Op::neg) {
      negative_ = negative_ != (exponent % 2 != 0);
      multiply(node.args[0], exponent, depth);
    } else if (depth > 0 && (node.op == Op::mul || node.op == Op::div)) {
      multiply(node.args[0], exponent, depth - 1);
      multiply(node.args[1], node.op == Op::mul ? exponent : -exponent, depth - 1);
    } else if (depth > 0 && n > 0 && n <= max_factor_power) {
      multiply(node.args[0], exponent * static_cast<int>(n), depth - 1);
    } else if (const auto known = std::ranges::find(powers, e, &std::pair<Expr, int>::first); known != powers.end()) {
      cancelled = cancelled || (known->second * exponent < 0 && !e.is_literal());
      known->second += exponent;
    } else {
      powers.emplace_back(e, exponent);
    }
  }

  [[nodiscard]] int exponent_of(Expr factor) const {
    const auto found = std::ranges::find(powers, factor, &std::pair<Expr, int>::first);
    return found == powers.end() ? 0 : found->second;
  }

  [[nodiscard]] Expr product() const {
    Expr above = negative_ ? -1 : 1, below = 1;
    for (const auto& [factor, exponent] : powers) {
      Expr& side = exponent > 0 ? above : below;
      side = side * pow(factor, std::abs(exponent));
    }
    return above / below;
  }

 private:
  bool negative_ = false;
};

/// c, where the factor is acos(c) or its negative.
std::optional<Expr> cosine_of(Expr angle) {
  if (angle.op() == Op::acos) return angle.arg(0);
  for (int i = 0; i < 2 && angle.op() == Op::sub; ++i) {
    const Expr other = angle.arg(1 - i);
    if (angle.arg(i).op() == Op::acos && other.op() == Op::real &&
        std::abs(other.literal() / std::numbers::pi - 1) <= pi_rounding)
      return -angle.arg(i).arg(0);
  }
  return std::nullopt;
}

/// Halves the angle until acos(1 − u)² = 2 Σ (2u)ⁿ/(n² C(2n, n)) converges at once.
Expr acos_squared(Expr cosine) {
  constexpr int halvings = 4, terms = 8;
  const Expr margin = sqrt(real(1 + cosine_rounding) - cosine);  // it has no value where acos has none
  Expr u = 1 - cosine, sum;
  for (int i = 0; i < halvings; ++i) {
    cosine = sqrt((1 + cosine) / 2);
    u = u / (2 * (1 + cosine));
  }
  for (int n = terms - 1; n > 0; --n) sum = real(n * n / ((2.0 * n + 1) * (n + 1))) * u * (1 + sum);
  return (2 << (2 * halvings)) * u * (1 + sum) * ratio(margin, margin);
}

/// A factor that is f(x) − f(0).
struct Vanisher {
  Op op;
  Expr x;

  [[nodiscard]] int order() const { return op == Op::cos || op == Op::cosh ? 2 : 1; }

  /// The factor over x to its order.
  [[nodiscard]] Expr series() const {
    const bool alternates = op == Op::sin || op == Op::cos || op == Op::tan || op == Op::atan;
    const int stride = op == Op::exp ? 1 : 2;
    Expr sum;
    for (int n = order() + series_terms; n >= order(); n -= stride)
      sum = real((alternates && n / 2 % 2 != 0 ? -1.0 : 1.0) / (op == Op::atan ? n : std::tgamma(n + 1))) +
            pow(x, stride) * sum;
    return op == Op::tan ? sum / cos(x) : op == Op::tanh ? sum / make(Op::cosh, {x}) : sum;
  }
};

std::optional<Vanisher> as_vanisher(Expr e) {
  const Op op = e.op();
  if (op == Op::sin || op == Op::tan || op == Op::atan || op == Op::sinh || op == Op::tanh)
    return Vanisher{op, e.arg(0)};
  if (op != Op::sub || !e.arg(1).is_one()) return std::nullopt;  // 1 − f is kept as −(f − 1)
  const Op inner = e.arg(0).op();
  if (inner != Op::cos && inner != Op::cosh && inner != Op::exp) return std::nullopt;
  return Vanisher{inner, e.arg(0).arg(0)};
}

/// Takes the factor's zero out of it, if a divisor has the same one.
bool cancel_zero(Expr factor, int exponent, FactoredProduct& whole) {
  const std::optional<Vanisher> f = as_vanisher(factor);
  if (!f || exponent < 1 || factor.reads(tiers(Tier::bound))) return false;
  const auto cancels = [&](const std::pair<Expr, int>& part) {
    return !part.first.is_literal() && part.second > 0 && whole.exponent_of(part.first) < 0;
  };
  if (std::ranges::none_of(FactoredProduct(f->x).powers, cancels)) return false;
  const Expr quotient =
      if_less(f->x * f->x, real(series_reach * series_reach), f->series(), ratio(factor, pow(f->x, f->order())));
  whole.multiply(factor, -exponent);
  whole.multiply(f->x, exponent * f->order(), factor_depth);
  whole.multiply(quotient, exponent);
  return true;
}

/// Takes a root out of the divisor, if its radicand is above the line, as in |v|² v/|v|.
bool cancel_root(Expr factor, int exponent, FactoredProduct& whole) {
  if (exponent >= 0 || (factor.op() != Op::norm && factor.op() != Op::sqrt)) return false;
  const auto is_there = [&](const std::pair<Expr, int>& part) {
    return part.first.is_literal() || (part.second > 0 && whole.exponent_of(part.first) >= part.second);
  };
  if (!std::ranges::all_of(FactoredProduct(factor.arg(0)).powers, is_there)) return false;
  whole.multiply(factor.arg(0), -1, factor_depth);
  whole.multiply(factor, 2);
  return true;
}

}  // namespace

Expr with_limit(Expr e) {
  if (e.op() != Op::mul && e.op() != Op::div && e.op() != Op::pow) return e;
  FactoredProduct whole(e);
  bool changed = whole.cancelled;
  for (const auto& [factor, exponent] : std::vector(whole.powers)) {
    if (const std::optional<Expr> cosine = exponent >= 2 && exponent % 2 == 0 ? cosine_of(factor) : std::nullopt) {
      whole.multiply(factor, -exponent);
      whole.multiply(acos_squared(*cosine), exponent / 2);
      changed = true;
    }
    changed = cancel_zero(factor, exponent, whole) || cancel_root(factor, exponent, whole) || changed;
  }
  return changed ? whole.product() : e;
}

}  // namespace appell::algebra

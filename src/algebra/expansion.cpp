#include "algebra/expansion.h"

#include <algorithm>

#include "algebra/formula.h"

namespace appell::algebra {
namespace {

constexpr int max_variables = 250;
constexpr int max_terms = 6000;
constexpr int max_terms_to_factor = 300;
constexpr int max_exponent = 40;

bool is_trigonometric(Op op) { return op == Op::sin || op == Op::cos || op == Op::tan; }

Fraction scaled(const Fraction& fraction, const Rational& k) { return {fraction.above.scaled(k), fraction.below}; }

}  // namespace

Expansion::Expansion(const Exprs& roots, long budget, AngleBasis::Of angles) : budget_(budget) {
  Exprs symbols, arguments;
  for (const Expr e : nodes_of(roots)) {
    const Op op = e.op();
    if (op == Op::symbol || op == Op::pi || op == Op::real) {
      symbols.push_back(e);
    } else if (is_trigonometric(op)) {
      arguments.push_back(e.arg(0));
    } else if (op >= Op::pow && op != Op::ratio && !(op == Op::pow && as_integer(e.arg(1)))) {
      first_sine_ += op == Op::cosh ? 2 : 1;
    }
  }
  if (isize(symbols) + first_sine_ > max_variables || isize(arguments) > 2 * max_variables) throw TooLong();
  first_sine_ += 4;  // room for powers too high to multiply out
  first_atom_ = first_sine_;
  angles_.emplace(arguments, angles);

  // A variable that reduces must come before all in its square.
  const int n = angles_->size();
  variables_.resize(first_sine_ + 2 * n);
  for (const Expr symbol : symbols) {
    symbols_[symbol] = isize(variables_);
    variables_.emplace_back().node = symbol;
  }
  ring_ = std::make_unique<Polynomial::Ring>(isize(variables_));
  for (int i = 0; i < n; ++i) {
    Variable &s = variables_[first_sine_ + i], &c = variables_[first_sine_ + n + i];
    s.angle = c.angle = i;
    s.sine = true;
    s.square = constant(1) + monomial(first_sine_ + n + i, 2).scaled(-1);
  }
  for (const auto& q : Graph::current().unit_quaternions()) {
    if (!std::all_of(q.begin(), q.end(), [&](Expr symbol) { return symbols_.contains(symbol); })) continue;
    Polynomial square = constant(1);
    for (int i = 1; i < 4; ++i) square = square + monomial(symbols_[q[i]], 2).scaled(-1);
    variables_[symbols_[q[0]]].square = square;
  }
}

void Expansion::spend(long work) {
  if (work > budget_) throw TooLong();
  budget_ -= work;
}

Polynomial Expansion::multiply(const Polynomial& a, const Polynomial& b) {
  spend(20 + static_cast<long>(a.length()) * b.length());
  Polynomial product = a * b;
  if (a.is_constant() || b.is_constant()) return product;
  std::vector<long> degrees = product.degrees();
  for (int i = first_atom_; i < isize(variables_); ++i) {
    if (degrees[i] > 5L * max_exponent) throw TooLong();
    const std::optional<Polynomial>& square = variables_[i].square;
    if (degrees[i] < 2 || !square) continue;
    spend(20 + static_cast<long>(product.length()) * (1 + square->length()));
    product = product.remainder(monomial(i, 2) + square->scaled(-1));
    if (variables_[i].angle < 0) degrees = product.degrees();
  }
  if (product.length() > max_terms) throw TooLong();
  return product;
}

std::optional<Polynomial> Expansion::divide(Polynomial above, Polynomial below) {
  spend(20 + 2L * above.length());
  if (auto quotient = above.divided(below)) return quotient;
  for (int pass = 0; pass < 4 && below.length() <= 40; ++pass) {
    const std::vector<long> degrees = below.degrees();
    int root = first_atom_;
    while (root < isize(variables_) && !(degrees[root] > 0 && variables_[root].square)) ++root;
    if (root == isize(variables_)) return pass == 0 ? std::nullopt : above.divided(below);
    if (static_cast<long>(above.length()) * below.length() > max_terms / 4) break;
    Terms terms = below.terms();
    for (Term& term : terms) {
      if (std::count(term.powers.begin(), term.powers.end(), std::pair(root, 1)) > 0)
        term.coefficient = -term.coefficient;
    }
    const Polynomial conjugate = polynomial(terms);
    above = multiply(above, conjugate);
    below = multiply(below, conjugate);
    if (below.length() == 0) break;
  }
  return std::nullopt;
}

Fraction Expansion::cancel(Fraction fraction) {
  if (fraction.above.length() == 0) return {fraction.above, {}};
  for (auto& [index, exponent] : fraction.below) {
    for (; exponent > 0; --exponent) {
      const std::optional<Polynomial> quotient = divide(fraction.above, divisors_[index]);
      if (!quotient) break;
      fraction.above = *quotient;
    }
  }
  std::erase_if(fraction.below, [](const auto& factor) { return factor.second == 0; });
  return fraction;
}

Fraction Expansion::add(const Fraction& a, const Fraction& b) {
  std::map<int, int> below = a.below;
  for (const auto& [index, exponent] : b.below) below[index] = std::max(below[index], exponent);
  const auto raise = [&](const Fraction& part) {
    Polynomial above = part.above;
    for (const auto& [index, exponent] : below) {
      const int has = part.below.contains(index) ? part.below.at(index) : 0;
      for (int i = has; i < exponent; ++i) above = multiply(above, divisors_[index]);
    }
    return above;
  };
  const Polynomial left = raise(a), right = raise(b);
  spend(10 + (left.length() + right.length()) / 2);
  const Polynomial sum = left + right;
  if (sum.length() > max_terms) throw TooLong();
  return cancel({sum, below});
}

Fraction Expansion::multiply(const Fraction& a, const Fraction& b) {
  const Fraction left = cancel({a.above, b.below});
  Fraction product = cancel({b.above, a.below});
  product.above = multiply(left.above, product.above);
  for (const auto& [index, exponent] : left.below) product.below[index] += exponent;
  return cancel(product);
}

Fraction Expansion::power(const Fraction& base, long exponent) {
  Fraction result{constant(1), {}};
  for (long i = 0; i < exponent; ++i) result = multiply(result, base);
  return result;
}

int Expansion::divisor_index(const Polynomial& factor) {
  const auto found = std::find(divisors_.begin(), divisors_.end(), factor);
  if (found != divisors_.end()) return static_cast<int>(found - divisors_.begin());
  divisors_.push_back(factor);
  return isize(divisors_) - 1;
}

Tier Expansion::tier(int variable) const {
  const Variable& about = variables_[variable];
  if (about.angle < 0) return top_tier(about.node);
  Frequency frequency(angles().size());
  frequency[about.angle] = 1;
  Tier top = Tier::parameter;
  for (const auto& [part, multiple] : angles().expand(frequency)) top = std::max(top, top_tier(part));
  return top;
}

Polynomial::Factors Expansion::factors(Polynomial whole, bool with_roots) {
  if (whole.length() == 0 || whole.length() > max_terms_to_factor) throw TooLong();
  // Factoring would split sin² into (1 − c)(1 + c), and miss that a radicand is its root's square.
  std::vector<std::pair<Polynomial, int>> squares;
  for (int i = with_roots ? first_atom_ : first_sine_; i < isize(variables_) && !whole.is_constant(); ++i) {
    const std::optional<Polynomial>& square = variables_[i].square;
    if (!square || square->length() < 2) continue;
    while (const std::optional<Polynomial> quotient = whole.divided(*square)) {
      whole = *quotient;
      squares.emplace_back(monomial(i), 2);
    }
  }
  spend(300L * whole.length());
  Polynomial::Factors found = whole.factor();
  found.powers.insert(found.powers.begin(), squares.begin(), squares.end());
  return found;
}

Fraction Expansion::invert(const Fraction& fraction) {
  const Polynomial::Factors found = factors(fraction.above);
  Fraction inverse{constant(1 / found.constant), {}};
  for (const auto& [factor, exponent] : found.powers) inverse.below[divisor_index(factor)] += exponent;
  for (const auto& [index, exponent] : fraction.below) {
    inverse = multiply(inverse, power({divisors_[index], {}}, exponent));
  }
  return inverse;
}

/// 1/e, factor by factor where the graph shows the factors.
Fraction Expansion::reciprocal(Expr e, int depth) {
  if (reciprocals_.has(e)) return reciprocals_[e];
  const Node node = e.node();
  const Expr a = node.args[0], b = node.args[1];
  const long n = node.op == Op::pow ? as_integer(b).value_or(0) : 0;
  Fraction result;
  if (depth < 20 && node.op == Op::mul) {
    const Fraction left = reciprocal(a, depth + 1);
    result = multiply(left, reciprocal(b, depth + 1));
  } else if (depth < 20 && n > 0 && n <= max_exponent) {
    result = power(reciprocal(a, depth + 1), n);
  } else {
    result = invert(fractions_[e]);
  }
  reciprocals_.set(e, result);
  return result;
}

int Expansion::atom(Expr node, std::vector<Fraction> args, std::optional<Polynomial> square) {
  const auto kind = [](Expr e) { return e.op() == Op::norm ? Op::sqrt : e.op(); };
  for (int i = first_atom_; i < first_sine_; ++i) {
    if (kind(variables_[i].node) == kind(node) && variables_[i].args == args) return i;
  }
  if (first_atom_ == 0) throw TooLong();
  variables_[--first_atom_] = {node, std::move(args), -1, false, std::move(square), std::nullopt};
  return first_atom_;
}

Fraction Expansion::root(const Fraction& radicand, Expr node) {
  if (!radicand.below.empty()) {
    Fraction result;
    Polynomial scale = constant(1), square = radicand.above;
    for (const auto& [index, exponent] : radicand.below) {
      result.below[index] = (exponent + 1) / 2;
      scale = multiply(scale, power({divisors_[index], {}}, result.below[index]).above);
      if (exponent % 2 != 0) square = multiply(square, divisors_[index]);
    }
    const int variable = atom(node, {radicand}, square);
    variables_[variable].scale = scale;
    result.above = monomial(variable);
    return result;
  }
  if (radicand.above.length() == 0) return radicand;
  Rational content;
  for (const Term& term : radicand.above.terms()) content = gcd(content, term.coefficient);
  const Rational outside = content.sqrt().value_or(1);
  const Polynomial inside = radicand.above.scaled(1 / (outside * outside));
  if (inside == constant(1)) return {constant(outside), {}};
  if (inside.length() <= 10) {  // the root of a square, as of a spring along an axis, is an absolute value
    const Polynomial::Factors factors = inside.factor();
    Polynomial half = constant(1);
    for (const auto& [factor, n] : factors.powers) {
      for (int i = 0; i < n / 2; ++i) half = half * factor;
    }
    if (half * half == inside) {
      return {monomial(atom(Graph::current().intern(Op::abs, {node.arg(0)}), {{half, {}}}, inside)).scaled(outside),
              {}};
    }
  }
  return {monomial(atom(node, {{inside, {}}}, inside)).scaled(outside), {}};
}

std::pair<Fraction, Fraction> Expansion::sine_and_cosine(Expr angle) {
  const AngleBasis::Split& split = angles_->split(angle);
  Polynomial s = constant(0), c = constant(1);
  for (int i = 0; i < split.quarters; ++i) s = std::exchange(c, s.scaled(-1));
  for (int i = 0; i < angles_->size(); ++i) {
    for (int k = 0; k < std::abs(split.frequency[i]); ++k) {
      const Polynomial si = monomial(first_sine_ + i).scaled(split.frequency[i] < 0 ? -1 : 1);
      const Polynomial ci = monomial(first_sine_ + angles_->size() + i);
      const Polynomial next = multiply(s, ci) + multiply(c, si);
      c = multiply(c, ci) + multiply(s, si).scaled(-1);
      s = next;
    }
  }
  return {{s, {}}, {c, {}}};
}

Fraction Expansion::expand(Expr e, const Node& node) {
  if (node.op == Op::number) return {constant(e.number()), {}};
  if (node.arity == 0) return {monomial(symbols_.at(e)), {}};
  std::vector<Fraction> args(node.arity);
  for (int i = 0; i < node.arity; ++i) args[i] = fractions_[node.args[i]];
  switch (node.op) {
    case Op::neg: return scaled(args[0], -1);
    case Op::add: return add(args[0], args[1]);
    case Op::sub: return add(args[0], scaled(args[1], -1));
    case Op::mul: return multiply(args[0], args[1]);
    case Op::div:
    case Op::ratio: return multiply(args[0], reciprocal(node.args[1]));
    case Op::sin: return sine_and_cosine(node.args[0]).first;
    case Op::cos: return sine_and_cosine(node.args[0]).second;
    case Op::tan: {
      const auto pair = sine_and_cosine(node.args[0]);
      return multiply(pair.first, invert(pair.second));
    }
    case Op::sqrt:
    case Op::norm: return root(args[0], e);
    case Op::cosh: {
      const int sinh = atom(Graph::current().intern(Op::sinh, {node.args[0]}), args);
      return {monomial(atom(e, args, constant(1) + monomial(sinh, 2))), {}};
    }
    case Op::pow:
      if (const auto halves = as_integer(2 * node.args[1]); halves && *halves <= 2L * max_exponent) {
        if (*halves % 2 == 0) return power(args[0], *halves / 2);
        return power(root(args[0], Graph::current().intern(Op::sqrt, {node.args[0]})), *halves);
      }
      [[fallthrough]];
    default: return {monomial(atom(e, args)), {}};
  }
}

Fraction Expansion::operator()(Expr root) {
  walk(
      root, [&](Expr e) { return fractions_.has(e); },
      [&](Expr e, const Node& node) {
        if (too_long_.has(e)) throw TooLong();
        too_long_.set(e, true);  // unless it turns out otherwise
        fractions_.set(e, expand(e, node));
      });
  return fractions_[root];
}

}  // namespace appell::algebra

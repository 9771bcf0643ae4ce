#include "mechanics/closed_form.h"

#include <cmath>
#include <numbers>

#include "algebra/normal_form.h"
#include "mechanics/constraints.h"

namespace appell::mechanics {
namespace {

using namespace algebra;

Expr at_value(Expr e, Expr u, Expr value) { return replacing({u}, {value})(e); }

Exprs quadratic_roots(Expr f, Expr u, ZeroTest& is_zero) {
  Derivative by(u);
  const Expr a = at_value(by(by(f)), u, 0) / 2, b = at_value(by(f), u, 0), c = at_value(f, u, 0);
  if (!is_zero((a * u + b) * u + c - f) || (is_zero(a) && is_zero(b))) return {};
  if (is_zero(a)) return {-c / b};
  const Expr middle = cancelled(-b / (2 * a)), half = sqrt(cancelled(middle * middle - c / a));
  return {middle + half, middle - half};
}

/// Of a sin u + b cos u + c, within whole turns.
Exprs wave_roots(Expr f, Expr u, ZeroTest& is_zero) {
  const Expr c = (at_value(f, u, 0) + at_value(f, u, pi())) / 2, a = at_value(f, u, pi() / 2) - c,
             b = at_value(f, u, 0) - c;
  if (!is_zero(a * sin(u) + b * cos(u) + c - f)) return {};
  const auto inverse = [](Op op, Expr x) { return make(op, {cancelled(x)}); };
  if (is_zero(b)) return {inverse(Op::asin, -c / a), pi() - inverse(Op::asin, -c / a)};
  if (is_zero(a)) return {inverse(Op::acos, -c / b), -inverse(Op::acos, -c / b)};
  if (is_zero(c)) return {inverse(Op::atan, -b / a), pi() + inverse(Op::atan, -b / a)};
  const Expr phase = make(Op::atan2, {cancelled(a), cancelled(b)}),
             spread = inverse(Op::acos, -c / sqrt(a * a + b * b));
  return {phase + spread, phase - spread};
}

/// A + B √S = 0 as A² − B² S = 0.
Expr without_root(Expr f, Expr u) {
  for (const Expr part : nodes_of({&f, 1}, Reach::of({&u, 1}))) {
    if ((part.op() != Op::sqrt && part.op() != Op::norm) || !depends_on(part, u)) continue;
    const Expr root = Graph::current().symbol("root", Tier::datum), g = at_value(f, part, root);
    if (!is_affine(g, {root})) continue;
    const Expr A = at_value(g, root, 0), B = Derivative(root)(g);
    return A * A - B * B * part.arg(0);
  }
  return f;
}

/// The root that is nearest to the state's value of u.
std::optional<Expr> nearest_root(Expr equation, Expr u, const Values& state) {
  ZeroTest is_zero;
  const Expr squared = without_root(equation, u), f = numerator_of(squared).value_or(squared);
  Exprs roots = quadratic_roots(f, u, is_zero);
  Probe value(state);
  if (roots.empty()) {
    for (const Expr root : wave_roots(f, u, is_zero)) {
      const double turns = std::round((state(u) - value(root)) / (2 * std::numbers::pi));
      if (std::isfinite(turns)) roots.push_back(root + number(2 * std::lround(turns)) * pi());
    }
  }
  std::erase_if(roots, [&](Expr root) { return !value.vanishes(at_value(equation, u, root)); });  // squaring adds some
  if (roots.empty()) return std::nullopt;
  return std::ranges::min(roots, {}, [&](Expr root) { return std::abs(value(root) - state(u)); });
}

Exprs unknowns_in(Expr e, Exprs unknowns) {
  const Exprs read = symbols_of(e);
  std::erase_if(unknowns, [&](Expr u) { return !contains(read, u); });
  return unknowns;
}

SymbolValues by_linear_equations(const Exprs& equations, const Exprs& unknowns, const Values& state) {
  Elimination elimination(state);
  Rewriter at_zero = zeroing(unknowns);
  for (const Expr e : equations) {
    if (is_affine(e, unknowns))
      elimination.add(each(at_zero, gradient(e, unknowns)), {-at_zero(e)},
                      [](int, Expr entry) { return entry.is_literal(); });
  }
  const Exprs values = elimination.solve(0, unknowns);
  SymbolValues found;
  for (int j = 0; j < isize(unknowns); ++j) {
    if (elimination.is_pivot(j)) found[unknowns[j]] = values[j];
  }
  return found;
}

SymbolValues by_one_equation(const Exprs& equations, const Exprs& unknowns, const Values& state, bool only_linear) {
  for (const Expr e : equations) {
    const Exprs read = unknowns_in(e, unknowns);
    if (read.size() != 1 || only_linear) continue;
    if (const std::optional<Expr> root = nearest_root(e, read[0], state)) return {{read[0], *root}};
  }
  Probe probe(state);
  for (const Expr e : equations) {
    for (const Expr u : unknowns_in(e, unknowns)) {
      const Expr slope = at_value(Derivative(u)(e), u, 0);
      if (is_affine(e, {u}) && !probe.vanishes(slope)) return {{u, -at_value(e, u, 0) / slope}};
    }
  }
  return {};
}

}  // namespace

Decided decided_by(const Exprs& equations, const Exprs& unknowns, const Values& state,
                   const std::function<int(Expr)>& merit) {
  Elimination elimination(state);
  Decided decided;
  for (const Expr e : equations) {
    const auto preference = [&](int j, Expr entry) { return 2 * merit(unknowns[j]) + (is_constant(entry) ? 1 : 0); };
    if (elimination.add(gradient(e, unknowns), {}, preference) == Elimination::Outcome::added)
      decided.equations.push_back(e);
  }
  for (int j = 0; j < isize(unknowns); ++j) {
    if (elimination.is_pivot(j)) decided.unknowns.push_back(unknowns[j]);
  }
  return decided;
}

SymbolValues solve_in_closed_form(Exprs equations, Exprs unknowns, const Values& state, bool only_linear) {
  SymbolValues solution;
  ZeroTest is_zero;
  while (!unknowns.empty()) {
    std::erase_if(equations, std::ref(is_zero));
    SymbolValues found = by_linear_equations(equations, unknowns, state);
    if (found.empty()) found = by_one_equation(equations = each(cancelled, equations), unknowns, state, only_linear);
    if (found.empty()) break;
    Rewriter put(found);
    for (auto& [u, value] : solution) value = put(value);
    equations = each(put, equations);
    std::erase_if(unknowns, [&](Expr u) { return found.contains(u); });
    solution.merge(found);
  }
  return solution;
}

Exprs left_open(const SymbolValues& solution, const Exprs& unknowns) {
  Exprs open = unknowns;
  std::erase_if(open, [&](Expr u) { return solution.contains(u) && !depends_on(solution.at(u), unknowns); });
  return open;
}

}  // namespace appell::mechanics

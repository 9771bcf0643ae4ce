#include "mechanics/small_oscillations.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "algebra/substitution.h"
#include "mechanics/basis.h"
#include "mechanics/forces.h"
#include "mechanics/recursive.h"

namespace appell::mechanics {
namespace {

using namespace algebra;

/// A determinant takes 2ⁿ minors.
constexpr int max_oscillating_coordinates = 10;
/// Shapes are found with each parameter moved by up to this share, so that no chance coincidence of values hides a
/// pivot.
constexpr double parameter_nudge = 0.02;

using InPowers = Exprs;  // of a polynomial, from the power 0 up

/// By minors, and with no division. Each entry is a polynomial.
InPowers determinant_of(const std::function<InPowers(int, int)>& entry, int n) {
  std::vector<InPowers> minors(1U << n);  // of the first rows, by their set of columns
  minors[0] = {1};
  for (unsigned columns = 1; columns < minors.size(); ++columns) {
    const int row = std::popcount(columns) - 1;
    for (int j = 0; j < n; ++j) {
      if ((columns >> j & 1U) == 0) continue;
      const InPowers a = entry(row, j), &b = minors[columns & ~(1U << j)];
      const Expr sign = std::popcount(columns >> j) % 2 == 1 ? 1 : -1;
      minors[columns].resize(a.size() + b.size() - 1);
      for (int i = 0; i < isize(a); ++i) {
        for (int k = 0; k < isize(b); ++k) minors[columns][i + k] += sign * a[i] * b[k];
      }
    }
  }
  return minors.back();
}

Expr tidied(Expr e) { return ZeroTest()(e) ? 0 : cancelled(e); }

void refuse_all_but_holonomic(const System& system) {
  const model::Model& model = system.model;
  const std::string cure = "leave out --modes: the matrix A holds the whole linear model";
  for (const Row& row : system.rows) {
    const model::Constraint& constraint = model.constraints[row.constraint];
    if (row.order > 0)
      throw model.sources.error(
          constraint.span, fmt::format("--modes is for holonomic models, and {} reads rates", describe(constraint)),
          cure);
  }
  if (!model.states.empty())
    throw model.sources.error(model.states[0].span,
                              "--modes is for equations of the second order, and this state's is of the first", cure);
  if (!model.servos.empty())
    throw model.sources.error(model.servos[0].span, "--modes is for models with no servo", cure);
}

void find_matrices(System& system, const Basis& basis, const SymbolValues& point, SmallOscillations& result) {
  const Exprs accelerations = system.kinematics.rates(basis.speeds);
  const Exprs equations =
      each(basis.eliminator(), each(input_values(system, true), basis.project(Recursion(system).balance())));
  SymbolValues steady = point;
  for (const Expr a : accelerations) steady[a] = 0;
  Substitution there(steady);
  const auto placed = [&](Expr e) { return tidied(there(e)); };
  result.mass = each(placed, jacobian(equations, accelerations));
  result.damping = each(placed, jacobian(equations, basis.speeds));
  result.stiffness.resize(equations.size());
  for (const Exprs& direction : basis.directions) {
    Derivative along = system.kinematics.variation(direction);
    for (int i = 0; i < isize(equations); ++i) result.stiffness[i].push_back(placed(along(equations[i])));
  }
  for (const model::Attitude& attitude : system.model.attitudes) {
    if (std::ranges::all_of(attitude.w, [&](Expr w) { return placed(w).is_zero(); })) continue;
    throw system.model.sources.error(attitude.span, "--modes needs coordinates, and this attitude spins",
                                     "write the rotation in angles");
  }
}

/// The roots of a polynomial, each as often as it counts. None if some factor's degree is above 2.
Exprs roots_of(const InPowers& polynomial) {
  const Expr x = make_symbol("x", Tier::position, model::Role::other);
  Expr sum;
  for (int k = 0; k < isize(polynomial); ++k) sum += polynomial[k] * pow(x, k);
  Exprs roots;
  for (const auto& [factor, n] : factors_of(sum).value_or(Factorization{}).powers) {
    Derivative by(x);
    Rewriter at_zero = zeroing({x});
    if (!ZeroTest()(by(by(by(factor))))) return {};
    const Expr a = tidied(by(by(factor)) / 2), b = tidied(at_zero(by(factor))), c = at_zero(factor);
    for (int copy = 0; copy < n && !(a.is_zero() && b.is_zero()); ++copy) {
      const Expr root = a.is_zero() ? 0 : sqrt(cancelled(b * b - 4 * a * c));
      append(roots, a.is_zero() ? Exprs{tidied(-c / b)} : Exprs{(-b - root) / (2 * a), (-b + root) / (2 * a)});
    }
  }
  return roots;
}

/// A basis of the solutions of (stiffness − square × mass) x = 0.
ExprMatrix shapes_at(const SmallOscillations& system, Expr square, const Values& numbers) {
  const int n = isize(system.mass);
  Elimination elimination([&](Expr symbol) {
    return numbers(symbol) == 0 && symbol.reads(tiers(Tier::parameter))
               ? parameter_nudge
               : numbers(symbol) *
                     (symbol.reads(tiers(Tier::parameter)) ? 1 + parameter_nudge * scatter(0, symbol.id()) : 1);
  });
  for (int i = 0; i < n; ++i) {
    Exprs row;
    for (int j = 0; j < n; ++j) row.push_back(system.stiffness[i][j] - square * system.mass[i][j]);
    elimination.add(row, {0}, [](int j, Expr) { return j; });
  }
  ExprMatrix shapes;
  for (int j = 0; j < n; ++j) {
    if (elimination.is_pivot(j)) continue;
    Exprs unit(n);
    unit[j] = 1;
    Exprs shape = elimination.solve(0, unit);
    Probe probe(numbers);
    const Expr first = *std::ranges::find_if(shape, [&](Expr e) { return !ZeroTest()(e) && !probe.vanishes(e); });
    shapes.push_back(each([&](Expr e) { return e == first ? 1 : ZeroTest()(e) ? 0 : e / first; }, shape));
  }
  return shapes;
}

void find_modes(SmallOscillations& result, bool is_undamped, const Values& numbers) {
  InPowers in_squares;  // with ω² = −s²
  for (int k = 0; k < isize(result.characteristic); ++k) {
    if (k % 2 == 0) in_squares.push_back(k % 4 == 0 ? result.characteristic[k] : -result.characteristic[k]);
    if (k % 2 == 1 && !result.characteristic[k].is_zero()) return;
  }
  Exprs squares = roots_of(in_squares);
  Evaluator value(numbers);
  if (squares.size() != result.mass.size() ||
      !std::ranges::all_of(squares, [&](Expr e) { return std::isfinite(value(e)); }))
    return;
  std::ranges::stable_sort(squares, {}, std::ref(value));
  result.frequencies_squared = squares;
  for (int k = 0; is_undamped && k < isize(squares); ++k) {
    if (std::find(squares.begin(), squares.begin() + k, squares[k]) == squares.begin() + k)
      append(result.shapes, shapes_at(result, squares[k], numbers));
  }
  if (result.shapes.size() != squares.size()) result.shapes.clear();
}

/// The first column of Routh's array. Roots on the imaginary axis leave a row of zeros, and the derivative of the row
/// above takes its place.
Exprs routh_column(const InPowers& polynomial) {
  std::array<Exprs, 2> rows;
  for (int k = isize(polynomial) - 1; k >= 0; --k) rows.at((polynomial.size() - 1 - k) % 2).push_back(polynomial[k]);
  Exprs column{rows[0][0]};
  bool has_been_zero = false;
  for (int degree = isize(polynomial) - 1; degree > 0; --degree) {
    auto& [above, row] = rows;
    row.resize(above.size());
    if (std::ranges::all_of(row, &Expr::is_zero)) {
      if (std::exchange(has_been_zero, true))
        throw Error(
            "the characteristic polynomial has repeated roots whatever the parameters are, so it does not decide "
            "stability",
            "leave out --modes");
      for (int i = 0; i < isize(row); ++i) row[i] = (degree - 2 * i) * above[i];
    }
    column.push_back(row[0]);
    if (row[0].is_zero()) break;
    Exprs next;
    for (int i = 1; i < isize(above); ++i) next.push_back(tidied(above[i] - above[0] * row[i] / row[0]));
    rows = {row, next};
  }
  return column;
}

/// With a symmetric stiffness, and no damping, it is the potential that must have a minimum.
Exprs stability_conditions(const SmallOscillations& system, bool is_undamped) {
  const int n = isize(system.mass);
  const InPowers proper(system.characteristic.begin() + system.free_modes, system.characteristic.end());
  bool is_symmetric = true;
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < i; ++j)
      is_symmetric = is_symmetric && ZeroTest()(system.stiffness[i][j] - system.stiffness[j][i]);
  }
  if (!is_undamped || !is_symmetric) return routh_column(proper);
  Exprs conditions;
  for (int k = 0; system.free_modes > 0 && k < isize(proper); k += 2)
    conditions.push_back(proper[k]);  // Descartes's rule
  for (int k = 1; system.free_modes == 0 && k <= n; ++k)
    conditions.push_back(determinant_of([&](int i, int j) { return InPowers{system.stiffness[i][j]}; }, k)[0]);
  return conditions;
}

/// The same sign, in as few factors as will do; 1 if it is known to be positive.
Expr essential_part(Expr condition, Assumptions& known) {
  const std::optional<Factorization> factors = factors_of(condition);
  if (!factors) return condition;
  Expr part = factors->constant.sign();
  for (const auto& [factor, n] : factors->powers) {
    if (n % 2 == 0 && (n < 0 || known.is_nonzero(factor))) continue;
    part = part * (known.is_positive(factor)                  ? 1
                   : known.is_positive(-factor) && n % 2 != 0 ? -1
                                                              : pow(factor, 2 - std::abs(n) % 2));
  }
  return known.is_positive(part) ? 1 : part;
}

}  // namespace

SmallOscillations small_oscillations(System& system, const Exprs& independent, const SymbolValues& point,
                                     const Values& numbers, Assumptions& assumptions) {
  refuse_all_but_holonomic(system);
  const std::optional<Basis> basis = choose_velocities(system, independent, numbers);
  if (!basis) throw Error("the coordinates of the linear model are not independent here", "start a little way off");
  const int n = isize(basis->speeds);
  if (n > max_oscillating_coordinates)
    throw Error("--modes is past the limit of 10 degrees of freedom", "leave out --symbolic to have the numbers");
  SmallOscillations result;
  find_matrices(system, *basis, point, result);
  for (ExprMatrix* matrix : {&result.mass, &result.damping, &result.stiffness}) *matrix = each(assumptions, *matrix);
  result.characteristic =
      each(tidied, determinant_of(
                       [&](int i, int j) {
                         return InPowers{result.stiffness[i][j], result.damping[i][j], result.mass[i][j]};
                       },
                       n));
  result.free_modes =
      static_cast<int>(std::ranges::find_if_not(result.characteristic, &Expr::is_zero) - result.characteristic.begin());
  const bool is_undamped = result.damping == ExprMatrix(n, Exprs(n));
  find_modes(result, is_undamped, numbers);

  // The inertia of any real system is positive.
  Evaluator value(numbers);
  Exprs inertias{result.characteristic.back()};
  for (int i = 0; i < n; ++i) inertias.push_back(result.mass[i][i]);
  for (const MassElement& element : system.elements) inertias.push_back(element.mass);
  std::ranges::reverse(inertias);
  for (const Expr inertia : inertias) {
    if (!is_constant(inertia) && value(inertia) > 0) assumptions.add(inertia, true);
  }
  if (value(result.characteristic.back()) < 0)
    throw Error("the mass matrix is not positive at this point, so --modes cannot judge stability",
                "leave out --modes");
  for (const Expr condition : stability_conditions(result, is_undamped)) {
    const Expr part = essential_part(condition, assumptions);
    if (!part.is_one()) assumptions.add(result.stable_if.emplace_back(part), true);
  }
  return result;
}

}  // namespace appell::mechanics

#include "language/birkhoff.h"

#include <fmt/core.h>

#include <numeric>

#include "algebra/derivative.h"
#include "algebra/evaluate.h"

namespace appell::language {
namespace {

using namespace algebra;

constexpr int max_birkhoff_coordinates = 100;
constexpr std::size_t max_minors = 20'000;

/// Of an antisymmetric matrix, whose entries above the diagonal it reads. It divides by nothing, so the solution that
/// is built from it holds wherever there is one.
class Pfaffian {
 public:
  explicit Pfaffian(const ExprMatrix& matrix) : matrix_(matrix) {}

  Expr operator()() {
    std::vector<int> all(matrix_.size());
    std::iota(all.begin(), all.end(), 0);
    return minor(all);
  }

 private:
  Expr minor(const std::vector<int>& rows) {
    if (rows.empty()) return 1;
    if (minors_.contains(rows)) return minors_[rows];
    if (minors_.size() > max_minors)
      throw Error("this Birkhoff system couples too many coordinates to be solved",
                  "write its equations with 'state' and 'ode'");
    Expr sum;
    for (int k = 1; k < isize(rows); ++k) {
      const Expr entry = matrix_[rows[0]][rows[k]];
      if (entry.is_zero()) continue;
      std::vector<int> rest(rows.begin() + 1, rows.end());
      rest.erase(rest.begin() + k - 1);
      sum += (k % 2 == 1 ? entry : -entry) * minor(rest);
    }
    return minors_[rows] = sum;
  }

  const ExprMatrix& matrix_;
  std::map<std::vector<int>, Expr> minors_;
};

/// Ω a′ = g, by Cramer's rule for Pfaffians.
Exprs solved_rates(const model::Birkhoff& system, Expr time) {
  const int n = isize(system.a);
  if (n > max_birkhoff_coordinates)
    throw Error("a Birkhoff system is past the limit of 100 coordinates", "write its equations with 'state' and 'ode'");
  const ExprMatrix slopes = jacobian(system.R, system.a);
  Exprs g = gradient(system.B, system.a), rates;
  ExprMatrix Omega(n, Exprs(n));
  ZeroTest is_zero;
  Derivative by_time(time);
  for (int i = 0; i < n; ++i) {
    g[i] += by_time(system.R[i]) - system.Q[i];
    for (int j = i + 1; j < n; ++j)
      Omega[i][j] = is_zero(slopes[j][i] - slopes[i][j]) ? 0 : slopes[j][i] - slopes[i][j];
  }
  const Expr whole = Pfaffian(Omega)();
  if (is_zero(whole)) {
    throw Error("this Lagrangian is linear in all rates, and its equations do not decide them",
                n % 2 != 0 ? "a Birkhoff system has an even number of coordinates; any other needs some mass"
                           : "the matrix ∂Rj/∂ai − ∂Ri/∂aj must be regular: check the terms that hold the rates");
  }
  for (int k = 0; k < n; ++k) {
    ExprMatrix replaced = Omega;
    for (int i = 0; i < n; ++i) replaced[std::min(i, k)][std::max(i, k)] = i < k ? g[i] : -g[i];
    rates.push_back(Pfaffian(replaced)() / whole);
  }
  return rates;
}

std::optional<model::Birkhoff> birkhoff_form(const model::Model& model) {
  const bool has_mass =
      !model.bodies.empty() || !model.continua.empty() || !model.flexibles.empty() || !model.kinetic.empty();
  if (!has_lagrangian(model) || has_mass || !model.attitudes.empty() || model.velocities.empty()) return std::nullopt;
  Expr L;
  for (const model::Quantity& given : model.potentials) L -= given.values[0];
  Rewriter resting = zeroing(model.velocities);
  model::Birkhoff form{std::ranges::find(model.potentials, model::lagrangian_term, &model::Quantity::name)->span,
                       model.positions, each(resting, gradient(L, model.velocities)), Exprs(model.positions.size()),
                       -resting(L)};
  if (L.reads(tiers(Tier::waiting)) || !ZeroTest()(dot(form.R, model.velocities) - form.B - L)) return std::nullopt;
  return form;
}

void refuse_the_unfit(const model::Model& model, const model::Birkhoff& form) {
  const auto refuse = [&](text::Span span, const std::string& what) {
    throw model.sources.error(
        span, "a Birkhoff system cannot have " + what,
        "its Lagrangian is linear in the rates, so its state is its coordinates alone: remove this, or add some mass");
  };
  constexpr Tiers hidden = tiers(Tier::velocity, Tier::waiting, Tier::acceleration, Tier::higher);
  if (!model.constraints.empty()) refuse(model.constraints[0].span, "a constraint");
  if (!model.dissipations.empty()) refuse(model.dissipations[0].span, "a dissipation function");
  if (!model.speeds.empty()) refuse(model.speeds[0].span, "a speed");
  if (!model.blows.empty()) refuse(model.blows[0].span, "an impulse");
  for (const model::Load& load : model.loads) {
    if (load.flows.size() > 1 || load.efforts[0].reads(hidden))
      refuse(load.span, "a load on a frame, or one that reads rates");
  }
  for (const auto& [symbol, start] : model.starts) {
    if (symbol.reads(hidden)) refuse(start.span, "an initial value for " + symbol.symbol().text());
  }
  if (form.B.reads(hidden) ||
      std::ranges::any_of(form.R, [](Expr e) { return e.reads(hidden | tiers(Tier::input, Tier::state)); }))
    refuse(form.span, "a rate's coefficient that reads an input or a state, nor an acceleration");
}

}  // namespace

void settle_birkhoff_system(model::Model& model) {
  std::optional<model::Birkhoff> form = birkhoff_form(model);
  if (!form) return;
  refuse_the_unfit(model, *form);
  for (const model::Load& load : model.loads)
    form->Q[std::ranges::find(model.velocities, load.flows[0]) - model.velocities.begin()] += load.efforts[0];
  const Exprs rates = model.sources.at(form->span, [&] { return solved_rates(*form, model.time); });
  if (const Expr divisor = rates[0].op() == Op::neg ? rates[0].arg(0) : rates[0]; divisor.op() == Op::div)
    model.hazards.push_back({"the solution of Birkhoff's equations", form->span, 1 / divisor.arg(1), 1});

  std::vector<std::tuple<Expr, Tier, Tag>> changes;
  for (int i = 0; i < isize(rates); ++i) {
    const Tag tag{static_cast<int>(model::Role::state), isize(model.states), 0};
    for (Expr symbol = form->a[i]; !symbol.is_zero(); symbol = symbol.symbol().higher)
      changes.emplace_back(symbol, symbol == form->a[i] ? Tier::state : Tier::waiting, tag);
    model.states.push_back({form->a[i], rates[i], model.declarations.at(model.velocities[i])});
  }
  Graph::current().recast(changes);
  model.positions.clear();
  model.velocities.clear();
  model.potentials.clear();
  model.loads.clear();
  model.birkhoff = form;
}

}  // namespace appell::language

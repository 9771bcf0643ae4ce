#include "mechanics/residual.h"

#include <fmt/core.h>

#include <algorithm>

#include "algebra/table.h"
#include "mechanics/servo.h"

namespace appell::mechanics {
namespace {

using namespace algebra;

/// With fewer velocities, factoring the mass matrix costs less than the recursions for its inverse.
constexpr int min_operator_velocities = 12;
/// A mass matrix with more entries than this for each velocity is not formed, where its inverse can be applied.
constexpr double max_formed_entries = 150;
/// A system is solved densely below so many unknowns, or with more than this share of its entries.
constexpr double least_sparse_unknowns = 80, most_sparse_entries = 0.125;

/// A spline counts as smooth. Where one of its ends makes the equations jump, the run notices.
bool switches(Expr load) {
  const Exprs parts = nodes_of({&load, 1}, {tiers(Tier::branch)});
  return std::any_of(parts.begin(), parts.end(), [](Expr e) {
    return is_switch(e.op()) || e.op() == Op::floor ||
           (e.op() == Op::table && Lookup::of(e.node()).table->kind == Table::Kind::linear);
  });
}

/// Differentiating the dynamic equations needs smooth loads, and must bring in no derivative above the highest.
void check_smooth(System& system) {
  const model::Model& model = system.model;
  const auto check = [&](const Exprs& values, text::Span span) {
    for (const Expr value : values) {
      const Expr load = system.kinematics.resolve(value);
      if (!load.reads(tiers(Tier::input)) && !switches(load)) continue;
      const Exprs inputs = symbols_of(load, tiers(Tier::input));
      throw model.sources.error(
          span,
          inputs.empty() ? "under a constraint of order 3 or more, a load may not switch"
                         : fmt::format("under a constraint of order 3 or more, a load may not read the input {}",
                                       inputs[0].symbol().name),
          "the load is differentiated in time, so write it as a smooth expression, with 'let'");
    }
  };
  for (const model::Load& load : model.loads) check(load.efforts, load.span);
  for (const auto* list : {&model.gravity, &model.potentials, &model.dissipations}) {
    for (const model::Quantity& given : *list) check(given.values, given.span);
  }
  for (const Row& row : system.rows) {
    if (symbols_of(row.A.entries, tiers(Tier::higher)).empty()) continue;
    throw model.sources.error(
        model.constraints[row.constraint].span,
        "the coefficients of this constraint's highest derivatives read a derivative above the second",
        "its force would then depend on more than the accelerations: write the coefficients in lower derivatives");
  }
}

Level level_of_rows(System& system, int order, Exprs variables) {
  Level level;
  level.variables = std::move(variables);
  level.linear = order > 0;
  for (const Row& row : system.rows) {
    if (row.order > order || row.f.is_zero()) continue;
    const model::Constraint& constraint = system.model.constraints[row.constraint];
    level.add(row_at(row, order, system.kinematics), {describe(constraint), constraint.span});
    level.linear = level.linear && (row.linear || row.order < order);
  }
  return level;
}

std::vector<Level> first_levels(System& system) {
  std::vector<Level> levels = {level_of_rows(system, 0, system.model.positions),
                               level_of_rows(system, 1, system.velocities)};
  for (const model::Attitude& attitude : system.model.attitudes) {
    const Exprs q(attitude.q.begin(), attitude.q.end());
    levels[0].add(dot(q, q) - 1, {"the attitude's unit norm", attitude.span});
  }
  return levels;
}

void list_state(Residual& result, System& system) {
  for (const Level& level : result.levels) append(result.state, level.variables);
  result.rates = system.kinematics.rates(result.state);
  for (const model::Variable& state : system.model.states) {
    const Expr rate =
        system.model.sources.at(state.span, [&] { return system.kinematics.resolve(prime(state.symbol)); });
    Exprs forces = symbols_of(rate, tiers(Tier::multiplier));
    std::erase_if(forces, [](Expr e) { return model::role_of(e) != model::Role::contact || e.symbol().primes > 0; });
    system.kinematics.resolve(zeroing(forces)(rate), all_tiers & ~tiers(Tier::higher, Tier::multiplier), state.span,
                              "an ode");
    result.state.push_back(state.symbol);
    result.rates.push_back(rate);
  }
}

void add_servos(Residual& result, System& system) {
  Rewriter followers = follower_inputs(system);
  for (Exprs* part : {&result.rates, &result.balance, &result.constraints}) *part = each(followers, *part);
  const Exprs inputs = servo_inputs(system.model);
  Exprs G = result.balance, unknowns = result.x;
  append(G, result.constraints);
  append(unknowns, result.mu);
  append(unknowns, inputs);
  for (const Expr u : inputs) result.border.push_back(each(Derivative(u), G));
  for (const ServoRow& servo : system.servos) {
    result.border.push_back(gradient(servo.f, unknowns));
    result.balance.push_back(servo.f);
  }
  append(result.x, inputs);
  result.servos = isize(inputs);

  for (const Exprs& row : result.border) {
    for (const Expr slope : row) {
      const Exprs read = symbols_of(slope, tiers(Tier::acceleration, Tier::higher, Tier::multiplier, Tier::input));
      if (std::find_first_of(read.begin(), read.end(), unknowns.begin(), unknowns.end()) != read.end())
        result.nonlinear = true;
    }
  }
}

void add_rows_of_A(Residual& result, const System& system) {
  result.A.reserve(system.rows.size());
  for (const Row& row : system.rows) result.A.push_back(row.A);
}

void take_inertias(Residual& result) {
  if (result.H.empty() && result.mass) result.inertias = result.mass->diagonal;
  for (int j = 0; j < isize(result.H); ++j) result.inertias.push_back(result.H[j][j]);
}

/// The balance without the constraints' forces; and if wanted, the mass matrix as an array and as an operator.
void add_recursions(Residual& result, System& system, const CyclicForm& form, bool with_mass) {
  const Recursion recursion(system);
  Rewriter angles(form.angles);
  result.balance = each(angles, recursion.inertia_forces(form.gravity));
  for (int j = 0; j < isize(result.balance); ++j) result.balance[j] -= form.applied[j];
  if (!with_mass) return;
  const auto form_H = [&] {
    result.H = recursion.mass_rows();
    for (SparseRow& row : result.H) row = row.through(std::ref(angles));
  };
  const int n = isize(result.balance);
  const bool is_full = recursion.mass_entries() > max_formed_entries * n && system.servos.empty();
  if (!is_full) form_H();
  if (n >= min_operator_velocities && result.idle.empty() && (is_full || !suits_sparse(result.H, result.A)))
    result.mass = mass_operator(system);
  if (result.mass) {
    for (Exprs* part : {&result.mass->inverse, &result.mass->pivots}) *part = each(angles, *part);
    if (std::ranges::any_of(result.mass->pivots, &Expr::is_zero)) result.mass.reset();
  }
  if (is_full && !result.mass) form_H();
}

void hold_idle_spins(Residual& result, System& system) {
  if (result.idle.empty()) return;
  const Exprs holding = holding_forces(system, result.idle);
  const ExprMatrix inertia = jacobian(holding, system.accelerations);
  ExprMatrix H = dense(result.H);
  for (int j = 0; j < isize(holding); ++j) {
    result.balance[j] += holding[j];
    for (int k = 0; k < isize(H); ++k) H[j][k] += inertia[j][k];
  }
  result.H = sparse(H);
}

}  // namespace

bool suits_sparse(const SparseRows& H, const SparseRows& A) {
  const double unknowns = isize(H) + isize(A), entries = isize(entries_of(H)) + 2.0 * isize(entries_of(A));
  return !H.empty() && unknowns >= least_sparse_unknowns && entries < most_sparse_entries * unknowns * unknowns;
}

ExprMatrix Residual::whole_H() const { return H.empty() ? jacobian(balance, x) : dense(H); }

void Level::add(Expr residual, Origin origin) {
  if (columns_.size() != isize(variables)) columns_ = Columns(variables);
  residuals.push_back(residual);
  jacobian.push_back(columns_.gradient(residual));
  origins.push_back(std::move(origin));
}

Residual make_levels(System& system) {
  if (system.order() > 2) return make_residual(system, nullptr, false);
  Residual result;
  result.levels = first_levels(system);
  list_state(result, system);
  return result;
}

Residual make_residual(System& system, const Method* method, bool may_solve) {
  const model::Model& model = system.model;
  Kinematics& kinematics = system.kinematics;
  const int top = std::max(2, system.order());
  if (top > 2) check_smooth(system);

  Residual result;
  result.levels = first_levels(system);
  result.x = system.accelerations;
  for (const Row& row : system.rows) {
    result.mu.push_back(row.multiplier);
    result.nonlinear = result.nonlinear || (top == 2 && row.order == 2 && !row.linear);
  }

  add_rows_of_A(result, system);
  CyclicForm form(system);
  if (method == nullptr && may_solve && system.rows.empty() && system.servos.empty())
    result.solved = explicit_dynamics(system, form);
  result.idle = idle_spins(system);
  if (!result.idle.empty()) result.solved.reset();
  if (method != nullptr) {
    WorkedSteps unwanted;
    result.balance =
        each([&](Expr e) { return form.cleaned(e); }, method->derive(system, free_basis(system), unwanted).residuals);
  } else if (!result.solved) {
    add_recursions(result, system, form, top == 2 && !result.nonlinear);
  }
  hold_idle_spins(result, system);
  if (!result.solved && (method == nullptr || !method->has_multipliers())) {
    const Exprs held = system.constraint_terms();
    for (int j = 0; j < isize(held); ++j) result.balance[j] += held[j];
  }

  for (int order = 2; order < top; ++order) {
    Exprs variables = result.x;
    append(variables, result.mu);
    Level& level = result.levels.emplace_back(level_of_rows(system, order, variables));
    level.linear = false;
    for (int j = 0; j < isize(result.balance); ++j) {
      const Expr v = model.velocities[j];
      level.add(result.balance[j], {"the equation of motion of " + v.symbol().name, model.declarations.at(v)});
    }
    result.balance = kinematics.rates(result.balance);
    result.x = kinematics.rates(result.x);
    result.mu = kinematics.rates(result.mu);
  }
  if (result.H.empty() && !result.mass) result.H = sparse(jacobian(result.balance, result.x));
  take_inertias(result);
  for (const Row& row : system.rows) result.constraints.push_back(row_at(row, top, kinematics));
  list_state(result, system);
  if (!system.servos.empty()) add_servos(result, system);
  return result;
}

Residual make_impulse_residual(System& system) {
  Residual result;
  result.x = system.accelerations;
  result.idle = idle_spins(system);
  add_rows_of_A(result, system);
  add_recursions(result, system, CyclicForm(system), true);
  hold_idle_spins(result, system);
  take_inertias(result);
  // Only the parts that are linear in the unknowns are left of an impact.
  result.balance = each(Derivative(result.x, result.x), result.balance);
  const Exprs held = system.constraint_terms();
  for (int j = 0; j < isize(held); ++j) result.balance[j] += held[j];
  for (const Row& row : system.rows) {
    result.mu.push_back(row.multiplier);
    result.constraints.push_back(dot(row.A, result.x));
  }
  return result;
}

}  // namespace appell::mechanics

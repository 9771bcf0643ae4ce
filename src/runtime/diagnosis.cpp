#include "runtime/diagnosis.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "algebra/table.h"
#include "mechanics/servo.h"

namespace appell::runtime {
namespace {

using namespace algebra;

/// Along a spatial chain the magnitudes of H's diagonal outgrow its entries without bound. So they are held to this
/// multiple of the greatest entry.
constexpr double max_magnitude_excess = 100;
/// The share of its size by which a multiplier or an output must change, to count as left open by redundant rows.
constexpr double least_open_change = 1e-6;

/// An expression of the model in the workspace's terms; nothing if it needs a value that the run does not.
std::optional<Expr> in_workspace(Expr e, mechanics::System& system, Workspace& workspace) {
  try {
    return workspace.with_inputs(system.kinematics.resolve(e));
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// Whether a function is at a point where it has a value and an infinite slope.
bool is_steep(Expr call, Evaluator& value) {
  if (call.op() == Op::neg) return is_steep(call.arg(0), value);
  if (call.op() == Op::asin || call.op() == Op::acos) return std::abs(value(call.arg(0))) == 1;
  return (call.op() == Op::sqrt || (call.op() == Op::pow && value(call.arg(1)) < 1)) && value(call) == 0;
}

void throw_if_undetermined(mechanics::System& system, const mechanics::Residual& residual, Workspace& workspace,
                           const ConstraintSolver& solver, const std::string& when, Error::Kind kind) {
  const model::Model& model = system.model;
  Evaluator value(workspace.reader());
  Vector sizes;
  sizes.reserve(residual.inertias.size());
  for (const Expr inertia : residual.inertias) sizes.push_back(value.magnitude(workspace.with_inputs(inertia)));
  if (!all_finite(sizes)) throw_if_undefined(system, workspace, when, kind);

  double cap = INFINITY;
  for (const double size : sizes) cap = size > 0 ? std::min(cap, size) : cap;
  for (int j = 0; j < isize(sizes); ++j) cap = std::max(cap, value(workspace.with_inputs(residual.inertias[j])));
  for (double& size : sizes) size = std::min(size, max_magnitude_excess * cap);
  if (const std::vector<int> loose = solver.undetermined(sizes); !loose.empty()) {
    std::vector<std::string> names;
    bool all_resisted = loose.size() > 1;
    for (const int j : loose) {
      names.push_back(model.velocities[j].symbol().name);
      all_resisted = all_resisted && sizes[j] > 0;
    }
    throw model.sources.error(
        model.declarations.at(model.velocities[loose[0]]),
        fmt::format("{} {} no unique acceleration {}: no mass resists {}", text::listed(names),
                    names.size() == 1 ? "has" : "have", when, names.size() == 1 ? "it" : "some motion of them"),
        all_resisted ? "if two axes of rotation line up here (gimbal lock), use an attitude; else add mass, inertia or "
                       "a constraint"
                     : "give it mass or inertia, or a constraint; or start away from a singular position; or remove it",
        kind);
  }
}

}  // namespace

void throw_if_undefined(mechanics::System& system, Workspace& workspace, const std::string& when, Error::Kind kind) {
  const model::Model& model = system.model;
  Evaluator value(workspace.reader());
  const model::Hazard* steep = nullptr;
  for (const model::Hazard& hazard : model.hazards) {
    const std::optional<Expr> result = in_workspace(hazard.result, system, workspace),
                              guard = in_workspace(hazard.guard, system, workspace);
    if (!result || !guard || value(*guard) == 0) continue;
    const Exprs read = symbols_of(*result);
    if (!std::all_of(read.begin(), read.end(),
                     [&](Expr s) { return workspace.has_place(s) && std::isfinite(workspace[s]); }))
      continue;
    if (!std::isfinite(value(*result))) {
      throw model.sources.error(hazard.span, fmt::format("{} has no finite value {}", hazard.function, when),
                                "keep its argument within its domain, with max(…) or if(…), or end the run sooner",
                                kind);
    }
    if (steep == nullptr && is_steep(*result, value)) steep = &hazard;
  }
  if (steep == nullptr) return;
  throw model.sources.error(
      steep->span, fmt::format("{} has no finite derivative {}, at the end of its domain", steep->function, when),
      "start a little way off, or write a length with norm(…) and an angle with atan2(…)", kind);
}

void throw_if_unsolved(mechanics::System& system, const mechanics::Residual& residual, Workspace& workspace,
                       Dynamics& dynamics, const std::string& when, Error::Kind kind) {
  if (residual.solved) return;
  const model::Model& model = system.model;
  if (!dynamics.solver().has_regular_mass())
    throw_if_undetermined(system, residual, workspace, dynamics.solver(), when, kind);
  std::vector<std::string> unmet;
  text::Span span;
  for (const int row : dynamics.unmet_rows()) {
    const model::Constraint& constraint = model.constraints[system.rows[row].constraint];
    if (unmet.empty()) span = constraint.span;
    if (std::count(unmet.begin(), unmet.end(), describe(constraint)) == 0) unmet.push_back(describe(constraint));
  }
  if (unmet.empty()) return;
  std::vector<std::string> others;
  for (const model::Constraint& constraint : model.constraints) {
    if (std::count(unmet.begin(), unmet.end(), describe(constraint)) == 0) others.push_back(describe(constraint));
  }
  throw model.sources.error(span,
                            fmt::format("no acceleration satisfies {} {}{}", text::listed(unmet), when,
                                        others.empty() ? "" : ", together with " + text::listed(others)),
                            "remove a constraint that conflicts; at a singular position, give the rates of one branch",
                            kind);
}

void throw_if_unsteered_at_start(mechanics::System& system, const mechanics::Residual& residual, Workspace& workspace,
                                 bool solved) {
  if (residual.servos == 0) return;
  // With no solution, the unknowns are of no use: judge the equations at others.
  const Values present = workspace.reader(), arbitrary = generic_values(1);
  const std::optional<int> servo = unsteered_servo(residual, [&](Expr symbol) {
    if (workspace.reads_unknowns(symbol) && !solved &&
        std::count(residual.state.begin(), residual.state.end(), symbol) == 0)
      return arbitrary(symbol);
    if (!symbol.reads(tiers(Tier::input)) || workspace.reads_unknowns(symbol)) return present(symbol);
    return Evaluator(present)(workspace.with_inputs(symbol));
  });
  if (!servo && solved) return;
  if (servo && (solved || !residual.nonlinear)) {
    throw mechanics::cannot_steer(system.model, *servo, "at the start, where it has no effect on what is held",
                                  "start away from this state, or let the input act in another direction");
  }
  if (!residual.nonlinear) return;
  throw mechanics::cannot_steer(system.model, servo.value_or(0), "at the start: no value of it does what is asked",
                                "start nearer to the programme, soften 'erugin', or give the input a first guess");
}

void throw_if_unsteered(const mechanics::System& system, const Dynamics& dynamics, double t) {
  const std::optional<int> servo = dynamics.failing_servo(t);
  if (!servo) return;
  throw mechanics::cannot_steer(
      system.model, *servo, fmt::format("beyond t = {:.9g}", t),
      "it loses its effect here, or reaches the end of its range: change the programme, or end the run sooner",
      Error::Kind::computation);
}

std::vector<std::string> indeterminate_outputs(mechanics::System& system, Workspace& workspace, Dynamics& dynamics) {
  // What the least norm removes from arbitrary multipliers exerts no force.
  const int g = isize(system.rows);
  double size = 0;
  Vector arbitrary(g);
  for (const mechanics::Row& row : system.rows) size = std::max(size, std::abs(workspace[row.multiplier]));
  if (size == 0) size = 1;  // with no force at all, any size shows which outputs change
  for (int i = 0; i < g; ++i) arbitrary[i] = system.rows[i].f.is_zero() ? 0 : size * (0.5 + scatter(1, i));
  Vector least = arbitrary;
  dynamics.solver().minimize(least.data());
  std::map<Expr, double> changes;
  for (int i = 0; i < g; ++i) {
    if (std::abs(arbitrary[i] - least[i]) > least_open_change * size)
      changes[system.rows[i].multiplier] = arbitrary[i] - least[i];
  }
  const Values present = workspace.reader();
  Evaluator before(present),
      after([&](Expr symbol) { return present(symbol) + (changes.contains(symbol) ? changes[symbol] : 0); });
  std::vector<std::string> names;
  for (const model::Quantity& output : system.model.outputs) {
    std::vector<std::string> parts;
    for (int i = 0; i < isize(output.values); ++i) {
      const std::optional<Expr> value = in_workspace(output.values[i], system, workspace);
      if (value && std::abs(after(*value) - before(*value)) > least_open_change * after.magnitude(*value))
        parts.push_back(output.name + "." + "xyz"[i]);
    }
    if (parts.size() == output.values.size()) parts = {output.name};
    append(names, parts);
  }
  return names;
}

const model::Quantity& switch_of(const Branch& branch, mechanics::System& system, Workspace& workspace) {
  const std::vector<model::Quantity>& switches = system.model.switches;
  const Expr gap = branch.gap;
  const auto found = std::find_if(switches.begin(), switches.end(), [&](const model::Quantity& each) {
    if (branch.table != nullptr && each.name != branch.table->name) return false;
    const std::optional<Expr> own = in_workspace(each.values[0], system, workspace);
    return own && (workspace.prepared(*own) == gap || workspace.prepared(*own) == -gap);
  });
  // One that matches none was cut out of an integral.
  return found == switches.end() ? switches.at(0) : *found;
}

}  // namespace appell::runtime

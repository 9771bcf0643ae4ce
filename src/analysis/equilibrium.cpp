#include "analysis/equilibrium.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "mechanics/servo.h"
#include "mechanics/statics.h"
#include "numerics/nearest.h"
#include "numerics/spectrum.h"
#include "runtime/diagnosis.h"

namespace appell::analysis {

using namespace algebra;
using mechanics::at_rest;
using model::Role;
using model::role_of;

namespace {

/// How much more readily than a coordinate the search moves an unknown parameter, and any other load.
constexpr double parameter_ease = 3, load_ease = 30;
/// The share of a variable's unit over which a slope that has no finite value is taken as a difference.
constexpr double secant_share = 1e-6;
/// The squared share of a load that the balance may leave open, and still determine it.
constexpr double open_share = 1e-10;
/// Of the worst miss, the share from which an equation is named as unmet.
constexpr double named_share = 0.1;
/// The share by which a stiffness may differ from its transpose, and still be that of a potential.
constexpr double symmetry_tolerance = 1e-8;

/// How often the last digits are sought again, with rows sized anew.
constexpr int polishing_rounds = 3;
/// A root is simple if the slope changes by less than this share within the root's own uncertainty (Kantorovich).
constexpr double most_bending = 0.25;

/// The state's levels, and the servos' inputs as the only unknowns.
mechanics::Residual levels_and_servos(mechanics::System& system) {
  mechanics::Residual residual = make_levels(system);
  residual.x = mechanics::servo_inputs(system.model);
  residual.servos = isize(residual.x);
  return residual;
}

}  // namespace

Statics::Statics(mechanics::System& system, Compilation compilation, std::vector<std::string> names, bool is_continued)
    : system_(system),
      model_(system.model),
      names_(std::move(names)),
      residual_(levels_and_servos(system)),
      workspace_(system, residual_, compilation),
      equations_(equations(is_continued)),
      variables_(variables()),
      jacobian_(compile_jacobian()),
      limits_(system, workspace_),
      first_load_(isize(model_.positions) + isize(model_.states)),
      load_slopes_(jacobian(equation_values(), Exprs(variables_.begin() + first_load_, variables_.end()))) {}

bool Statics::is_held(Expr symbol) const {
  return std::count(placed_.begin(), placed_.end(), symbol) == 0 && model::is_held(model_, symbol);
}

std::vector<Statics::Equation> Statics::equations(bool is_continued) {
  using Kind = Equation::Kind;
  std::vector<Equation> all;
  const auto add = [&](Expr e, Kind kind, const std::string& what, text::Span span) {
    const Expr value = model_.sources.at(span, [&] { return workspace_.with_inputs(system_.kinematics.resolve(e)); });
    all.push_back({at_rest(system_, value), kind, {what, span}});
  };
  const Exprs balance = static_balance(system_);
  for (int j = 0; j < isize(balance); ++j) {
    const Expr v = model_.velocities[j];
    const std::string name =
        v.symbol().name.substr(0, role_of(v) == Role::turn ? v.symbol().name.rfind('.') : std::string::npos);
    add(balance[j], Kind::balance, name, model_.declarations.at(v));
  }
  const mechanics::Level& level = residual_.levels[0];
  for (int i = 0; i < isize(level.residuals); ++i)
    add(level.residuals[i], Kind::constraint, level.origins[i].what, level.origins[i].span);
  for (const model::Variable& state : model_.states) {
    add(prime(state.symbol), is_held(state.symbol) ? Kind::held_ode : Kind::other,
        fmt::format("the state '{}'", state.symbol.symbol().name), state.span);
  }
  for (const model::Servo& servo : model_.servos) add(servo.hold, Kind::other, mechanics::describe(servo), servo.span);

  for (const model::Quantity& requirement : model_.requirements) {
    for (const Expr miss : requirement.values) add(miss, Kind::other, requirement.name, requirement.span);
  }
  // A held value that reads a parameter which moves is one more equation.
  const auto follows = [&](Expr e) {
    return (is_continued || !names_.empty()) && system_.kinematics.resolve(e).reads(tiers(Tier::parameter));
  };
  for (const auto& [symbol, start] : model_.starts) {
    if (!start.held || !symbol.reads(tiers(Tier::position, Tier::state)) || !follows(start.value)) continue;
    add(symbol - start.value, Kind::other, "the held value of " + symbol.symbol().name, start.span);
    placed_.push_back(symbol);
  }
  for (const model::Attitude& attitude : model_.attitudes) {
    const Mat3 miss = model::euler_matrix(attitude.q) - attitude.start;
    if (!attitude.held || !follows(dot(miss[0], miss[0]) + dot(miss[1], miss[1]))) continue;
    for (int i = 0; i < 9; ++i) add(miss[i / 3][i % 3], Kind::other, "the held attitude", attitude.span);
    append(placed_, attitude.q);
  }
  return all;
}

Exprs Statics::variables() {
  Exprs all = model_.positions;
  for (const model::Variable& state : model_.states) all.push_back(state.symbol);
  for (int i = 0; i < isize(names_); ++i) all.push_back(model_.parameters[i].symbol);
  for (const model::Servo& servo : model_.servos) all.push_back(servo.by);
  for (const mechanics::Row& row : system_.rows) all.push_back(row.multiplier);
  for (const Expr symbol : all) workspace_.place(symbol);
  return all;
}

Exprs Statics::equation_values() const {
  Exprs values;
  for (const Equation& equation : equations_) values.push_back(equation.value);
  return values;
}

LinearMap Statics::compile_jacobian() {
  const Exprs values = equation_values();
  routine_ = workspace_.compile(values);
  const Exprs changes = each([](Expr) { return make_symbol("change", Tier::parameter, Role::other); }, variables_);
  return {workspace_, each(Derivative(variables_, changes), values), changes};
}

void Statics::choose(bool with_held_odes) {
  rows_ = indices(0, isize(equations_));
  std::erase_if(rows_, [&](int i) { return !with_held_odes && equations_[i].kind == Equation::Kind::held_ode; });
  columns_ = indices(0, isize(variables_));
  std::erase_if(columns_, [&](int j) { return j < first_load_ && is_held(variables_[j]); });
}

/// The Jacobian. Where a slope has no finite value, as at the foot of a root, a difference takes its place.
Matrix Statics::slopes() {
  Matrix J = jacobian_();
  if (J.allFinite()) return J;
  const double* values = routine_(workspace_.values.data());
  const Vector here(values, values + J.rows());
  for (int j = 0; j < J.cols(); ++j) {
    for (const double side : {1.0, -1.0}) {
      if (J.col(j).allFinite()) break;
      const double step = side * secant_share * (units_[j] > 0 ? units_[j] : 1), before = workspace_[variables_[j]];
      workspace_[variables_[j]] += step;
      const double* there = routine_(workspace_.values.data());
      for (int i = 0; i < J.rows(); ++i) J(i, j) = std::isfinite(J(i, j)) ? J(i, j) : (there[i] - here[i]) / step;
      workspace_[variables_[j]] = before;
    }
  }
  return J;
}

/// The greatest term of each slope by a load. A load that does no work here is then small beside it.
Matrix Statics::load_terms() {
  Sizes sizes(workspace_.reader());
  return terms_of(sparse(load_slopes_), isize(variables_) - first_load_, sizes).dense();
}

/// The change of each position for a unit of each virtual displacement.
Matrix Statics::motion() {
  Evaluator value(workspace_.reader());
  Matrix result(isize(model_.positions), isize(model_.velocities));
  for (int i = 0; i < result.rows(); ++i) {
    const Exprs row = gradient(residual_.rates[i], model_.velocities);
    std::transform(row.begin(), row.end(), result.row(i).data(), std::ref(value));
  }
  return result;
}

/// A row's size is its greatest term, or what a unit of a coordinate makes of it. A load's unit is the least that
/// fills some row.
void Statics::scale() {
  const Scales& scales = scales_.value();
  units_.assign(variables_.size(), 0);
  for (int j = 0; j < first_load_; ++j) units_[j] = scales.unit(variables_[j]);
  const Matrix J = slopes(), loads = load_terms();
  Vector place_units(units_.begin(), units_.begin() + first_load_);
  complete_units(SparseMatrix::of(J.leftCols(first_load_)), place_units);
  std::ranges::copy(place_units, units_.begin());
  sizes_ = row_sizes(J, place_units);
  Sizes sizes(workspace_.reader());
  const int n = isize(model_.velocities);
  double work = 0, stiffest = 0;
  for (int i = 0; i < J.rows(); ++i) {
    const double terms = sizes.terms(equations_[i].value);
    const bool geometric = equations_[i].kind == Equation::Kind::constraint;
    if (std::isfinite(terms) && !(geometric && sizes_[i] > least_share * terms)) sizes_[i] = std::max(sizes_[i], terms);
    if (i >= n) continue;
    if (std::isfinite(terms)) work = std::max(work, terms * scales.unit(model_.velocities[i]));
    stiffest = std::max(stiffest, sizes_[i] * scales.unit(model_.velocities[i]));
  }
  // A balance with nothing in it yet but loads will carry what the others do.
  for (int i = 0; i < n; ++i) {
    const double usual = std::max(work, least_share * stiffest) / scales.unit(model_.velocities[i]);
    if (sizes_[i] == 0 || (sizes_[i] < least_share * usual && max_norm(loads.row(i).data(), loads.cols()) > 0))
      sizes_[i] = usual;
  }
  std::ranges::replace(sizes_, 0.0, 1.0);
  for (int k = 0; k < loads.cols(); ++k) {
    double most = 0;
    for (int i = 0; i < J.rows(); ++i) most = std::max(most, loads(i, k) / sizes_[i]);
    const double present = std::abs(workspace_[variables_[first_load_ + k]]);
    units_[first_load_ + k] = most > 0 ? 1 / most : present > 0 ? present : 1;
  }
}

/// The multipliers that balance best where the system stands: without them a hanging body has no stiffness.
void Statics::fit_loads() {
  const int g = isize(system_.rows), first = isize(variables_) - g, n = isize(model_.velocities);
  if (g == 0) return;
  Vector displacements;
  for (const Expr v : model_.velocities) displacements.push_back(scales_.value().unit(v));
  const Vector sizes = row_sizes(load_terms().topRightCorner(n, g).transpose(), displacements);
  Matrix A(g, n);
  Evaluator value(workspace_.reader());
  Vector sides(g), lambda;
  for (int i = 0; i < g; ++i) {
    for (int j = 0; j < n; ++j) {
      A(i, j) = sizes[i] > 0 ? value(load_slopes_[j][first - first_load_ + i]) * displacements[j] / sizes[i] : 0;
      sides[i] -= A(i, j) * value(equations_[j].value) * displacements[j];
    }
  }
  RowSpace space;
  space.factor(A * A.transpose());
  space.least_norm(sides, space.rank(rank_tolerance * rank_tolerance * rounding_margin), lambda);
  for (int i = 0; i < g && all_finite(lambda); ++i)
    workspace_[variables_[first + i]] += sizes[i] > 0 ? lambda[i] / sizes[i] : 0;
}

/// Each residual over its scale. With `as_typed`, less what the last digits of held values explain.
Vector Statics::misses(bool as_typed) {
  const Matrix J = slopes();
  const Vector floors = row_sizes(J, units_);
  Vector slack(J.cols()), result;
  for (int j = 0; j < first_load_ && as_typed; ++j) slack[j] = scales_.value().slack(variables_[j]);
  Sizes sizes(workspace_.reader());
  for (const int i : rows_) {
    double explained = 0;
    for (int j = 0; j < first_load_; ++j) explained += slack[j] > 0 ? std::abs(J(i, j)) * slack[j] : 0;
    result.push_back(relative_miss(sizes, equations_[i].value, least_share * floors[i], explained));
  }
  return result;
}

/// The foot of a root is approached slowly, and is most often at 0.
void Statics::snap_to_zero() {
  double miss = max_norm(misses(false));
  for (const int j : columns_) {
    const double before = workspace_[variables_[j]];
    if (j >= first_load_ || miss == 0 || before == 0 || std::abs(before) > solved_miss * units_[j]) continue;
    workspace_[variables_[j]] = 0;
    const double now = max_norm(misses(false));
    if (now < miss) {
      miss = now;
    } else {
      workspace_[variables_[j]] = before;
    }
  }
}

bool Statics::search(double reach) {
  scales_.emplace(system_, workspace_, equation_values());
  fit_loads();
  guess_.clear();
  for (const Expr symbol : variables_) guess_.push_back(workspace_[symbol]);
  scale();
  Vector steps = units_;
  for (int j = 0; j < first_load_; ++j) steps[j] *= reach;
  for (int j = first_load_; j < isize(steps); ++j)
    steps[j] *= j < first_load_ + isize(names_) ? parameter_ease : load_ease;
  Problem problem;
  problem.unknowns = isize(columns_);
  problem.weighed =
      static_cast<int>(std::lower_bound(columns_.begin(), columns_.end(), first_load_) - columns_.begin());
  const auto put = [&](const Vector& x) {
    for (int k = 0; k < isize(x); ++k)
      workspace_[variables_[columns_[k]]] = guess_[columns_[k]] + steps[columns_[k]] * x[k];
  };
  problem.linearize = [&](const Vector& x, Vector& r, SparseMatrix& jacobian) {
    put(x);
    Matrix J = slopes()(rows_, columns_);
    const double* values = routine_(workspace_.values.data());
    r.resize(J.rows());
    for (int i = 0; i < J.rows(); ++i) {
      r[i] = values[rows_[i]] / sizes_[rows_[i]];
      for (int k = 0; k < J.cols(); ++k) J(i, k) *= steps[columns_[k]] / sizes_[rows_[i]];
    }
    jacobian = SparseMatrix::of(J);
    return all_finite(r) && J.allFinite();
  };
  problem.miss = [&](const Vector& x) {
    put(x);
    return max_norm(misses(false));
  };
  // Where nothing resists a load yet, the system gives way to it as if in honey.
  const Matrix moves = motion();
  Matrix drag = Matrix::Zero(isize(equations_), isize(variables_));
  for (int i = 0; i < moves.cols(); ++i) {
    for (int j = 0; j < moves.rows(); ++j) drag(i, j) = moves(j, i) / (units_[j] * sizes_[i]);
  }
  drag = Matrix(drag(rows_, columns_));
  if (const double most = max_norm(drag); most > 0) problem.drag = SparseMatrix::of(drag / most);
  Vector x = nearest_solution(problem);
  polish(problem, x);
  // Near a multiple root, a row has shrunk until the others hide it.
  for (int round = 0; round < polishing_rounds && problem.miss(x) > solved_miss; ++round) {
    scale();
    polish(problem, x);
  }
  put(x);
  snap_to_zero();
  return is_solved();
}

bool Statics::is_solved() {
  const bool holds_some = std::ranges::count_if(columns_, [&](int j) { return j < first_load_; }) < first_load_;
  return holds_some ? max_norm(misses(true)) <= rounding_miss : max_norm(misses(false)) <= solved_miss;
}

/// The unknown parameters must be unique, and the multipliers are made so.
void Statics::settle_loads(const text::Notify& notify) {
  const int loads = isize(variables_) - first_load_, g = isize(system_.rows), n = isize(model_.velocities);
  if (loads == 0) return;
  scale();
  // What a load can do is a matter of geometry: so all balances count alike, as work, however large their loads are.
  double work = 0;
  for (int i = 0; i < n; ++i) work = std::max(work, sizes_[i] * scales_.value().unit(model_.velocities[i]));
  Matrix all = slopes(), terms = load_terms();
  for (int i = 0; i < all.rows(); ++i) {
    const double size = i < n ? work / scales_.value().unit(model_.velocities[i]) : sizes_[i];
    all.row(i) /= size;
    terms.row(i) /= size;
  }
  std::vector<int> columns = indices(first_load_, loads);
  for (int j = 0; j < first_load_; ++j) {
    if (std::count(placed_.begin(), placed_.end(), variables_[j]) > 0) columns.push_back(j);
  }
  Matrix J = all(rows_, columns);
  for (int k = 0; k < J.cols(); ++k) {
    const double most = k < loads ? terms.col(k).maxCoeff() : 0;
    J.col(k) *= most > 0 ? 1 / most : units_[columns[k]];
  }
  RowSpace space;
  space.factor(J);
  std::vector<std::string> loose;
  for (int k = 0; k < loads - g; ++k) {
    Vector own(J.cols());
    own[k] = 1;
    space.reject(own.data(), space.rank());
    if (own[k] > open_share) loose.push_back(k < isize(names_) ? names_[k] : variables_[first_load_ + k].symbol().name);
  }
  if (!loose.empty()) {
    throw Error(fmt::format("the balance does not determine {}", text::listed(loose)),
                "name fewer unknowns in --for, and only such as do work on some free motion at this position");
  }

  space.factor(J.middleCols(loads - g, g));
  const int rank = space.rank();
  space.factor(all.block(0, first_load_ + loads - g, n, g));
  Vector idle;
  for (const mechanics::Row& row : system_.rows) idle.push_back(workspace_[row.multiplier]);
  space.reject(idle.data(), rank);
  for (int i = 0; i < g && rank < g; ++i) workspace_[system_.rows[i].multiplier] -= idle[i];
  if (std::count_if(system_.rows.begin(), system_.rows.end(), [](const auto& row) { return !row.f.is_zero(); }) >
      rank) {
    notify(
        "note: the system is statically indeterminate, so its multipliers, and the reactions that they load, are not "
        "unique: those of least norm are reported");
  }
}

void Statics::fail() {
  limits_.check("on the way to an equilibrium");
  const Vector miss = misses(true);
  if (!all_finite(miss)) throw_if_undefined(system_, workspace_, "at rest", Error::Kind::computation);
  std::vector<std::string> unbalanced, others;
  std::optional<text::Span> place;
  std::string cure = "add a spring or a constraint that carries the load, or guess nearer to an equilibrium";
  for (int k = 0; k < isize(rows_); ++k) {
    if (miss[k] <= std::min(rounding_miss, named_share * max_norm(miss))) continue;
    const Equation& equation = equations_[rows_[k]];
    std::vector<std::string>& list = equation.kind == Equation::Kind::balance ? unbalanced : others;
    if (std::count(list.begin(), list.end(), equation.origin.what) == 0) list.push_back(equation.origin.what);
    place = place.value_or(equation.origin.span);
  }
  for (auto q = model_.positions.rbegin(); q != model_.positions.rend(); ++q) {
    const std::string& name = q->symbol().name;
    if (!is_held(*q) || role_of(*q) == Role::euler || std::count(unbalanced.begin(), unbalanced.end(), name) == 0)
      continue;
    cure = fmt::format("{0} is held: let it move with --set \"{0}~{1}\", or name the load that holds it with --for",
                       name, scales_.value().text(*q, workspace_[*q]));
  }
  std::string cause = "there is no equilibrium near the guesses:";
  if (!unbalanced.empty())
    cause += fmt::format(" {} {} unbalanced{}", text::listed(unbalanced), unbalanced.size() == 1 ? "stays" : "stay",
                         others.empty() ? "" : ", and");
  if (!others.empty()) cause += fmt::format(" rest does not satisfy {}", text::listed(others));
  throw model_.sources.error(place.value_or(text::Span{}), cause, cure, Error::Kind::computation);
}

void Statics::solve(const Vector& varied, const text::Notify& notify) {
  workspace_.vary(varied);
  // A loop whose length is an unknown need not close yet.
  const bool sized = !names_.empty() && !symbols_of(residual_.levels[0].residuals, tiers(Tier::parameter)).empty();
  assemble_positions(system_, residual_, workspace_, !sized);
  const Vector start = workspace_.values;
  choose(true);
  if (!search()) {
    const std::size_t all = rows_.size();
    choose(false);
    if (rows_.size() == all) fail();
    workspace_.values = start;
    if (!search()) fail();
    notify("note: the held states keep their values, and are not all at rest: write them with ~ to solve for them");
  }
  for (const model::Attitude& attitude : model_.attitudes) {
    const double sign = workspace_[attitude.q[0]] < 0 ? -1 : 1;
    for (const Expr part : attitude.q) workspace_[part] *= sign;
  }
  limits_.check("at the equilibrium");
  settle_loads(notify);
}

Vector Statics::values(const std::vector<Reading>& readings) {
  Peaks(system_, workspace_, components(readings)).find();
  Evaluator value(workspace_.reader());
  Vector result;
  for (const Reading& reading : readings) {
    for (const Expr e : reading.values) {
      if (std::isfinite(result.emplace_back(value(workspace_.with_inputs(e)) + 0.0))) continue;
      throw_if_undefined(system_, workspace_, "at the equilibrium", Error::Kind::computation);
      throw model_.sources.error(reading.span.value_or(text::Span{}),
                                 fmt::format("'{}' has no finite value at the equilibrium", reading.name),
                                 "guard it with if(…), or remove it", Error::Kind::computation);
    }
  }
  return result;
}

const model::Constraint* Statics::moving_constraint() {
  Sizes sizes(workspace_.reader());
  for (const mechanics::Row& row : system_.rows) {
    for (int level = std::max(1, row.order); level <= row.level(); ++level) {
      const Expr miss = at_rest(system_, workspace_.with_inputs(row_at(row, level, system_.kinematics)));
      if (relative_miss(sizes, miss, 0) > rounding_miss) return &model_.constraints[row.constraint];
    }
  }
  return nullptr;
}

CompiledModel::Starter Statics::starter() {
  return [this](mechanics::System&, const mechanics::Residual& residual, Workspace& workspace) {
    workspace.clear();
    workspace.vary(workspace_.varied());
    const Values value = workspace_.reader();
    for (const Exprs* symbols : {&residual.state, &residual.x}) {
      for (const Expr symbol : *symbols) workspace[symbol] = value(symbol);
    }
  };
}

CompiledModel::Starter start_from_equilibrium(mechanics::System& system, Compilation compilation, text::Notify notify) {
  struct Solver {
    Statics statics;
    std::optional<Vector> solved_at;
  };
  const std::shared_ptr<Solver> solver(new Solver{Statics(system, compilation), std::nullopt});
  return [solver, notify = std::move(notify)](mechanics::System& same, const mechanics::Residual& residual,
                                              Workspace& workspace) {
    if (const Vector varied = workspace.varied(); solver->solved_at != varied) {
      solver->solved_at.reset();
      solver->statics.solve(varied, notify);
      solver->solved_at = varied;
    }
    assemble_rates(same, residual, workspace, solver->statics.reader());
  };
}

bool Statics::may_be_double() {
  scale();
  const Eigen::Map<const Eigen::VectorXd> sizes(sizes_.data(), isize(sizes_)), units(units_.data(), isize(units_));
  const auto scaled = [&] {
    return Matrix(Matrix(sizes.cwiseInverse().asDiagonal() * slopes() * units.asDiagonal())(rows_, columns_));
  };
  const Matrix J = scaled();
  Sizes rounded(workspace_.reader());
  Vector open, step;
  for (const int i : rows_) {
    const Expr e = equations_[i].value;
    open.push_back((1 + scatter(0, i)) * (std::abs(rounded.value(e)) + rounded.rounding(e)) / sizes_[i]);
  }
  RowSpace space;
  space.factor(J);
  space.least_norm(open, space.rank(disturbance * rounding_margin), step);
  // A root that is known this closely is no double one, which rounding blurs far more.
  if (max_norm(step) < solved_miss) return false;
  const Vector before = workspace_.values;
  for (int k = 0; k < isize(step); ++k) workspace_[variables_[columns_[k]]] += units_[columns_[k]] * step[k];
  const Eigen::VectorXd bent = (scaled() - J) * Eigen::Map<const Eigen::VectorXd>(step.data(), isize(step));
  workspace_.values = before;
  return max_norm(bent.data(), bent.size()) > most_bending * max_norm(open);
}

Stability Statics::stiffness_verdict() {
  if (!model_.states.empty() || !model_.servos.empty()) return Stability::unknown;
  const int n = isize(model_.velocities), g = isize(system_.rows), positions = isize(model_.positions);
  const Scales& scales = scales_.value();
  Eigen::VectorXd displacements(n);
  for (int j = 0; j < n; ++j) displacements[j] = scales.unit(model_.velocities[j]);
  const Matrix J = jacobian_(), moves = motion() * displacements.asDiagonal();
  const auto stiffness = [&](const Matrix& slopes) -> Matrix {
    return displacements.asDiagonal() * slopes.topLeftCorner(n, positions) * moves;
  };
  Matrix A = J.topRightCorner(n, g).transpose() * displacements.asDiagonal();
  for (int i = 0; i < g; ++i) {
    if (const double size = max_norm(A.row(i).data(), n); size > 0) A.row(i) /= size;
  }
  RowSpace space;
  space.factor(A);
  const Matrix free = space.basis(space.rank(), n - space.rank()), whole = stiffness(J);

  // The errors are the changes that a rounding error in each variable brings.
  Matrix errors = disturbance * whole.cwiseAbs();
  const Vector before = workspace_.values;
  for (int seed = 0; seed < disturbed_samples; ++seed) {
    for (int j = 0; j < isize(variables_); ++j) {
      double& value = workspace_[variables_[j]];
      value += disturbance_of(value, j < first_load_ ? scales.extent(variables_[j]) : 0, seed, j);
    }
    errors = errors.cwiseMax((stiffness(jacobian_(gain_of(seed))) - whole).cwiseAbs());
    workspace_.values = before;
  }
  errors = free.cwiseAbs() * errors * free.cwiseAbs().transpose();
  if (g > 0) {
    const Matrix tilted =
        Matrix::Constant(free.rows(), n, disturbance) * whole.cwiseAbs() * free.cwiseAbs().transpose();
    errors += tilted + tilted.transpose();
  }
  const Matrix K = free * whole * free.transpose();
  if (!K.allFinite() || !errors.allFinite()) return Stability::unknown;
  const Matrix allowed = rounding_margin * (errors + errors.transpose()) + symmetry_tolerance * K.cwiseAbs();
  if (((K - K.transpose()).cwiseAbs().array() > allowed.array()).any()) return Stability::unknown;  // no potential
  double least = INFINITY;
  for (const Complex each : spectrum(K, errors).values) least = std::min(least, each.real());
  return least > 0 ? Stability::stable : least < 0 ? Stability::unstable : Stability::neutral;
}

}  // namespace appell::analysis

// `equilibrium --vary`.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/continuation.h"
#include "analysis/stability.h"
#include "api/goal.h"
#include "api/statics.h"
#include "api/varied.h"
#include "mechanics/structure_guard.h"
#include "mechanics/validate.h"
#include "report/layout.h"
#include "runtime/servos.h"

namespace appell {
namespace {

using namespace algebra;
using analysis::Continuation;

/// What the model itself gives a parameter, an input or an initial value, if that is a number.
std::optional<double> own_value(Model::Data& data, const std::string& name) {
  const model::Model& model = data.reader->model();
  std::map<Expr, double> known;
  const Values values = [&](Expr symbol) { return known.contains(symbol) ? known[symbol] : NAN; };
  std::optional<double> own;
  const auto take = [&](Expr symbol, Expr formula) {
    const double value = known[symbol] = Evaluator(values)(formula);
    if (symbol.symbol().text() == name) own = std::isfinite(value) ? std::optional(value) : std::nullopt;
  };
  for (const model::Variable& parameter : model.parameters) {
    if (parameter.value) take(parameter.symbol, *parameter.value);
  }
  for (const int i : model.input_order) take(model.inputs[i].symbol, model.inputs[i].value.value_or(0));
  for (const Expr position : model.positions) take(position, 0);
  for (const auto& [symbol, start] : model.starts) take(symbol, start.value);
  return own;
}

/// The equilibria of a model whose last varied parameter is the name. Its graph must be current.
class EquilibriumBranch {
 public:
  EquilibriumBranch(Model::Data& data, const Range& range, const Goal& goal, numerics::Vector guesses,
                    std::function<bool()> proceed)
      : readings(readings_at_rest(data.numeric(), goal.unknowns, false)),
        data_(data),
        range_(range),
        guesses_(std::move(guesses)),
        proceed_(std::move(proceed)),
        statics_(data.numeric(), {}, goal.unknowns, true),
        judge_(data.numeric(), statics_) {
    // The rates are all 0.
    std::erase_if(readings, [](const runtime::Reading& each) { return !each.span && each.values[0].is_zero(); });
    mechanics::System& system = data.numeric();
    if (system.order() == 0 && system.model.servos.empty()) return;
    runtime::settle_servos(system);
    guard_.emplace(system);
  }

  std::vector<runtime::Reading> readings;

  /// Comes to the first value from the model's own, if the branch leads there. Returns false if it was stopped.
  bool start(std::optional<double> own) {
    if (guesses_.empty()) validate(data_.numeric(), data_.notify, {range_.from});
    if (own && *own != range_.from && finds_equilibrium(*own)) {
      const Continuation::Outcome outcome = path_.value().walk(range_.from, 0);
      if (outcome != Continuation::Outcome::branch_ends) return outcome == Continuation::Outcome::arrived;
      const double end = path_.value().parameter();
      solve(range_.from);
      data_.notify(
          fmt::format("note: the model's own equilibrium, at {0} = {1:g}, ends at {0} = {2:.6g}; so the curve starts "
                      "from the guesses",
                      range_.name, *own, end));
    } else {
      solve(range_.from);
    }
    return true;
  }

  /// Returns false if it was stopped.
  bool add_row(double value, EquilibriumCurve& rows) {
    if (guesses_.empty()) validate(data_.numeric(), data_.notify, {value});
    Continuation& path = path_.value();
    const Continuation::Outcome outcome = path.walk(value, std::abs(range_.to - range_.from));
    if (outcome == Continuation::Outcome::stopped) return false;
    if (outcome == Continuation::Outcome::branch_ends) {
      throw Error(fmt::format("there is no equilibrium on this branch, which ends at {} = {:.6g}", range_.name,
                              path.parameter()),
                  "the system locks, gives way or snaps through there: end the range sooner, or vary a position and "
                  "find its load with --for",
                  Error::Kind::computation);
    }
    if (guard_ && !guard_->holds(statics_.varied())) {
      throw Error("a constraint or a servo changes its order or its rank",
                  "find this position with --set, and leave it out of the range", Error::Kind::computation);
    }
    path.settle(data_.notify);
    if (!guesses_.empty()) validate_solved(data_, statics_.varied());
    const numerics::Vector values = statics_.values(readings);
    rows.stability.push_back(judge_(data_.notify));
    rows.columns[0].push_back(value);
    for (int i = 0; i < isize(values); ++i) rows.columns[1 + i].push_back(values[i]);
    return true;
  }

 private:
  void solve(double value) {
    numerics::Vector varied = guesses_;
    varied.push_back(value);
    statics_.solve(varied, data_.notify);
    path_.emplace(statics_, proceed_);
  }

  bool finds_equilibrium(double value) {
    try {
      solve(value);
      return true;
    } catch (const Error&) {
      return false;
    }
  }

  Model::Data& data_;
  const Range& range_;
  numerics::Vector guesses_;  // of the unknowns
  std::function<bool()> proceed_;
  analysis::Statics statics_;
  analysis::StabilityJudge judge_;
  std::optional<mechanics::StructureGuard> guard_;
  std::optional<Continuation> path_;
};

EquilibriumCurve empty_curve(const std::string& name, const std::vector<runtime::Reading>& readings, int unknowns) {
  EquilibriumCurve curve{{"set." + name}, {}, {}, {}};
  for (int i = 0; i < isize(readings); ++i) {
    for (const std::string& part : component_names({readings[i]})) {
      if (i < unknowns || readings[i].span) curve.results.push_back(isize(curve.names));
      curve.names.push_back(part.starts_with("set.") ? report::set_apart(part) : part);
    }
  }
  curve.columns.resize(curve.names.size());
  return curve;
}

}  // namespace

void Model::equilibrium_curve(const Range& range, const Goal& goal, EquilibriumCurve& rows,
                              const std::function<bool(std::int64_t done)>& proceed) {
  validate_curve(range);
  const Range along{varied_name(range.name), range.from, range.to, range.count};
  const std::string& name = along.name;
  if (data_->reader->is_const(name)) {
    throw Error(fmt::format("'{}' is a const or goes into a solid, so no equilibrium can be followed along it", name),
                "declare it with 'param', or give one value at a time with --set");
  }
  if (std::ranges::count(goal.unknowns, name) > 0)
    throw Error(fmt::format("'{}' is both varied and solved for", name), "leave it out of --for, or vary another name");
  numerics::Vector guesses;
  std::optional<double> own;
  {
    const Graph::Use use(data_->graph);
    guesses = first_guesses(*data_, goal.unknowns);
    own = own_value(*data_, name);
  }
  Goal symbols = goal;
  symbols.unknowns.push_back(name);
  numerics::Vector first = guesses;
  first.push_back(range.from);
  // The contacts are held as they are at the first value, which the model's own need not share.
  if (!data_->reader->model().contacts.empty()) own.reset();
  const std::unique_ptr<Data> data = resting_with_goal(*data_, symbols, goal.unknowns, first);
  const Graph::Use use(data->graph);
  const auto goes_on = [&] { return !proceed || proceed(std::ssize(rows.stability)); };
  EquilibriumBranch branch(*data, along, goal, guesses, goes_on);
  rows = empty_curve(name, branch.readings, isize(goal.unknowns));
  for (std::int64_t i = 0; i < along.count; ++i) {
    try {
      if ((i == 0 && !branch.start(own)) || !branch.add_row(along[i], rows)) return;
    } catch (const Error& error) {
      const Error::Kind kind = i == 0 ? error.kind() : Error::Kind::computation;
      throw error_at(name, along[i], {error.place(), "", error.cause(), error.cure(), kind});
    }
  }
}

EquilibriumCurve Model::equilibrium_curve(const Range& range, const Goal& goal) {
  EquilibriumCurve rows;
  equilibrium_curve(range, goal, rows);
  return rows;
}

const std::vector<double>& EquilibriumCurve::operator[](const std::string& name) const {
  return column_named(names, columns, name);
}

}  // namespace appell

#include "runtime/batch_evaluator.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "mechanics/servo.h"
#include "runtime/diagnosis.h"
#include "runtime/stabilization.h"

namespace appell::runtime {
namespace {

using namespace algebra;

/// The relative tolerance to which a state is moved onto the constraints.
constexpr double projection_tolerance = 1e-12;

bool are_finite(std::span<const double> values) {
  return std::ranges::all_of(values, [](double x) { return std::isfinite(x); });
}

}  // namespace

Exprs free_inputs(mechanics::System& system) {
  const Exprs served = mechanics::servo_inputs(system.model);
  Rewriter followers = mechanics::follower_inputs(system);
  Exprs inputs;
  for (const model::Variable& input : system.model.inputs) {
    if (std::count(served.begin(), served.end(), input.symbol) == 0 && followers(input.symbol) == input.symbol)
      inputs.push_back(input.symbol);
  }
  return inputs;
}

BatchEvaluator::BatchEvaluator(std::unique_ptr<CompiledModel> built, bool open)
    : compiled(std::move(built)),
      system_(compiled->system),
      workspace_(compiled->workspace),
      dynamics_(compiled->dynamics),
      open_(open),
      redundant_(dynamics_.solver().rank() < isize(compiled->residual.mu)),
      y_(compiled->start),
      rates_(y_.size()) {
  for (const Expr input : open ? free_inputs(system_) : Exprs{}) inputs_.push_back(workspace_.place(input));
  for (const Expr symbol : system_.accelerations) accelerations_.push_back(workspace_.place(symbol));
  pull_ = stabilization(compiled->residual, system_.model.time, workspace_.reader());
  if (!compiled->projection.is_empty()) dynamics_.add_to_rates(pull_);
  compiled->write_out();
  first_values_ = workspace_.values;
}

Observer& BatchEvaluator::observer() {
  if (!observer_) observer_ = std::make_unique<Observer>(*compiled, false);
  return *observer_;
}

void BatchEvaluator::prepare(Kind kind) {
  Stage& stage = stages_.at(static_cast<int>(kind));
  if (stage.ready) return;
  if (kind == Kind::jacobian) dynamics_.compile_slopes();
  if (const std::optional<Exprs> results = written_out(kind))
    stage.one =
        workspace_.compile(open_ ? *results : each([&](Expr e) { return workspace_.with_inputs(e); }, *results));
  stage.ready = true;
}

void BatchEvaluator::evaluate(Kind kind, const Arguments& given, Strided<double> results, Index first, Index count) {
  prepare(kind);
  Stage& stage = stages_.at(static_cast<int>(kind));
  const Index end = first + count;
  Index k = first;
  if (stage.one.is_built() && stage.one.is_machine_code() && count >= jit::lane_width())
    k = on_lanes(stage, given, results, first, end);
  for (; k < end; ++k) {
    gather(given, k, workspace_.values.data(), 1);
    std::span<const double> found =
        stage.one.is_built() ? std::span(stage.one(workspace_.values.data()), stage.one.tape().results.size())
                             : by_solver(kind, given, k);
    if (!are_finite(found)) found = no_value(kind, given, k);
    for (Index i = 0; i < std::ssize(found); ++i) results(i, k) = found[i];
  }
}

std::optional<Exprs> BatchEvaluator::written_out(Kind kind) {
  const mechanics::Residual& residual = compiled->residual;
  if (kind == Kind::rhs && residual.solved) {
    Exprs rates = residual.rates;
    for (int i = 0; i < isize(rates); ++i) rates[i] += pull_[i];
    return each(solution_of(residual), rates);
  }
  if (kind != Kind::mass_matrix && kind != Kind::inverse_dynamics) return std::nullopt;
  const mechanics::Recursion recursion(system_);
  Exprs results = kind == Kind::mass_matrix ? flattened(recursion.mass_matrix()) : recursion.balance();
  results = each(mechanics::follower_inputs(system_), results);
  return each(zeroing(mechanics::servo_inputs(system_.model)), results);
}

void BatchEvaluator::gather(const Arguments& given, Index k, double* values, Index stride) const {
  values[0] = given.t(0, k);
  for (Index i = 0; i < std::ssize(y_); ++i) values[(1 + i) * stride] = given.y(i, k);
  for (Index i = 0; i < std::ssize(inputs_); ++i) values[inputs_[i] * stride] = given.u(i, k);
  for (Index i = 0; given.a.data != nullptr && i < std::ssize(accelerations_); ++i)
    values[accelerations_[i] * stride] = given.a(i, k);
}

BatchEvaluator::Index BatchEvaluator::on_lanes(Stage& stage, const Arguments& given, Strided<double> results, Index k,
                                               Index end) {
  if (!stage.many.is_built()) stage.many = jit::LaneRoutine(stage.one.tape(), true);
  const Index lanes = stage.many.lanes(), size = std::ssize(stage.many.tape().results);
  lane_values_.resize(workspace_.values.size() * lanes);
  for (; k + lanes <= end; k += lanes) {
    for (Index lane = 0; lane < lanes; ++lane) gather(given, k + lane, lane_values_.data() + lane, lanes);
    const double* found = stage.many(lane_values_.data());
    if (!are_finite({found, found + size * lanes})) break;
    for (Index i = 0; i < size; ++i) {
      for (Index lane = 0; lane < lanes; ++lane) results(i, k + lane) = found[i * lanes + lane];
    }
  }
  return k;
}

std::span<const double> BatchEvaluator::by_solver(Kind kind, const Arguments& given, Index k) {
  const double t = given.t(0, k);
  std::copy_n(workspace_.values.begin() + 1, y_.size(), y_.begin());
  if (!std::isfinite(t) || !are_finite(y_)) return no_value(kind, given, k);
  if (kind == Kind::project) {
    workspace_.follow_branches();
    if (const auto* missed = compiled->projection.project(t, y_, projection_tolerance)) {
      throw system_.model.sources.error(missed->span,
                                        fmt::format("no state nearby satisfies {} {}", missed->what, when(given, k)),
                                        "give a state that is nearer to the constraints", Error::Kind::computation);
    }
    return y_;
  }
  if (kind == Kind::rhs && dynamics_.is_written_whole()) {
    workspace_.follow_branches();
    if (dynamics_.written_rates(t, y_, rates_)) return rates_;
  }
  if (!find_rates(t, given.batch || t == 0)) return no_value(kind, given, k);
  if (!redundant_ && dynamics_.solver().rank() < isize(compiled->residual.mu)) {
    if (may_be_trial(kind, given, k)) return no_value(kind, given, k);
    throw Error("the constraints lose rank " + when(given, k), "give a state a little way off this singular position",
                Error::Kind::computation);
  }
  if (kind == Kind::rhs) return rates_;
  if (kind == Kind::jacobian) {
    dynamics_.jacobian(t, y_, jacobian_);
    slopes_.assign(jacobian_.data(), jacobian_.data() + jacobian_.size());
    return slopes_;
  }
  const Vector& row = observer()(t, y_);
  observer().check_limits();
  return row;
}

bool BatchEvaluator::find_rates(double t, bool afresh) {
  workspace_.follow_branches();
  nearby_ = y_;
  if (redundant_)
    compiled->projection.project(t, nearby_, projection_tolerance);  // off the constraints, all rows look independent
  const auto attempt = [&] {
    dynamics_.choose(t, nearby_);
    return dynamics_.rates(t, y_, rates_);
  };
  if (!compiled->residual.nonlinear) return attempt();
  if (afresh || !attempt()) {
    workspace_.load(t, nearby_);
    for (const Expr unknown : compiled->residual.x) workspace_[unknown] = first_values_[workspace_.place(unknown)];
    if (!dynamics_.start()) return false;
    dynamics_.remember();
    if (!attempt()) return false;
  }
  dynamics_.remember();
  return true;
}

std::string BatchEvaluator::when(const Arguments& given, Index k) {
  return fmt::format("at t = {:.9g}{}", given.t(0, k), given.batch ? fmt::format(", in state {} of the batch", k) : "");
}

bool BatchEvaluator::may_be_trial(Kind kind, const Arguments& given, Index k) const {
  for (Index i = 0; i < std::ssize(inputs_); ++i) {
    if (!std::isfinite(given.u(i, k))) return false;
  }
  return kind == Kind::rhs && std::isfinite(given.t(0, k)) && given.t(0, k) != 0;
}

std::span<const double> BatchEvaluator::no_value(Kind kind, const Arguments& given, Index k) {
  if (!may_be_trial(kind, given, k)) fail(kind, given, k);
  std::fill(rates_.begin(), rates_.end(), NAN);
  return rates_;
}

void BatchEvaluator::fail(Kind kind, const Arguments& given, Index k) {
  const auto check = [&](const char* name, Strided<const double> values, std::size_t size) {
    for (Index i = 0; values.data != nullptr && i < static_cast<Index>(size); ++i) {
      if (!std::isfinite(values(i, k)))
        throw Error(fmt::format("{} holds {} {}", name, values(i, k), when(given, k)), "give finite numbers");
    }
  };
  check("t", given.t, 1);
  check("y", given.y, y_.size());
  check("u", given.u, inputs_.size());
  check("a", given.a, accelerations_.size());
  throw_if_undefined(system_, workspace_, when(given, k), Error::Kind::computation);
  throw Error(fmt::format("the {} no finite value {}", kind == Kind::jacobian ? "Jacobian has" : "equations have",
                          when(given, k)),
              "look for a singular position, a divisor of 0, or an infinite slope such as a root's at 0",
              Error::Kind::computation);
}

}  // namespace appell::runtime

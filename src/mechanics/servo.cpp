#include "mechanics/servo.h"

#include <fmt/core.h>

#include <algorithm>

#include "mechanics/on_motion.h"
#include "mechanics/span.h"

namespace appell::mechanics {
namespace {

using namespace algebra;

constexpr int max_order = 20;
constexpr int max_new_nodes = 1'000'000;

bool is_among(Expr e, const Exprs& list) { return std::find(list.begin(), list.end(), e) != list.end(); }

/// Differentiates along the motion with the servos left out, until their inputs show.
class RelativeDegree {
 public:
  RelativeDegree(System& system, const Residual& open, const States& states)
      : system_(system),
        open_(open),
        states_(states),
        followers_(follower_inputs(system)),
        rate_([this](Expr symbol) { return rate_of(symbol); }, {all_tiers & ~tiers(Tier::parameter)}),
        unknowns_(open.x) {
    append(unknowns_, open.mu);
    append(unknowns_, servo_inputs(system.model));
    Exprs G = open.balance;
    G.insert(G.begin(), open.constraints.begin(), open.constraints.end());
    const ExprMatrix slopes = jacobian(each(followers_, G), unknowns_);
    dynamics_.reserve(states.size());
    for (const Values& state : states) {
      LinearSpan& span = dynamics_.emplace_back(state);
      for (const Exprs& row : slopes) span.add(row);
    }
  }

  /// Nothing, if no input reaches w.
  std::optional<Programme> follow(const model::Servo& servo) {
    const int nodes = Graph::current().size();
    Programme programme{{written(servo.hold)}, {}};
    // Past as many derivatives as the state has numbers, each follows from those before.
    for (int order = 0; !is_reached(programme.derivatives.back()); ++order) {
      Expr& w = programme.derivatives.back();
      if (order == isize(open_.state) || w.is_zero()) return std::nullopt;
      if (order == max_order || Graph::current().size() - nodes > max_new_nodes) {
        throw Error(fmt::format("{} cannot steer the programme of {} within the limit of {} derivatives",
                                servo.by.symbol().name, describe(servo), order),
                    "let a load or an ode read the input, nearer to what is held");
      }
      if (!symbols_of(w, tiers(Tier::acceleration, Tier::higher, Tier::multiplier)).empty()) w = solved(w);
      programme.derivatives.push_back(without_input_rates(rate_(w)));
    }
    programme.erugin = written(servo.erugin.value_or(0));
    return programme;
  }

 private:
  /// An input's rate is a symbol that must cancel.
  Expr rate_of(Expr symbol) {
    if (!symbol.reads(tiers(Tier::input))) return followers_(system_.kinematics.rate(symbol));
    const Expr rate = make_symbol(symbol.symbol().name, Tier::input, model::Role::other);
    input_rates_.push_back(rate);
    return rate;
  }

  Expr without_input_rates(Expr e) {
    for (const Expr symbol : symbols_of(e, tiers(Tier::input))) {
      if (!is_among(symbol, input_rates_) || vanishes_at(states_, Derivative(symbol)(e))) continue;
      throw Error(
          fmt::format("this servo needs the derivative of the input '{}', which has none", symbol.symbol().name),
          is_servo_input(symbol.symbol().name)
              ? "let 'erugin' read only derivatives of 'hold' below the one that the input reaches"
              : "write that input as a function of time, with 'let'");
    }
    return zeroing(input_rates_)(e);
  }

  [[nodiscard]] bool is_servo_input(const std::string& name) const {
    const std::vector<model::Servo>& servos = system_.model.servos;
    return std::any_of(servos.begin(), servos.end(), [&](const auto& each) { return each.by.symbol().name == name; });
  }

  Expr solved(Expr e) {
    if (!on_motion_) on_motion_.emplace(system_, states_[0], OnMotion::Pivots::lasting);
    return followers_((*on_motion_)(e));
  }

  /// What stands for a symbol, in those that the residual has.
  Expr lowered(Expr symbol) {
    if (is_among(symbol, unknowns_) || is_among(symbol, open_.state) || symbol.symbol().primes == 0) return symbol;
    return rate_(solved(lowered(symbol.symbol().lower)));
  }

  Expr written(Expr given) {
    const Expr e = followers_(system_.kinematics.resolve(given));
    std::map<Expr, Expr> values;
    for (const Expr symbol : symbols_of(e, tiers(Tier::higher, Tier::multiplier))) values[symbol] = lowered(symbol);
    return values.empty() ? e : without_input_rates(Rewriter(values)(e));
  }

  bool is_reached(Expr w) {
    const Exprs row = gradient(w, unknowns_);
    return std::any_of(dynamics_.begin(), dynamics_.end(), [&](LinearSpan& span) { return !span.contains(row); });
  }

  System& system_;
  const Residual& open_;
  const States& states_;
  Rewriter followers_;
  Derivative rate_;
  Exprs unknowns_, input_rates_;
  std::vector<LinearSpan> dynamics_;  // of ∂G/∂(x, μ, inputs), at each state
  std::optional<OnMotion> on_motion_;
};

}  // namespace

bool is_left_open(const model::Model& model, const model::Servo& servo) {
  const Expr given = servo.erugin.value_or(0);
  return given.op() == Op::symbol && model::role_of(given) == model::Role::parameter &&
         !model.parameters[given.symbol().tag.index].value;
}

Exprs servo_inputs(const model::Model& model) {
  Exprs inputs;
  for (const model::Servo& servo : model.servos) inputs.push_back(servo.by);
  return inputs;
}

Rewriter follower_inputs(System& system) {
  const Exprs steering = servo_inputs(system.model);
  std::map<Expr, Expr> followers;
  for (const int index : system.model.input_order) {
    const model::Variable& input = system.model.inputs[index];
    if (steering.empty() || is_among(input.symbol, steering)) continue;
    const Expr given = input.value.value_or(0);
    if (!given.reads(tiers(Tier::input, Tier::waiting))) continue;
    constexpr Tiers allowed = tiers(Tier::time, Tier::position, Tier::velocity, Tier::state, Tier::input);
    const Expr value = Rewriter(followers)(system.kinematics.resolve(given, allowed, input.span, "an input"));
    if (std::any_of(steering.begin(), steering.end(), [value](Expr u) { return depends_on(value, u); }))
      followers[input.symbol] = value;
  }
  return Rewriter(followers);
}

std::vector<Programme> programmes(System& system, const Residual& open, const States& states) {
  const model::Model& model = system.model;
  RelativeDegree degree(system, open, states);
  std::vector<Programme> found;
  for (const model::Servo& servo : model.servos) {
    const std::optional<Programme> programme = model.sources.at(servo.span, [&] { return degree.follow(servo); });
    if (!programme) {
      throw cannot_steer(model, isize(found), "at all: it reaches no derivative of what is held",
                         "let a load or an ode read the input, so that it moves what 'hold' reads");
    }
    found.push_back(*programme);
  }
  return found;
}

ExprMatrix slopes_by_unknowns(const Residual& residual) {
  Exprs unknowns = residual.x, G = residual.constraints;
  append(unknowns, residual.mu);
  append(G, residual.balance);
  return jacobian(G, unknowns);
}

std::optional<int> unsteered_servo(const Residual& residual, const Values& state) {
  LinearSpan span(state);
  const ExprMatrix slopes = slopes_by_unknowns(residual);
  for (int i = 0, first = isize(slopes) - residual.servos; i < isize(slopes); ++i) {
    if (!span.add(slopes[i]) && i >= first) return i - first;
  }
  return std::nullopt;
}

Error cannot_steer(const model::Model& model, int servo, const std::string& when, const std::string& cure,
                   Error::Kind kind) {
  const model::Servo& about = model.servos[servo];
  if (about.effort) {
    return model.sources.error(
        about.span,
        "this load and the reactions that it reads have no unique value " + when.substr(0, when.find_first_of(":,")),
        "each drives the other without bound, as where friction wedges a mechanism: lower the "
        "coefficient, or end the run sooner",
        kind);
  }
  std::vector<std::string> others;
  for (const model::Servo& other : model.servos) {
    if (other.by != about.by)
      others.push_back(
          fmt::format("{} by {}", other.name.empty() ? "the servo" : describe(other), other.by.symbol().name));
  }
  return model.sources.error(
      about.span,
      fmt::format("the input {} cannot steer the programme of {}{} {}", about.by.symbol().name, describe(about),
                  others.empty() ? "" : ", together with " + text::listed(others) + ",", when),
      cure, kind);
}

std::string describe(const model::Servo& servo) {
  if (servo.effort) return fmt::format("the load on line {}", servo.span.line);
  if (servo.name.empty()) return fmt::format("the servo on line {}", servo.span.line);
  return fmt::format("servo '{}'", servo.name);
}

}  // namespace appell::mechanics

#include "mechanics/lyapunov.h"

#include <fmt/core.h>

#include "algebra/assumptions.h"
#include "algebra/callee.h"
#include "algebra/definite.h"
#include "algebra/normal_form.h"
#include "algebra/substitution.h"
#include "algebra/taylor.h"
#include "mechanics/basis.h"
#include "mechanics/forces.h"
#include "mechanics/on_motion.h"
#include "mechanics/residual.h"
#include "mechanics/servo.h"
#include "mechanics/span.h"

namespace appell::mechanics {
namespace {

using namespace algebra;
using Verdict = Lyapunov::Verdict;

constexpr int max_lyapunov_variables = 40;

/// Puts in the exact values of the parameters that have one, and the definitions of the functions.
class ExactValues {
 public:
  explicit ExactValues(System& system) : system_(system) {
    for (const model::Variable& parameter : system.model.parameters) put_(parameter.symbol);
  }

  Expr operator()(Expr e) { return put_(e); }

 private:
  Expr value_of(Expr e) {
    if (e.op() == Op::call && callee_of(e).is_defined) return put_(written_out(e));
    if (e.op() != Op::symbol || model::role_of(e) != model::Role::parameter) return e;
    const std::optional<Expr>& given = system_.model.parameters[e.symbol().tag.index].value;
    return given ? put_(system_.kinematics.resolve(*given)) : e;
  }

  System& system_;
  Rewriter put_{[this](Expr e) { return value_of(e); }};
};

/// The state near the rest, in its deviations from there.
class Neighbourhood {
 public:
  Neighbourhood(const Residual& levels, const Rest& rest, ExactValues& exact) : state_(levels.state) {
    Exprs constraints, moved;
    for (const Level& level : levels.levels) append(constraints, level.residuals);
    const Decided decided =
        decided_by(constraints, state_, rest.numbers, [](Expr y) { return y.reads(tiers(Tier::velocity)); });
    Exprs dependent;
    for (const Expr y : state_) {
      const Expr deviation = all.emplace_back(make_symbol(y.symbol().text(), Tier::position, model::Role::other));
      moved.push_back(exact(rest.formulas.at(y)) + deviation);
      if (contains(decided.unknowns, y)) {
        dependent.push_back(deviation);
      } else {
        independent.push_back(deviation);
        independent_state.push_back(y);
      }
    }
    shift_ = replacing(state_, moved);
    follow_constraints(each([&](Expr e) { return shift_(exact(e)); }, decided.equations), dependent);
  }

  Exprs all, independent;   ///< the deviations
  Exprs independent_state;  ///< what the independent ones are of

  /// In all deviations.
  Expr shifted(Expr e) { return shift_(e); }
  /// In the independent ones. It is right to every degree that is looked at.
  Expr reduced(Expr e) { return on_constraints_(shift_(e)); }

 private:
  /// Newton's method with the slopes of the rest gains a degree with each pass.
  void follow_constraints(const Exprs& equations, const Exprs& dependent) {
    const Exprs misses = each([](Expr) { return make_symbol("miss", Tier::datum, model::Role::other); }, equations);
    Rewriter at_rest = zeroing(all);
    Elimination elimination(generic_values(1));
    for (int i = 0; i < isize(equations); ++i)
      elimination.add(each(at_rest, gradient(equations[i], dependent)), {misses[i]}, [](int, Expr) { return 0; });
    const Exprs steps = elimination.solve(0, Exprs(dependent.size()));
    Exprs values(dependent.size());
    for (int pass = 0; pass < most_leading_degree && !dependent.empty(); ++pass) {
      const Exprs step = each(replacing(misses, each(replacing(dependent, values), equations)), steps);
      std::ranges::transform(values, step, values.begin(), std::minus<>());
    }
    on_constraints_ = replacing(dependent, values);
  }

  Exprs state_;
  Rewriter shift_ = zeroing({}), on_constraints_ = zeroing({});
};

/// Whether the linear part leaves no motion but rest on which the quadratic part of the rate stays 0.
bool only_rest_keeps_zero(Expr rate, const Exprs& motion, const Exprs& x) {
  Taylor taylor(x);
  Exprs linear;
  for (const Expr f : motion) {
    const std::optional<Exprs> series = taylor.coefficients(f, 2);
    if (!series) return false;
    linear.push_back((*series)[1]);
  }
  const std::optional<Exprs> series = taylor.coefficients(rate, 2);
  if (!series) return false;
  const ExprMatrix A = jacobian(linear, x);
  ExprMatrix rows = jacobian(gradient((*series)[2], x), x);
  LinearSpan span(generic_values(1));
  int rank = 0;
  for (std::size_t next = 0; next < rows.size(); ++next) {
    if (!span.add(rows[next])) continue;
    ++rank;
    Exprs later(x.size());
    for (int i = 0; i < isize(x); ++i) {
      for (int j = 0; j < isize(x); ++j) later[j] += rows[next][i] * A[i][j];
    }
    rows.push_back(later);
  }
  return rank == isize(x);
}

/// All are exact, and have no symbols but those of the state and time.
std::pair<Verdict, std::string> verdict_of(Expr V, Expr rate, const Exprs& motion, Neighbourhood& near) {
  if (V.reads(tiers(Tier::time)))
    return {Verdict::undecided, "V reads the time, and these theorems take one that does not"};
  const Exprs& x = near.independent;
  const bool is_steady = !rate.reads(tiers(Tier::time));
  const bool is_autonomous = std::ranges::none_of(motion, [](Expr f) { return f.reads(tiers(Tier::time)); });
  const Expr local = near.reduced(V) - zeroing(near.all)(near.shifted(V));
  const Exprs local_motion = each([&](Expr e) { return near.reduced(e); }, motion);
  std::string doubt = "V' is not shown to keep one sign near the rest";
  for (const Expr sign : {Expr(1), Expr(-1)}) {  // that of V, against which V′ is to be
    const Expr falling = -sign * rate;
    const bool is_definite = is_steady && is_positive_definite(near.reduced(falling), x);
    const bool is_semidefinite =
        is_definite || (is_steady ? is_positive_semidefinite(near.shifted(falling), near.all)
                                  : ZeroTest()(rate) || Assumptions().is_at_least_zero(falling));
    if (!is_semidefinite) continue;
    const bool ends = !is_definite && is_autonomous && only_rest_keeps_zero(near.reduced(falling), local_motion, x);
    const std::string only_rest = "the linear part shows that no motion but rest keeps V' at 0";
    if (is_positive_definite(sign * local, x)) {
      if (is_definite)
        return {Verdict::asymptotically_stable,
                "Lyapunov's theorem of asymptotic stability: V is definite, and V' is definite with the other sign"};
      if (ends)
        return {Verdict::asymptotically_stable,
                "Barbashin and Krasovskii's theorem: V is definite, V' never has its sign, and " + only_rest};
      return {Verdict::stable, "Lyapunov's theorem of stability: V is definite, and V' never has its sign"};
    }
    if ((is_definite || ends) && takes_positive_values(-sign * local, x)) {
      return {Verdict::unstable,
              is_definite
                  ? "Lyapunov's theorem of instability: V' is definite, and V takes its sign however near to the rest"
                  : "Krasovskii's theorem of instability: V' keeps one sign, V takes that sign however near to the "
                    "rest, and " +
                        only_rest};
    }
    doubt = "V' keeps one sign, but V is not shown to be definite";
  }
  return {Verdict::undecided, doubt};
}

/// V′ = Σ cᵢ Φᵢ + c₀. With c₀ = 0, Φᵢ = −cᵢ Σ w² makes it fall. For two functions, Φ₁ = c₂ w₁ w₂ and Φ₂ = −c₁ w₁ w₂
/// make it 0, as in equation (22) of the paper on inverse problems.
std::vector<std::pair<Expr, Expr>> proposals(System& system, Expr rate, bool conserve, const Values& state) {
  Exprs functions, programme;
  for (const model::Servo& servo : system.model.servos) {
    programme.push_back(system.kinematics.resolve(servo.hold));
    if (is_left_open(system.model, servo) && !contains(functions, *servo.erugin)) functions.push_back(*servo.erugin);
  }
  if (functions.empty()) {
    if (conserve)
      throw Error("--conserve chooses Erugin functions, and this model leaves none open",
                  "make a servo's 'erugin' a parameter with no value");
    return {};
  }
  const Expr rest = zeroing(functions)(rate);
  if (!is_affine(rate, functions) || !(ZeroTest()(rest) || (!conserve && Assumptions().is_at_least_zero(-rest)))) {
    if (!conserve) return {};
    throw Error(
        "V' is not 0 on the programme, where every Erugin function must vanish; so no choice of them conserves V",
        "choose another V");
  }
  const Exprs slopes = each(cancelled, gradient(rate, functions));
  Exprs choices(functions.size());
  Rewriter on_programme(solve_in_closed_form(
      programme, symbols_of(programme, tiers(Tier::position, Tier::velocity, Tier::state)), state, true));
  const auto vanishing = [&](Expr e, Expr factor) { return ZeroTest()(on_programme(e)) ? e : e * factor; };
  for (int i = 0; i < isize(functions) && !conserve; ++i) choices[i] = vanishing(-slopes[i], dot(programme, programme));
  for (int i = 0; i + 1 < isize(functions) && conserve; i += 2) {
    const Expr product = programme[0] * programme.back();
    std::tie(choices[i], choices[i + 1]) = std::pair(slopes[i + 1] * product, -slopes[i] * product);
  }
  std::vector<std::pair<Expr, Expr>> pairs;
  pairs.reserve(functions.size());
  for (int i = 0; i < isize(functions); ++i) pairs.emplace_back(functions[i], choices[i]);
  return pairs;
}

std::optional<std::string> without_value(const Exprs& expressions) {
  for (const Expr e : nodes_of(expressions)) {
    if (e.op() == Op::call) return callee_of(e).name;
    if (e.op() == Op::symbol && e.reads(tiers(Tier::parameter))) return e.symbol().name;
  }
  return std::nullopt;
}

}  // namespace

DirectMethod direct_method(System& system, std::optional<Expr> V, const Rest& rest, bool conserve) {
  if (system.order() > 1) throw Error("the direct method takes constraints up to order 1", "use 'linearize'");
  const Residual levels = make_levels(system);
  if (isize(levels.state) > max_lyapunov_variables)
    throw Error("the direct method is past the limit of 40 coordinates, rates and states", "use 'linearize'");
  std::optional<Expr> power;
  if (!V) {
    if (system.velocities.empty() && !system.model.birkhoff)
      throw Error("this model has no energy to take for V", "give V after the model's name");
    const EnergyBalance balance = energy_balance(system, rest.nearby);
    std::tie(V, power) = std::pair(balance.energy, balance.power);
  }
  Rewriter feedback = input_values(system, true), inputs = input_values(system, false);
  Rewriter in_independent(choose_velocities(system, {}, rest.numbers).value_or(free_basis(system)).rates);
  OnMotion on_motion(system, rest.numbers);
  const Expr function = inputs(*V);
  if (function.reads(tiers(Tier::acceleration, Tier::higher, Tier::multiplier, Tier::input)))
    throw Error("V must be a function of the state", "write it in coordinates, rates and states");

  DirectMethod result;
  result.rate = in_independent(feedback(on_motion(power ? *power : system.kinematics.rate(function))));
  if (ZeroTest()(result.rate)) result.rate = 0;
  result.erugin = proposals(system, result.rate, conserve, rest.nearby[0]);

  ExactValues exact(system);
  const Exprs motion = each([&](Expr e) { return exact(inputs(on_motion(e))); }, levels.rates);
  Exprs all = motion;
  append(all, Exprs{exact(function), exact(inputs(result.rate))});
  for (const Expr y : levels.state) all.push_back(exact(rest.formulas.at(y)));
  if (const std::optional<std::string> name = without_value(all)) {
    result.reason = *name + " has no value";
    return result;
  }
  Neighbourhood near(levels, rest, exact);
  SymbolValues at_rest;
  for (const Expr deviation : near.all) at_rest[deviation] = 0;
  Substitution resting(at_rest);
  Exprs independent_motion;
  for (int i = 0; i < isize(motion); ++i) {
    const std::string name = levels.state[i].symbol().text();
    if (!ZeroTest()(resting(near.shifted(motion[i])))) {
      throw Error(fmt::format("the initial state is no rest: {} changes there", name),
                  "start the model at an equilibrium, and give it exactly, as in phi = pi");
    }
    if (contains(near.independent_state, levels.state[i])) independent_motion.push_back(motion[i]);
  }
  std::tie(result.verdict, result.reason) =
      verdict_of(exact(function), exact(inputs(result.rate)), independent_motion, near);
  return result;
}

}  // namespace appell::mechanics

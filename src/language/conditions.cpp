// Comparisons, `and`, `or` and `not`, and the choice that `if` makes by them.
#include <fmt/core.h>

#include <algorithm>

#include "algebra/evaluate.h"
#include "language/joints.h"
#include "language/scope.h"

namespace appell::language {

using namespace algebra;

Condition Scope::comparison(const Syntax& test) {
  const Value left = evaluate(test.args[0]), right = evaluate(test.args[1]);
  Expr a = at(test.args[0].span, [&] { return as_scalar(left, "what is compared"); }),
       b = at(test.args[1].span, [&] { return as_scalar(right, "what is compared"); });
  common_to(left.measure, right.measure, "compare");
  if (test.text[0] == '>') std::swap(a, b);
  const Op op = test.text.size() == 1 ? Op::if_less : Op::if_at_most;
  if (const Expr gap = a - b; is_constant(gap)) {
    const int sign = gap.op() == Op::number    ? gap.number().sign()
                     : ZeroTest()(gap)         ? 0
                     : constant_value(gap) < 0 ? -1
                                               : 1;
    return {test.text == "==" ? sign == 0 : sign < 0 || (sign == 0 && op == Op::if_at_most)};
  }
  if (test.text == "==") throw Error("== compares only constants", "use < or >, or declare the number with 'const'");
  model_.switches.push_back({"if", test.span, {a - b}});
  return {std::nullopt, [=](Expr yes, Expr no) { return make(op, {a, b, yes, no}); }};
}

/// A later part is asked only where the earlier ones leave the answer open, and need make sense only there.
Condition Scope::joined(const Syntax& test) {
  const bool is_all = test.kind == Syntax::Kind::all;
  const Expr outer = guard_;
  std::vector<Condition> open;
  for (const Syntax& part : test.args) {
    Condition one = condition(part);
    if (one.known == !is_all) {
      guard_ = outer;
      return one;
    }
    if (one.known) continue;
    guard_ = is_all ? one.choose(guard_, 0) : one.choose(0, guard_);
    open.push_back(std::move(one));
  }
  guard_ = outer;
  if (open.empty()) return {is_all};
  return {std::nullopt, [is_all, open](Expr yes, Expr no) {
            for (auto one = open.rbegin(); one != open.rend(); ++one) (is_all ? yes : no) = one->choose(yes, no);
            return is_all ? yes : no;
          }};
}

/// `not`, and what a component may ask of its arguments.
std::optional<Condition> Scope::question(const Syntax& call) {
  const int count = isize(call.args) - 1;
  if (call.text == "parallel" && (count == 2 || count == 3)) {
    return Condition{
        turns_about_one_axis(model_, evaluate(call.args[1], as_frame, "this"), evaluate(call.args[2], as_frame, "this"),
                             count == 3 ? std::optional(evaluate(call.args[3], as_vector, "an axis")) : std::nullopt)};
  }
  if (count != 1) return std::nullopt;
  if (call.text == "not") {
    const Condition inner = condition(call.args[1]);
    if (inner.known) return Condition{!*inner.known};
    return Condition{std::nullopt, [inner](Expr yes, Expr no) { return inner.choose(no, yes); }};
  }
  if (call.text == "given") {
    const Value value = evaluate(call.args[1]);
    const auto* thing = std::get_if<Reference>(&value);
    return Condition{thing == nullptr || thing->kind != Reference::Kind::none};
  }
  if (call.text == "per_angle") {
    const Measured measure = evaluate(call.args[1]).measure;
    return Condition{measure && is_length_per_angle(*measure)};
  }
  if (call.text == "scalar") return Condition{std::holds_alternative<Expr>(evaluate(call.args[1]))};
  if (call.text != "fixed" && call.text != "known") return std::nullopt;
  const Tiers allowed = tiers(Tier::branch) | (call.text == "fixed" ? tiers(Tier::parameter) : 0);
  const Exprs parts = evaluate(call.args[1], as_components, "this");
  return Condition{std::ranges::none_of(parts, [&](Expr e) { return e.reads(all_tiers & ~allowed); })};
}

Condition Scope::condition(const Syntax& test) {
  return at(test.span, [&] {
    reserve_steps(1);
    if (test.kind == Syntax::Kind::compare) return comparison(test);
    if (test.kind == Syntax::Kind::all || test.kind == Syntax::Kind::any) return joined(test);
    const Value* own = test.kind == Syntax::Kind::call ? find(test.text) : nullptr;
    if (test.kind == Syntax::Kind::call && std::get_if<std::shared_ptr<const Function>>(own) == nullptr) {
      if (const std::optional<Condition> answer = question(test)) return *answer;
    }
    throw Error("'if' needs a comparison first", "write if(a < b, x, y), and join comparisons with and, or and not(…)");
  });
}

Value Scope::choose(const Syntax& syntax) {
  const Condition test = condition(syntax.args[1]);
  if (test.known) return evaluate(syntax.args[*test.known ? 2 : 3]);  // only the branch taken need make sense
  const Expr outer = guard_;
  guard_ = test.choose(outer, 0);
  const Value yes = evaluate(syntax.args[2]);
  guard_ = test.choose(0, outer);
  const Value no = evaluate(syntax.args[3]);
  guard_ = outer;
  return zip_entries(yes, no, test.choose, "choose between");
}

}  // namespace appell::language

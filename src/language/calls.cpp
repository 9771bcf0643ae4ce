// The functions of the language, and calls of the model's own.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "algebra/evaluate.h"
#include "algebra/table.h"
#include "language/tables.h"

namespace appell::language {
namespace {

using namespace algebra;

/// How each function that is not a plain scalar one is called. The commas count its arguments.
const std::map<std::string, std::string> usages = {
    {"if", "if(a < b, x, y)"}, {"dot", "dot(a, b)"},
    {"cross", "cross(a, b)"},  {"norm", "norm(v)"},
    {"unit", "unit(v)"},       {"transpose", "transpose(M)"},
    {"rotx", "rotx(angle)"},   {"roty", "roty(angle)"},
    {"rotz", "rotz(angle)"},   {"rot", "rot(axis, angle)"},
    {"diff", "diff(f, x)"},    {"sum", "sum(i, from, to, f)"},
    {"mod", "mod(i, n)"},      {"integral", "integral(s, from, to, f)"},
};

void check_count(const Syntax& call, int wanted, const std::string& usage) {
  if (isize(call.args) - 1 == wanted) return;
  throw Error(fmt::format("'{}' takes {} argument{}, and has {}", call.text, wanted, wanted == 1 ? "" : "s",
                          call.args.size() - 1),
              "write " + usage);
}

Expr remainder(Expr a, Expr n) {
  if (a.op() != Op::number || n.op() != Op::number || n.is_zero()) {
    throw Error("mod takes two constant numbers, the second not 0", "declare them with 'const'");
  }
  return a - n * number((a.number() / n.number()).floor());
}

}  // namespace

std::vector<std::string> Scope::builtin_names() {
  std::vector<std::string> names = {"sqrt", "pick"};
  for (auto op = static_cast<int>(Op::sin); op <= static_cast<int>(Op::max); ++op)
    names.emplace_back(function_name(static_cast<Op>(op)));
  for (const auto& [name, usage] : usages) names.push_back(name);
  return names;
}

Expr Scope::watch(const std::string& function, text::Span span, Expr result) {
  if (!is_constant(result)) {
    model_.hazards.push_back({function, span, result, guard_});
  } else if (!std::isfinite(constant_value(result))) {
    throw model_.sources.error(span, fmt::format("{} has no finite value here", function), "check its argument");
  }
  return result;
}

Value Scope::call_user(const Function& function, const Syntax& syntax) {
  std::string usage;
  for (const std::string& parameter : function.parameters) usage += (usage.empty() ? "" : ", ") + parameter;
  check_count(syntax, isize(function.parameters), fmt::format("{}({})", syntax.text, usage));
  reserve_steps(function.least_steps);
  Locals locals = function.captured;
  for (int i = 0; i < isize(function.parameters); ++i)
    locals.emplace_back(function.parameters[i], evaluate(syntax.args[i + 1]));
  if (calls_ >= max_depth)
    throw Error(fmt::format("calls of '{}' are past the limit of 500 deep", syntax.text),
                "a function may not call itself");
  struct Return {
    Scope& scope;
    Locals callers;
    ~Return() {
      scope.locals_ = std::move(callers);
      --scope.calls_;
    }
  } const leave{*this, std::exchange(locals_, std::move(locals))};
  ++calls_;
  return evaluate(function.body);
}

Value Scope::call_table(int which, const Syntax& syntax) {
  const std::string& name = Graph::current().table(which)->name;
  if (syntax.args.size() != 3)
    check_count(syntax, 1, fmt::format("{0}(x), or {0}(x, n) for its n-th derivative", name));
  const Expr x =
      from_origin(*Graph::current().table(which), evaluate(syntax.args[1], as_scalar, "the argument of " + name));
  const long order =
      syntax.args.size() == 3 ? evaluate(syntax.args[2], as_whole, "the order of a table's derivative") : 0;
  if (order < 0) throw Error("the order of a derivative cannot be negative", "for an area, write integral(s, a, b, f)");
  model_.switches.push_back({name, syntax.span, {x}});
  return make(Op::table, {x, 0, which, number(order > 4 ? 4 : order)});
}

Value Scope::call_scalar(Op op, const Syntax& syntax) {
  const bool many = (op == Op::min || op == Op::max) && syntax.args.size() > 3;
  if (!many)
    check_count(syntax, arity(op), syntax.text + (arity(op) == 1 ? "(x)" : op == Op::atan2 ? "(y, x)" : "(a, b)"));
  const std::string what = fmt::format("the argument of {}", syntax.text);
  Expr result = evaluate(syntax.args[1], as_scalar, what);
  for (std::size_t i = arity(op); i < syntax.args.size(); ++i) {
    const Expr first = result, second = i > 1 ? evaluate(syntax.args[i], as_scalar, what) : 0;
    result = make(op, {first, second});
    if (op == Op::atan2) model_.switches.push_back({syntax.text, syntax.span, {if_less(second, 0, first, 1)}});
    if (op >= Op::abs) model_.switches.push_back({syntax.text, syntax.span, {first - second}});
  }
  if (op == Op::tan && cos(evaluate(syntax.args[1], as_scalar, what)).is_zero()) result = 1 / Expr(0);
  const bool safe = op == Op::sin || op == Op::cos || op == Op::atan || op == Op::tanh || op >= Op::abs;
  return safe ? result : watch(syntax.text, syntax.span, result);
}

Value Scope::call_spatial(const Syntax& syntax) {
  const std::string& name = syntax.text;
  const std::string what = "the argument of " + name;
  if (name == "transpose") {
    const Matrix matrix = evaluate(syntax.args[1], as_matrix, what);
    return matrix.rotation ? Matrix::of(model::inverse(*matrix.rotation)) : Matrix::of(transpose(matrix.entries));
  }
  if (name.size() == 4 && name.starts_with("rot")) {
    return Matrix::of({model::turn_about(identity()[name[3] - 'x'], evaluate(syntax.args[1], as_scalar, "an angle"))});
  }
  const Vec3 v = evaluate(syntax.args[1], as_vector, what);
  if (name == "dot") return dot(v, evaluate(syntax.args[2], as_vector, what));
  if (name == "cross") return cross(v, evaluate(syntax.args[2], as_vector, what));
  if (name == "norm") return norm(v);
  watch(name, syntax.span, 1 / norm(v));
  if (name == "unit") return v / norm(v);
  return Matrix::of({model::turn_about(v / norm(v), evaluate(syntax.args[2], as_scalar, "an angle"))});
}

Value Scope::choose(const Syntax& syntax) {
  const Syntax& test = syntax.args[1];
  if (test.kind != Syntax::Kind::compare) throw Error("'if' needs a comparison first", "write if(a < b, x, y)");
  Expr a = evaluate(test.args[0], as_scalar, "what is compared"),
       b = evaluate(test.args[1], as_scalar, "what is compared");
  if (test.text[0] == '>') std::swap(a, b);
  const Op op = test.text.size() == 1 ? Op::if_less : Op::if_at_most;
  if (const Expr gap = a - b; is_constant(gap)) {  // only the branch taken need make sense
    const int sign = gap.op() == Op::number    ? gap.number().sign()
                     : ZeroTest()(gap)         ? 0
                     : constant_value(gap) < 0 ? -1
                                               : 1;
    const bool holds = test.text == "==" ? sign == 0 : sign < 0 || (sign == 0 && op == Op::if_at_most);
    return evaluate(syntax.args[holds ? 2 : 3]);
  }
  if (test.text == "==") throw Error("== compares only constants", "use < or >, or declare the number with 'const'");
  model_.switches.push_back({"if", syntax.span, {a - b}});
  const Expr outer = guard_;
  guard_ = make(op, {a, b, outer, 0});
  const Value yes = evaluate(syntax.args[2]);
  guard_ = make(op, {a, b, 0, outer});
  const Value no = evaluate(syntax.args[3]);
  guard_ = outer;
  return zip_entries(
      yes, no,
      [&](Expr x, Expr y) {
        return make(op, {a, b, x, y});
      },
      "choose between");
}

Value Scope::differentiate(const Syntax& syntax) {
  const Expr by = evaluate(syntax.args[2], as_scalar, "what is differentiated by");
  if (by.op() != Op::symbol || by.reads(tiers(Tier::waiting))) {
    throw model_.sources.error(syntax.args[2].span, "diff cannot differentiate by this",
                               "name a parameter, a coordinate, a rate, t or a variable of integration");
  }
  Derivative partial(
      [&](Expr symbol) -> Expr {
        if (symbol == by) return 1;
        // What these are, and so whether they change, shows only when the model is whole.
        constexpr Tiers derived = tiers(Tier::waiting, Tier::input, Tier::acceleration, Tier::higher, Tier::multiplier);
        if (!symbol.reads(derived) || by.reads(tiers(Tier::bound))) return 0;
        return members_.waiting(model::Role::partial, static_cast<int>(symbol.id()), static_cast<int>(by.id()),
                                symbol.symbol().text());
      },
      {});
  return map_entries(evaluate(syntax.args[1]), std::ref(partial), "what is differentiated");
}

Value Scope::call(const Syntax& syntax) {
  const std::vector<Syntax>& args = syntax.args;
  const std::string name = full_name(args[0]);
  const Value* own = find(name);
  if (own != nullptr && std::holds_alternative<std::shared_ptr<const Function>>(*own)) {
    const auto function = std::get<std::shared_ptr<const Function>>(*own);
    return function->table >= 0 ? call_table(function->table, syntax) : call_user(*function, syntax);
  }
  if (const std::optional<Op> op = function_named(name)) return call_scalar(*op, syntax);
  if (name == "pick") {
    const long i = args.size() < 2 ? 0 : evaluate(args[1], as_whole, "the place to pick");
    if (i >= 1 && i + 1 < isize(args)) return evaluate(args[i + 1]);
    throw Error(fmt::format("pick has no entry number {}", i),
                "write pick(i, a, b, …), with i from 1 to the number of entries");
  }
  const auto usage = usages.find(name);
  if (usage == usages.end()) {
    if (own == nullptr) unknown(args[0], name, true);
    throw Error(fmt::format("'{}' is {}, not a function", name, describe(*own)),
                fmt::format("to multiply, write {}*(…)", name));
  }
  check_count(syntax, 1 + static_cast<int>(std::count(usage->second.begin(), usage->second.end(), ',')), usage->second);
  if (name == "if") return choose(syntax);
  if (name == "diff") return differentiate(syntax);
  if (name == "mod") return remainder(evaluate(args[1], as_scalar, "this"), evaluate(args[2], as_scalar, "this"));
  Value value;
  if (name == "sum") {
    repeat(args[1], args[2], args[3], [&] { value = combine('+', value, evaluate(args[4])); });
    return value;
  }
  if (name != "integral") return call_spatial(syntax);
  const Expr from = evaluate(args[2], as_scalar, "an end"), to = evaluate(args[3], as_scalar, "an end");
  const Expr s = bind(args[1], [&] { value = evaluate(args[4]); });
  return map_entries(
      value,
      [&](Expr f) {
        return watch(name, syntax.span, make(Op::integral, {s, from, to, f}));
      },
      "an integrand");
}

}  // namespace appell::language

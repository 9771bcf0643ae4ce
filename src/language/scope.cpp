#include "language/scope.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "algebra/callee.h"
#include "algebra/evaluate.h"

namespace appell::language {
namespace {

using namespace algebra;
using Kind = Syntax::Kind;

constexpr long max_passes = 1'000'000;
constexpr long max_steps = 20'000'000;
constexpr int max_order = 20;
constexpr int max_nesting = 6 * max_depth;

[[noreturn]] void too_many_primes() {
  throw Error("this derivative is past the limit of order 20", "use a lower derivative");
}

bool mentions_any(const Syntax& syntax, const std::vector<std::string>& names) {
  return (syntax.kind == Kind::name && std::ranges::count(names, syntax.text) > 0) ||
         std::ranges::any_of(syntax.args, [&](const Syntax& arg) { return mentions_any(arg, names); });
}

std::string plain_name(const Syntax& name) {
  if (name.kind == Kind::name && name.args.empty()) return name.text;
  throw Error("this needs a plain name", "write a name with no index, such as i or s");
}

}  // namespace

Scope::Scope(model::Model& model)
    : model_(model),
      members_(model),
      rate_(
          [&model](Expr symbol) {
            if (symbol.symbol().primes >= max_order) too_many_primes();
            return rate_of_symbol(model, symbol);
          },
          {all_tiers & ~tiers(Tier::parameter)}),
      names_(model.sources, {{"t", model.time},
                             {"pi", Value(pi()).with(measured({si::one, Measure::Grade::implied, 0, 0, 1}))},
                             {"system", Reference{Reference::Kind::system, 0}},
                             {"world", Reference{Reference::Kind::frame, 0}}}) {}

std::string Scope::spelled(const Syntax& name) {
  if (name.kind != Kind::name)
    throw model_.sources.error(name.span, "expected a name here", "write a name, such as x or q[1]");
  std::string text = name.text;
  for (const Syntax& index : name.args) text += fmt::format("[{}]", evaluate(index, as_whole, "an index"));
  return text;
}

std::string Scope::text(const Syntax& syntax, const std::string& what) {
  const bool bare = syntax.kind == Kind::name && syntax.args.empty() && find(syntax.text) == nullptr;
  const Value value = bare ? Value() : evaluate(syntax);
  const auto* thing = std::get_if<Reference>(&value);
  if (thing != nullptr && thing->kind == Reference::Kind::string) return strings_[thing->index].first;
  throw model_.sources.error(syntax.span, what + " must be a string", "put it in double quotes");
}

text::DataFile Scope::file(const Syntax& syntax, FileRequest request) {
  request.path = text(syntax, "the name of " + request.what);
  const int holder = strings_[std::get<Reference>(evaluate(syntax)).index].second;
  return at(syntax.span, [&] { return model_.files.read(request, {model_.sources.name(holder)}); });
}

void Scope::unknown(const Syntax& name, const std::string& full, bool called) const {
  std::vector<std::string> known = names_.all();
  const auto inner = std::ranges::find_if(
      known, [&](const std::string& path) { return path.ends_with("." + full) && path != "set." + full; });
  const bool is_later = names_.at_path(full) != nullptr;
  if (is_later || inner != known.end()) {
    throw model_.sources.error(name.span, fmt::format("unknown name '{}'", full),
                               is_later ? "a component sees only what is declared before it: move the declaration up, "
                                          "or pass it as an argument"
                                        : fmt::format("name its instance too, as in {}", *inner));
  }
  if (called) append(known, builtin_names());
  std::string cure = "declare it before it is used";

  if (full == "ln") cure = "write log";
  if (full.size() > 1 && unit_word(full)) cure += fmt::format(". A unit follows its number, as in 2 {}", full);
  if (!name.args.empty() && find(name.text) != nullptr)
    cure = "a vector's components are .x, .y and .z; to multiply, write *";
  throw model_.sources.error(name.span, fmt::format("unknown {} '{}'", called ? "function" : "name", full),
                             text::suggestion(full, known, cure));
}

/// A function's body is evaluated at each call, but may name only what is declared by now.
void Scope::check_names(const Syntax& syntax, std::vector<std::string> own) {
  const auto is_among = [](const std::vector<std::string>& names, const std::string& name) {
    return std::find(names.begin(), names.end(), name) != names.end();
  };
  const bool called = syntax.kind == Kind::call;
  const Syntax& name = called ? syntax.args[0] : syntax;
  if (name.kind == Kind::name && name.args.empty() && find(name.text) == nullptr && !is_among(own, name.text) &&
      !(called && is_among(builtin_names(), name.text))) {
    unknown(name, name.text, called);
  }
  if (called && (syntax.text == "sum" || syntax.text == "integral") && syntax.args.size() > 1)
    own.push_back(syntax.args[1].text);
  for (std::size_t i = called ? 1 : 0; i < syntax.args.size(); ++i) check_names(syntax.args[i], own);
}

/// Functions that each call the one before twice take steps without end, which this tells before they are taken.
long Scope::least_steps(const Syntax& syntax, const std::vector<std::string>& parameters) {
  const bool called = syntax.kind == Kind::call;
  std::vector<long> counts;
  for (const Syntax& arg : std::span(syntax.args).subspan(called ? 1 : 0))
    counts.push_back(least_steps(arg, parameters));
  const long all = std::accumulate(counts.begin(), counts.end(), 1L);
  if (!called) return std::min(all, max_steps);
  const Value* callee = mentions_any(syntax.args[0], parameters) ? nullptr : find_quietly(syntax.args[0]);
  if (const auto* function = std::get_if<std::shared_ptr<const Function>>(callee))
    return std::min(all + (*function)->least_steps, max_steps);
  if (syntax.text == "sum") return 1;  // its range may be empty
  const bool chooses = (syntax.text == "if" || syntax.text == "pick") && counts.size() > 1;
  return chooses ? *std::min_element(counts.begin() + 1, counts.end()) : std::min(all, max_steps);
}

const Value* Scope::find_quietly(const Syntax& name) {
  try {
    return find(spelled(name));
  } catch (const Error&) {
    return nullptr;  // its index is known only in a call
  }
}

void Scope::reserve_steps(long count) const {
  if (count > max_steps - steps_)
    throw Error("the model is past the limit of 20,000,000 expression nodes", "name what is used twice with 'let'");
}

Function Scope::function_of(const Syntax& head, const std::optional<Syntax>& body) {
  Function function{{}, body.value_or(Syntax{}), names_.so_far()};
  for (std::size_t i = 1; i < head.args.size(); ++i) {
    const std::string name = at(head.args[i].span, [&] { return plain_name(head.args[i]); });
    if (std::count(function.parameters.begin(), function.parameters.end(), name) > 0) {
      throw model_.sources.error(head.args[i].span, fmt::format("two arguments are named '{}'", name), "rename one");
    }
    function.parameters.push_back(name);
  }
  check_names(function.body, function.parameters);
  function.least_steps = least_steps(function.body, function.parameters);
  return function;
}

void Scope::declare_function(const Syntax& head, const Syntax& body) {
  declare(full_name(head.args[0]), std::make_shared<const Function>(function_of(head, body)), head.span);
}

void Scope::declare_named_function(const Syntax& head, const Item& definition) {
  const std::string name = full_name(head.args[0]);
  if (definition.target.args.size() != head.args.size()) {
    throw model_.sources.error(definition.target.span,
                               fmt::format("the function '{}' has {} arguments here and {} in the model", name,
                                           definition.target.args.size() - 1, head.args.size() - 1),
                               "give it the same");
  }
  Function function = [&] {
    const Names::Within within(names_, &definition.target == &head ? names_.context : Context{});
    return function_of(definition.target, definition.value);
  }();
  Exprs variables;
  for (const std::string& parameter : function_of(head, std::nullopt).parameters)
    variables.push_back(make_symbol(parameter, Tier::bound, model::Role::other));
  std::optional<Expr> formula;
  if (definition.value) {
    // What may fail or switch in it is recorded at each call, with that call's arguments.
    const std::size_t hazards = model_.hazards.size(), switches = model_.switches.size();
    formula = as_scalar(call_user(function, {variables.begin(), variables.end()}, name), "the value of a function");
    model_.hazards.resize(hazards);
    model_.switches.resize(switches);
    for (const Expr symbol : symbols_of(*formula, all_tiers & ~tiers(Tier::parameter, Tier::bound))) {
      if (symbol.reads(tiers(Tier::parameter, Tier::bound))) continue;
      throw model_.sources.error(
          definition.value->span,
          fmt::format("the function '{}' reads {}, which is not among its arguments", name, symbol.symbol().text()),
          "make it one; a function may read parameters besides");
    }
  }
  function.callee = declare_callee(name, variables, formula);
  model_.callee_spans.resize(function.callee + 1, head.span);
  declare(name, std::make_shared<const Function>(std::move(function)), head.span);
}

Value Scope::evaluate_with_momenta(const Syntax& syntax) {
  const Nested nested(*this);
  for (const auto& [rate, momentum] : model_.momenta) nested.bind(momentum.symbol().name, momentum);
  has_momenta_ = true;
  return evaluate(syntax);
}

void Scope::pass(long count) {
  if (count <= max_passes - passes_) {
    passes_ += count;
    return;
  }
  throw Error("loops, sums and instances are past the limit of 1,000,000 passes", "shorten the range");
}

void Scope::repeat(const Syntax& name, const Syntax& from, const Syntax& to, const std::function<void()>& body) {
  const long first = evaluate(from, as_whole, "the start of a range"),
             last = evaluate(to, as_whole, "the end of a range");
  pass(static_cast<long>(std::clamp<std::int64_t>(std::int64_t{last} - first + 1, 0, max_passes + 1)));
  const std::string counter = plain_name(name);
  for (long i = first; i <= last; ++i) {
    const Nested nested(*this);
    nested.bind(counter, number(i));
    body();
  }
}

Expr Scope::bind(const Syntax& name, const std::function<void()>& body) {
  std::string printed = plain_name(name);
  while (find(printed) != nullptr) printed += '_';  // so that it captures nothing when printed
  const Expr variable = make_symbol(printed, Tier::bound, model::Role::other);
  const Nested nested(*this);
  nested.bind(printed, variable);
  nested.bind(name.text, variable);
  body();
  return variable;
}

Value Scope::list(const Syntax& syntax) {
  std::vector<Value> parts;
  parts.reserve(syntax.args.size());
  for (const Syntax& arg : syntax.args) parts.push_back(evaluate(arg));
  Measured measure;
  for (int i = 0; i < isize(parts); ++i) {  // a plain 0 has any dimension
    if (const auto* scalar = std::get_if<Expr>(&parts[i]); scalar != nullptr && scalar->is_zero() && !parts[i].measure)
      continue;
    measure = at(syntax.args[i].span,
                 [&] { return common_to(measure ? measure : parts[i].measure, parts[i].measure, "list"); });
  }
  if (parts.size() == 3 && std::holds_alternative<Vec3>(parts[0])) {
    const Mat3 rows{as_vector(parts[0], "a row"), as_vector(parts[1], "a row"), as_vector(parts[2], "a row")};
    return Value(Matrix::of(rows)).with(measure);
  }
  if (parts.size() < 2 || parts.size() > 3 || std::holds_alternative<Vec3>(parts[0])) {
    throw Error("this list is no vector and no matrix",
                "a vector has two or three components, and a matrix three rows");
  }
  Vec3 vector;
  for (int i = 0; i < isize(parts); ++i)
    vector[i] = at(syntax.args[i].span, [&] { return as_scalar(parts[i], "a component"); });
  return Value(vector).with(measure);
}

Value Scope::power(const Syntax& syntax) {
  const Value given = evaluate(syntax.args[0]);
  const Expr base = at(syntax.args[0].span, [&] { return as_scalar(given, "the base of a power"); });
  const Expr exponent = evaluate(syntax.args[1], measuring(si::one, as_scalar), "an exponent");
  const Expr result = pow(base, exponent);
  return Value(as_integer(exponent).value_or(-1) >= 0 ? result : watch("the power ^", syntax.span, result))
      .with(given.measure && exponent.is_literal() ? product_of(pure_number(), given.measure, exponent.literal())
                                                   : nullptr);
}

std::optional<Value> Scope::instance_member(const Reference& owner, const Syntax& syntax) {
  const bool is_indexed = syntax.text.ends_with("[]");
  const std::string name = is_indexed ? spelled({Kind::name,
                                                 syntax.span,
                                                 syntax.text.substr(0, syntax.text.size() - 2),
                                                 {syntax.args.begin() + 1, syntax.args.end()}})
                                      : syntax.text;
  const Value* found = names_.member(owner, name);
  const std::vector<std::string>& of_frames = frame_member_names();
  if (found == nullptr) {
    const bool is_frame = owner.kind == Reference::Kind::frame;
    if (is_frame ? std::ranges::count(of_frames, name) > 0 : owner.kind != Reference::Kind::instance)
      return std::nullopt;
    if (std::optional<Value> flexible = is_frame ? more_members(owner, syntax) : std::nullopt) return flexible;
    const std::vector<std::string> known = names_.members(owner);
    throw Error(fmt::format("'{}' has no member '{}'", names_.path(owner), name),
                text::suggestion(name, known, known.empty() ? "remove it" : "its members are " + text::listed(known)));
  }
  if (is_indexed || syntax.kind == Kind::member) return *found;
  if (const auto* function = std::get_if<std::shared_ptr<const Function>>(found))
    return call_function(**function, syntax, name);
  throw Error(fmt::format("'{}' is not a function", name), "leave out the brackets, or write * before them");
}

Value Scope::member(const Syntax& syntax) {
  const Value owner = evaluate(syntax.args[0]);
  if (syntax.text[0] == '\'' || std::holds_alternative<std::shared_ptr<const Function>>(owner))
    return slope_of(owner, syntax);
  if (const auto* thing = std::get_if<Reference>(&owner); thing != nullptr && thing->instance >= 0) {
    if (const std::optional<Value> own = instance_member(*thing, syntax)) return *own;
  }
  if (syntax.text.ends_with("[]") && syntax.args.size() > 2)
    throw Error("this member has no two indices", "remove one");
  if (const std::optional<Value> own = more_members(owner, syntax)) return *own;
  if (syntax.kind == Kind::member) return members_.get(owner, syntax.text);
  std::vector<Value> args;
  for (std::size_t i = 1; i < syntax.args.size(); ++i) args.push_back(evaluate(syntax.args[i]));
  return members_.call(owner, syntax.text, args);
}

Value Scope::measured_call(const Syntax& syntax) {
  Call present{syntax, std::vector<Measured>(syntax.args.size() - 1)};
  struct Return {
    Call*& call;
    Call* before;
    ~Return() { call = before; }
  } const leave{call_, std::exchange(call_, &present)};
  Value value = call(syntax);
  const Value* own = find(syntax.text);
  const bool is_own =
      !syntax.args[0].args.empty() || (own != nullptr && std::holds_alternative<std::shared_ptr<const Function>>(*own));
  if (!is_own && !value.measure) value.measure = result_of(syntax.text, present.arguments);
  return value;
}

Value Scope::compute(const Syntax& syntax) {
  switch (syntax.kind) {
    case Kind::number: {
      const Rational value = Rational::from_decimal(syntax.text);
      if ((value.denominator() / 5).is_integer()) Graph::current().has_decimals = true;
      return number(value);
    }
    case Kind::string:
      strings_.emplace_back(syntax.text, syntax.span.source);
      return Reference{Reference::Kind::string, isize(strings_) - 1};
    case Kind::name: {
      const std::string name = spelled(syntax);
      if (const Value* value = find(name)) return *value;
      unknown(syntax, name, false);
    }
    case Kind::list: return list(syntax);
    case Kind::call: return measured_call(syntax);
    case Kind::member:
    case Kind::method: return member(syntax);
    case Kind::prime: {
      if (syntax.text.size() > max_order) too_many_primes();
      Value value = evaluate(syntax.args[0]);
      for (std::size_t i = 0; i < syntax.text.size(); ++i)
        value = map_entries(value, std::ref(rate_), "what has a derivative")
                    .with(value.measure ? product_of(value.measure, measured({si::time}), -1) : nullptr);
      return value;
    }
    case Kind::unit: return quantity(syntax);
    case Kind::negate: {
      const Value value = evaluate(syntax.args[0]);
      return combine('*', Expr(-1), value).with(value.measure);
    }
    case Kind::chain: {
      Value value = evaluate(syntax.args[0]);
      for (std::size_t i = 0; i < syntax.text.size(); ++i) {
        const Syntax& operand = syntax.args[i + 1];
        const Value other = evaluate(operand);
        value = at(operand.span, [&] { return combine(syntax.text[i], value, other); });
        if (syntax.text[i] == '/' && !std::get<Expr>(other).is_literal())
          watch("the division", operand.span, 1 / std::get<Expr>(other));
      }
      return value;
    }
    case Kind::power: return power(syntax);
    case Kind::assignment: throw Error("only an event's action can give a value", "write action = set(x = …)");
    default: throw Error("a comparison has no value of its own", "use it in if(a < b, x, y)");
  }
}

Value Scope::evaluate(const Syntax& syntax) {
  // An error leaves the scope as it was, for the next expression that it is asked.
  struct Restore {
    Scope& scope;
    Expr guard;
    ~Restore() {
      --scope.depth_;
      scope.guard_ = guard;
    }
  } const restore{*this, guard_};
  ++depth_;
  return at(syntax.span, [&] {
    if (depth_ > max_nesting) throw Error("calls are past the limit of 500 deep", "name the inner results with 'let'");
    reserve_steps(1);
    ++steps_;
    Value value = compute(syntax);
    if (call_ != nullptr && value.measure) {
      const std::vector<Syntax>& args = call_->syntax.args;
      if (std::less<>()(args.data(), &syntax) && std::less_equal<>()(&syntax, &args.back()))
        call_->arguments[&syntax - &args[1]] = value.measure;
    }
    return value;
  });
}

}  // namespace appell::language

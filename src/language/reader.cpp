#include "language/reader.h"

#include <fmt/core.h>

#include <algorithm>

#include "algebra/evaluate.h"
#include "language/birkhoff.h"
#include "language/elements.h"
#include "language/text.h"

namespace appell::language {
namespace {

using namespace algebra;
using model::Role;

constexpr int max_coordinates = 10000;

model::Model empty_model(text::Files files) {
  model::Model model;
  model.files = std::move(files);
  model.time = make_symbol("t", Tier::time, Role::time);
  model.frames.push_back({"world", {}, 0, {}, {}});
  return model;
}

void check_size(const model::Model& model) {
  if (isize(model.velocities) + isize(model.states) > max_coordinates)
    throw Error("the model is past the limit of 10,000 coordinates", "make it smaller");
}

/// Initial values and the values of parameters may read parameters, and nothing that moves.
void require_fixed(Expr value, const std::string& what) {
  for (const Expr symbol : symbols_of(value, all_tiers & ~tiers(Tier::parameter, Tier::waiting))) {
    if (symbol.symbol().tier == Tier::parameter || symbol.symbol().tier == Tier::waiting) continue;
    throw Error(fmt::format("{} may read only parameters, and this reads {}", what, symbol.symbol().text()),
                "name the number with 'param' and use it in both places; an expression that varies is a 'let'");
  }
}

}  // namespace

Reader::Reader(std::string_view bytes, const std::string& file_name, const std::vector<std::string>& settings,
               text::Notify notify, const std::vector<std::string>& varied, bool free_base, text::Files files)
    : model_(empty_model(std::move(files))),
      scope_(model_),
      notify_(std::move(notify)),
      flexibles_(scope_, model_, notify_, consts_) {
  if (is_urdf(file_name, bytes)) {
    const urdf::Robot robot = urdf::read({file_name, std::string(bytes)}, model_, notify_);
    add_settings(settings, varied);
    add_robot(robot, {"robot", "", robot[0].span, free_base, {}}, declarer(), scope_, model_, notify_);
    model_.gravity.push_back({"", robot[0].span, {0, 0, number(Rational(-981, 100))}});
    Graph::current().has_decimals = true;
  } else {
    if (free_base) throw Error("--base frees only a URDF given in place of a model", "write base = free in the import");
    const std::vector<Statement> statements =
        parse_statements(tokenize(bytes, file_name, model_.sources), model_.sources, grammar());
    if (statements.empty()) {
      throw model_.sources.error({0, 1, 1}, "the model has no statement",
                                 "start with a coordinate and a mass, as in docs/language.md");
    }
    add_settings(settings, varied);
    read(statements);
  }
  apply_input_settings();
  order_inputs();
  flexibles_.finish();
  for (const model::Variable& state : model_.states) {
    if (state.value) continue;
    const std::string& name = state.symbol.symbol().name;
    throw model_.sources.error(state.span, fmt::format("the state '{}' has no ode", name),
                               fmt::format("add a line: ode {}' = …", name));
  }
  apply_start_settings();
  settle_birkhoff_system(model_);
  name_momenta();
}

void Reader::name_momenta() {
  for (std::string& name : scope_.names()) model_.names.insert(model_.names.end(), std::move(name));
  for (const Expr v : model_.velocities) {
    if (model::role_of(v) != Role::coordinate) continue;
    const std::string& name = *model_.names.insert(free_name(model_, "p_" + v.symbol().name)).first;
    model_.momenta[v] = make_symbol(name, Tier::velocity, Role::other);
  }
}

void Reader::add_settings(const std::vector<std::string>& settings, const std::vector<std::string>& varied) {
  for (const std::string& text : settings)
    add_setting(parse_setting(tokenize(text, "--set", model_.sources), model_.sources));
  for (const std::string& name : varied) add_varied(name);
}

void Reader::add_setting(Item item) {
  // An index such as the n of q[n] has no value yet; such a setting can only be an initial value.
  const bool is_function = item.target.kind == Syntax::Kind::call;
  const Syntax& target = is_function ? item.target.args[0] : item.target;
  const bool plain = target.kind == Syntax::Kind::name && std::ranges::all_of(target.args, [](const Syntax& index) {
                       return (index.kind == Syntax::Kind::negate ? index.args[0] : index).kind == Syntax::Kind::number;
                     });
  const std::string name = plain ? scope_.full_name(target) + (is_function ? "()" : "") : "";
  settings_.push_back({name, std::move(item), false});
}

void Reader::add_varied(const std::string& name) {
  Syntax target = parse_expression(tokenize(name, "--vary", model_.sources), model_.sources);
  const Syntax own{Syntax::Kind::name, target.span, "set." + name, {}};  // no text can spell this name
  const Expr symbol = make_symbol(own.text, Tier::parameter, Role::parameter, isize(model_.parameters));
  model_.parameters.push_back({symbol, std::nullopt, own.span});
  scope_.declare(own.text, symbol, own.span);
  add_setting({std::move(target), own, false});
}

std::optional<std::string> Reader::as_declared(const std::string& heading) const {
  const std::string text = normalized(with_twins(heading)), name(trimmed(text.substr(0, text.find_first_of("'."))));
  // An index may be any expression, and a member is a flexible body's or an attitude's.
  const bool is_part = scope_.has(name) ? text.find('.') != std::string::npos : name.ends_with(']');
  if (is_part || std::count(settable_.begin(), settable_.end(), name) > 0) return heading;
  std::vector<std::string> alike = settable_;
  std::erase_if(alike, [&](const std::string& other) { return folded(other) != folded(name); });
  if (alike.size() != 1) return std::nullopt;
  return alike[0] + folded(text.substr(text.find(name) + name.size()));
}

std::pair<Value, text::Span> Reader::evaluate(const std::string& text) {
  const Syntax syntax = parse_expression(tokenize(text, "expression", model_.sources), model_.sources);
  return {scope_.evaluate_with_momenta(syntax), syntax.span};
}

std::map<Expr, Expr> Reader::values_at(const std::string& text) {
  std::map<Expr, Expr> values;
  for (const Item& item : parse_equations(tokenize(text, "--at", model_.sources), model_.sources)) {
    scope_.at(item.target.span, [&] {
      const Value target = scope_.evaluate_with_momenta(item.target);
      Exprs symbols{state_symbol(target)}, given;
      if (const auto* matrix = std::get_if<Matrix>(&target); matrix != nullptr && matrix->attitude >= 0) {
        const std::array<Expr, 4>& q = model_.attitudes[matrix->attitude].q;
        symbols.assign(q.begin(), q.end());
        append(given,
               model::euler_parameters(scope_.evaluate(value_of(item), as_matrix, "an attitude's value").factors()));
      } else {
        if (symbols[0].is_zero()) symbols[0] = as_scalar(target, "what is given a value");
        if (symbols[0].op() != Op::symbol ||
            (symbols[0].reads(tiers(Tier::waiting)) && model::role_of(symbols[0]) != Role::state))
          throw Error("this is no symbol of the formulas",
                      "name a coordinate, a rate, a speed, a state, an input, a parameter or t");
        given = {scope_.evaluate(value_of(item), as_scalar, "a value")};
      }
      for (int i = 0; i < isize(symbols); ++i) {
        scope_.at(value_of(item).span, [&] { require_fixed(given[i], "a value of --at"); });
        if (!values.emplace(symbols[i], given[i]).second) throw Error("this is given a value twice", "remove one");
      }
    });
  }
  return values;
}

void Reader::require(const std::string& text) {
  for (const Item& item : parse_equations(tokenize(text, "--require", model_.sources), model_.sources)) {
    scope_.at(item.target.span, [&] {
      const Value miss =
          zip_entries(scope_.evaluate(item.target), scope_.evaluate(value_of(item)), std::minus<>(), "equate");
      model_.requirements.push_back({fmt::format("requirement {}", model_.requirements.size() + 1), item.target.span,
                                     as_components(miss, "a requirement")});
    });
  }
}

Expr Reader::evaluate_value(const Syntax& syntax, const std::string& what) {
  const bool before = Graph::current().has_decimals;
  const Expr value = scope_.evaluate(syntax, as_scalar, what);
  Graph::current().has_decimals = before;
  return value;
}

void Reader::read(const std::vector<Statement>& statements) {
  for (const Statement& statement : statements)
    scope_.at(statement.span, [&] { statement.kind->read(*this, statement); });
}

void Reader::read_robot(const Statement& statement) {
  read_import(statement, declarer(), scope_, model_, notify_);
  Graph::current().has_decimals = true;
}

void Reader::read_flexible(const Statement& statement) {
  flexibles_.read(statement);
  check_size(model_);
}

void Reader::read_any_force(const Statement& statement) {
  (statement.word == "force" ? read_force : read_impulse)(
      statement, scope_, model_,
      [&](const Site& site, const Vec3& force) { return flexibles_.find_site(site, force, statement.span); });
}

void Reader::read_gravity(const Statement& statement) {
  const Vec3 g = scope_.evaluate(statement.items[0].target, as_vector, "gravity");
  model_.gravity.push_back({"", statement.span, {g.begin(), g.end()}});
}

void Reader::read_lagrangian(const Statement& statement) {
  const Expr term = scope_.evaluate(statement.items[0].target, as_scalar, "a Lagrangian");
  model_.potentials.push_back({model::lagrangian_term, statement.span, {-term}});
}

void Reader::read_loop(const Statement& statement) {
  const Item& range = statement.items[0];
  scope_.repeat(statement.name.value(), range.target, value_of(range), [&] { read(statement.body); });
}

const Syntax& Reader::value_of(const Item& item) const {
  if (item.value && !item.guess) return *item.value;
  throw model_.sources.error(item.target.span,
                             item.guess ? "only an initial value can be a guess" : "this needs a value",
                             "write name = value");
}

std::string Reader::settable_name(const Item& item) { return settable_.emplace_back(scope_.full_name(item.target)); }

const Item& Reader::as_set(const std::string& name, const Item& item) {
  const Item* given = &item;
  for (Setting& setting : settings_) {
    if (setting.name != name) continue;
    setting.used = true;
    given = &setting.item;
  }
  return *given;
}

void Reader::add_variable(std::vector<model::Variable>& list, Expr symbol, std::optional<Expr> value, text::Span span) {
  list.push_back({symbol, value, span});
  scope_.declare(symbol.symbol().name, symbol, span);
}

void Reader::read_const(const Item& item) {
  const std::string name = settable_name(item);
  const Syntax& syntax = value_of(as_set(name, item));
  const Expr value = scope_.evaluate(syntax, as_scalar, fmt::format("the value of const '{}'", name));
  if (!is_constant(value)) {
    throw model_.sources.error(syntax.span, fmt::format("the const '{}' must be a number", name),
                               "use 'param' or 'let' for an expression of other symbols");
  }
  consts_.insert(name);
  scope_.declare(name, value, item.target.span);
}

void Reader::read_parameter(const Item& item) {
  const std::string name = settable_name(item);
  std::optional<Expr> value;
  if (const Item& given = as_set(name, item); given.value) {
    const Syntax& syntax = value_of(given);
    value = evaluate_value(syntax, fmt::format("the value of param '{}'", name));
    scope_.at(syntax.span, [&] { require_fixed(*value, "a parameter"); });
  }
  add_variable(model_.parameters, make_symbol(name, Tier::parameter, Role::parameter, isize(model_.parameters)), value,
               item.target.span);
}

void Reader::read_input(const Item& item) {
  const std::string name = settable_name(item);
  std::optional<Expr> value;
  if (&as_set(name, item) == &item && item.value)
    value = evaluate_value(value_of(item), fmt::format("the value of input '{}'", name));
  add_variable(model_.inputs, make_symbol(name, Tier::input, Role::input, isize(model_.inputs)), value,
               item.target.span);
}

void Reader::finish_freedom(const Item& item) {
  check_size(model_);
  if (item.value) read_start(item);
}

void Reader::read_coordinate(const Item& item) {
  const std::string name = settable_name(item);
  scope_.declare(name, add_coordinate(model_, name, item.target.span), item.target.span);
  finish_freedom(item);
}

void Reader::read_attitude(const Item& item) {
  const std::string name = settable_name(item);
  const text::Span span = item.target.span;
  const int index = isize(model_.attitudes);
  model::Attitude attitude{{}, {}, identity(), false, span};
  for (int i = 0; i < 4; ++i)
    attitude.q[i] = make_symbol(fmt::format("{}.q{}", name, i), Tier::position, Role::euler, index, i);
  for (int i = 0; i < 3; ++i) {
    attitude.w[i] = make_symbol(fmt::format("{}.w{}", name, i + 1), Tier::velocity, Role::turn, index, i);
    model_.declarations[attitude.w[i]] = span;
  }
  Graph::current().add_unit_quaternion(attitude.q);
  append(model_.positions, attitude.q);
  append(model_.velocities, attitude.w);
  model_.attitudes.push_back(attitude);
  Matrix matrix = Matrix::of({model::known_turn(model::euler_matrix(attitude.q), attitude.w)});
  matrix.attitude = index;
  scope_.declare(name, matrix, span);
  finish_freedom(item);
}

void Reader::read_state(const Item& item) {
  add_variable(model_.states, make_symbol(settable_name(item), Tier::state, Role::state, isize(model_.states)),
               std::nullopt, item.target.span);
  finish_freedom(item);
}

void Reader::read_speed(const Item& item) {
  const std::string name = settable_name(item);
  const int index = isize(model_.speeds);
  const Expr meaning = scope_.evaluate(value_of(item), as_scalar, "a speed");
  model_.speeds.push_back({make_symbol(name, Tier::velocity, Role::speed, index), meaning, item.target.span});
  scope_.declare(name, scope_.members().waiting(Role::speed_value, index, 0, name), item.target.span);
}

void Reader::read_let(const Item& item) {
  if (item.target.kind == Syntax::Kind::call) return scope_.declare_function(item.target, value_of(item));
  const std::string name = scope_.full_name(item.target);
  const Value value = scope_.evaluate(value_of(item));
  scope_.declare(name, value, item.target.span);
  if (std::holds_alternative<Expr>(value) || std::holds_alternative<Vec3>(value))
    model_.lets.push_back({name, item.target.span, as_components(value, "")});
}

void Reader::read_function(const Item& item) {
  if (item.target.kind != Syntax::Kind::call || item.target.args.size() < 2 || item.guess)
    throw Error("a function is declared with its arguments", "write function V(r), or function V(r) = -k/r");
  scope_.declare_named_function(item.target, as_set(scope_.full_name(item.target.args[0]) + "()", item));
}

void Reader::read_assumption(const Item& item) {
  const Syntax& comparison = item.target;
  if (comparison.text == "==") throw Error("an assumption is an inequality", "write an equation with 'constraint'");
  const Expr gap = scope_.evaluate(comparison.args[0], as_scalar, "what is compared") -
                   scope_.evaluate(comparison.args[1], as_scalar, "what is compared");
  model_.assumptions.push_back({comparison.span, comparison.text[0] == '>' ? gap : -gap, comparison.text.size() == 1});
}

void Reader::read_output(const Item& item) {
  const std::string name = scope_.full_name(item.target);
  const Value value = scope_.evaluate(value_of(item));
  model_.outputs.push_back({name, item.target.span, as_components(value, "an output")});
  scope_.declare(name, value, item.target.span);
}

void Reader::read_ode(const Item& item) {
  const Expr rate = scope_.evaluate(item.target, as_scalar, "the left side of an ode");
  if (rate.op() != Op::symbol || model::role_of(rate) != Role::state || rate.symbol().primes != 1) {
    throw Error("an ode gives the first derivative of a state", "declare 'state z = 0', then write: ode z' = …");
  }
  model::Variable& state = model_.states[rate.symbol().tag.index];
  if (state.value) {
    throw Error(fmt::format("the state '{}' has an ode already, on line {}", rate.symbol().name, state.span.line),
                "remove one");
  }
  state.value = scope_.evaluate(value_of(item), as_scalar, "the rate of a state");
  state.span = item.target.span;
}

Expr Reader::state_symbol(const Value& named) const {
  const Expr symbol = std::holds_alternative<Expr>(named) ? std::get<Expr>(named) : Expr();
  const Role role = symbol.op() == Op::symbol ? model::role_of(symbol) : Role::other;
  if (role == Role::speed_value) return prime(model_.speeds[symbol.symbol().tag.index].symbol, symbol.symbol().primes);
  return role == Role::coordinate || role == Role::turn || (role == Role::state && symbol.symbol().primes == 0) ? symbol
                                                                                                                : 0;
}

void Reader::read_start(const Item& item) {
  if (!item.value) throw Error("this needs a value", "write name = value to hold it, or name ~ value to guess it");
  const Value target = scope_.evaluate(item.target);
  if (const auto* matrix = std::get_if<Matrix>(&target); matrix != nullptr && matrix->attitude >= 0) {
    model::Attitude& attitude = model_.attitudes[matrix->attitude];
    const Matrix start = scope_.evaluate(*item.value, as_matrix, "an attitude's value");
    attitude.start = start.entries;
    attitude.start_turns = start.factors();
    attitude.held = !item.guess;
    attitude.span = item.target.span;
    for (const Vec3& row : attitude.start) {
      for (const Expr entry : row) require_fixed(entry, "an initial value");
    }
    return;
  }
  const Expr symbol = state_symbol(target);
  if (symbol.is_zero()) {
    const auto* scalar = std::get_if<Expr>(&target);
    throw Error("this has no value to set",
                scalar != nullptr && scalar->op() == Op::symbol && model::role_of(*scalar) == Role::euler
                    ? "give the whole attitude, as in e = rotz(0.3)"
                    : "name a coordinate, a rate, a speed or a state; --set also takes a const, a param or an input");
  }
  const bool before = std::exchange(Graph::current().has_decimals, false);
  const Expr value = scope_.evaluate(*item.value, as_scalar, "an initial value");
  starts_at_decimals_ = std::exchange(Graph::current().has_decimals, before) || starts_at_decimals_;
  scope_.at(item.value->span, [&] { require_fixed(value, "an initial value"); });
  model_.starts[symbol] = {value, !item.guess, item.target.span};
}

Declare Reader::declarer() {
  return [this](const std::string& word, const std::string& name, text::Span span) {
    const Item item{{Syntax::Kind::name, span, name, {}}, std::nullopt, false};
    std::ranges::find(grammar(), word, &StatementKind::word)
        ->read(*this, {nullptr, word, span, std::nullopt, {item}, {}});
    return scope_.evaluate(item.target);
  };
}

/// These wait until the model is read, so that a feedback law may name all of it.
void Reader::apply_input_settings() {
  for (const Setting& setting : settings_) {
    for (model::Variable& input : model_.inputs) {
      if (input.symbol.symbol().name != setting.name) continue;
      input.value = evaluate_value(value_of(setting.item), fmt::format("the value of input '{}'", setting.name));
    }
  }
}

void Reader::order_inputs() {
  std::vector<bool> placed(model_.inputs.size());
  const auto is_placed = [&](Expr input) { return placed[input.symbol().tag.index]; };
  for (bool gains = true; gains;) {
    gains = false;
    for (int i = 0; i < isize(placed); ++i) {
      if (placed[i] ||
          !std::ranges::all_of(symbols_of(model_.inputs[i].value.value_or(0), tiers(Tier::input)), is_placed))
        continue;
      model_.input_order.push_back(i);
      placed[i] = gains = true;
    }
  }
  const auto left = std::ranges::find_if_not(model_.inputs, is_placed, &model::Variable::symbol);
  if (left == model_.inputs.end()) return;
  throw model_.sources.error(left->span, fmt::format("the input '{}' depends on itself", left->symbol.symbol().name),
                             "write it in the state alone");
}

void Reader::apply_start_settings() {
  for (const Setting& setting : settings_) {
    if (setting.used) continue;
    scope_.at(setting.item.target.span, [&] {
      if (setting.name.ends_with("()"))
        throw Error("the model declares no such function", "--set defines one that is declared with 'function'");
      read_start(setting.item);
    });
    const Expr symbol = state_symbol(scope_.evaluate(setting.item.target));
    started_.push_back(symbol.is_zero() ? setting.name : symbol.symbol().text());
  }
}

}  // namespace appell::language

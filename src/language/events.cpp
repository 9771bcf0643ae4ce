#include "language/events.h"

#include <fmt/core.h>

#include "language/contacts.h"

namespace appell::language {
namespace {

using namespace algebra;
using Action = model::Event::Action;

bool can_be_set(Expr e) {
  if (e.op() != Op::symbol) return false;
  const model::Role role = model::role_of(e);
  const int primes = e.symbol().primes;
  return role == model::Role::coordinate ? primes < 2
                                         : primes == 0 && (role == model::Role::turn || role == model::Role::state);
}

void read_assignment(const Syntax& assignment, model::Event& event, Scope& scope) {
  if (assignment.kind != Syntax::Kind::assignment) throw Error("this gives no value", "write set(x' = -x', n = n + 1)");
  const Value target = scope.evaluate(assignment.args[0]), value = scope.evaluate(assignment.args[1]);
  const Exprs symbols = as_components(target, "what is set");
  const Exprs values = as_components(zip_entries(
                                         target, value, [](Expr, Expr b) { return b; }, "equate"),
                                     "a value");
  for (int i = 0; i < isize(symbols); ++i) {
    if (symbols[i].is_zero() && values[i].is_zero()) continue;  // the third of a vector in a plane
    if (!can_be_set(symbols[i]))
      throw Error("this cannot be set", "name a coordinate, its rate, a part of an attitude's w, or a state");
    if (std::ranges::count(event.values, symbols[i], &std::pair<Expr, Expr>::first) > 0)
      throw Error(fmt::format("{} is set twice", symbols[i].symbol().text()), "remove one");
    event.values.emplace_back(symbols[i], values[i]);
  }
}

int tie_named(const Syntax& name, Scope& scope, model::Model& model) {
  const Value value = scope.evaluate(name);
  const auto* thing = std::get_if<Reference>(&value);
  if (thing == nullptr || thing->kind != Reference::Kind::constraint) {
    throw model.sources.error(name.span, fmt::format("this is {}, and no constraint", describe(value)),
                              "name one, as in: constraint rope: norm(bob.origin) = l");
  }
  return tie_of(model, thing->index);
}

void read_action(const Syntax& action, model::Event& event, Scope& scope, model::Model& model) {
  const auto is_word = [&](const char* word) {
    return action.kind == Syntax::Kind::name && action.text == word && action.args.empty();
  };
  const auto is_call = [&](const char* word) { return action.kind == Syntax::Kind::call && action.text == word; };
  if (is_word("stop") || is_word("record")) {
    event.action = is_word("stop") ? Action::stop : Action::record;
  } else if (is_call("bounce") && action.args.size() == 2) {
    model::Contact contact{event.name, event.span, model::Contact::Kind::bounce};
    contact.restitution = scope.evaluate(action.args[1], as_scalar, "a restitution");
    add_point(contact, event.when, {});
    event.action = Action::bounce;
    event.contact = add_contact(model, std::move(contact));
  } else if ((is_call("release") || is_call("engage")) && action.args.size() == 2) {
    event.action = is_call("release") ? Action::release : Action::engage;
    event.contact = tie_named(action.args[1], scope, model);
  } else if (is_call("set") && action.args.size() > 1) {
    event.action = Action::set;
    for (const Syntax& assignment : std::span(action.args).subspan(1))
      scope.at(assignment.span, [&] { read_assignment(assignment, event, scope); });
  } else {
    throw model.sources.error(action.span, "this is no action",
                              "write stop, record, set(x = …), release(c) or engage(c) with a constraint c, or "
                              "bounce(r) with a restitution r from 0 to 1");
  }
}

}  // namespace

void read_event(const Statement& statement, Scope& scope, model::Model& model) {
  const Keys keys(statement, {"when", "action"}, scope, model);
  if (const Syntax& when = keys.syntax("when"); when.kind == Syntax::Kind::compare) {
    throw model.sources.error(when.span, "'when' is a number that falls through zero, not a comparison",
                              when.text[0] == '>' ? "for a > b, write b - a" : "for a < b, write a - b");
  }
  if (const Syntax& when = keys.syntax("when"); when.kind == Syntax::Kind::all || when.kind == Syntax::Kind::any) {
    throw model.sources.error(when.span, "'when' is a number that falls through zero, not a condition",
                              "for a < 0 and b < 0, write max(a, b); for a < 0 or b < 0, write min(a, b)");
  }
  model::Event event{statement.name ? scope.full_name(*statement.name) : "", statement.span,
                     keys.get("when", as_scalar)};
  read_action(keys.syntax("action"), event, scope, model);
  if (statement.name) scope.declare(event.name, Reference{Reference::Kind::event, 0}, statement.name->span);
  model.events.push_back(std::move(event));
}

}  // namespace appell::language

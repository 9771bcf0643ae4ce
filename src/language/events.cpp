#include "language/events.h"

#include "language/keys.h"

namespace appell::language {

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
                     keys.get("when", as_scalar), std::nullopt};
  const Syntax& action = keys.syntax("action");
  if (action.kind == Syntax::Kind::call && action.text == "bounce" && action.args.size() == 2) {
    event.restitution = scope.evaluate(action.args[1], as_scalar, "a restitution");
  } else if (action.kind != Syntax::Kind::name || action.text != "stop" || !action.args.empty()) {
    throw model.sources.error(action.span, "this is no action",
                              "write stop, or bounce(r) with a restitution r from 0 to 1");
  }
  if (statement.name) scope.declare(event.name, Reference{Reference::Kind::event, 0}, statement.name->span);
  model.events.push_back(std::move(event));
}

}  // namespace appell::language

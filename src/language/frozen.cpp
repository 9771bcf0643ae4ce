#include "language/frozen.h"

#include <fmt/core.h>

#include "algebra/evaluate.h"

namespace appell::language {

std::optional<double> frozen_number(algebra::Expr e, const model::Model& model, const std::string& user,
                                    std::set<std::string>& frozen) {
  bool known = true;
  const algebra::Values values = [&](algebra::Expr symbol) {
    std::optional<double> value;
    if (model::role_of(symbol) == model::Role::parameter) {
      const std::string& parameter = symbol.symbol().name;
      if (constexpr std::string_view unknown = "set."; parameter.starts_with(unknown)) {  // see Reader::add_varied
        throw Error(fmt::format("{} goes into {} as a number, so it cannot be solved for",
                                parameter.substr(unknown.size()), user),
                    "give it a value, and try several with --set or --vary");
      }
      frozen.insert(parameter);
      if (const std::optional<algebra::Expr> given = model.parameters[symbol.symbol().tag.index].value)
        value = frozen_number(*given, model, user, frozen);
    }
    known = known && value.has_value();
    return value.value_or(1);
  };
  const double value = algebra::Evaluator(values)(e);
  return known ? std::optional(value) : std::nullopt;
}

}  // namespace appell::language

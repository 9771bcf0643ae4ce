// Parameters that go into a model as numbers. To vary one, the model is read again, as for a const.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "model/model.h"

namespace appell::language {

/// The value of an expression in parameters, whose names are added to `frozen`; nothing if it reads anything that has
/// no value. `user` says in errors what the number goes into.
std::optional<double> frozen_number(algebra::Expr e, const model::Model& model, const std::string& user,
                                    std::set<std::string>& frozen);

}  // namespace appell::language

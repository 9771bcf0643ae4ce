#include "mechanics/parameters.h"

#include <utility>

#include "algebra/evaluate.h"

namespace appell::mechanics {

using namespace algebra;

ParameterValues::ParameterValues(const model::Model& model, Kinematics& kinematics)
    : model_(model),
      kinematics_(kinematics),
      rewrite_([this](Expr e) { return value_of(e); }, {tiers(Tier::parameter)}) {}

Expr ParameterValues::value_of(Expr e) {
  if (e.op() != Op::symbol) return !e.is_literal() && is_constant(e) ? real(constant_value(e)) : e;
  if (model::role_of(e) != model::Role::parameter) return e;
  const std::optional<Expr>& given = model_.parameters[e.symbol().tag.index].value;
  if (!given) return e;
  const Expr value = rewrite_(kinematics_.resolve(*given));
  return is_constant(value) ? real(constant_value(value)) : value;
}

Expr ParameterValues::operator()(Expr e) {
  if (!std::exchange(started_, true)) {
    // In order, so that a long chain of parameters never recurses.
    for (const model::Variable& parameter : model_.parameters) rewrite_(parameter.symbol);
  }
  return rewrite_(e);
}

}  // namespace appell::mechanics

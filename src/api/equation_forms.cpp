#include "api/equation_forms.h"

#include <fmt/core.h>

#include "algebra/callee.h"
#include "algebra/readable.h"

namespace appell {

using namespace algebra;

Truncation::Truncation(const model::Model& model, const std::vector<std::string>& names, int order) : order_(order) {
  if (order < 0 || order >= most_taylor_order)
    throw Error(fmt::format("--order is {}", order), fmt::format("give a degree from 0 to {}", most_taylor_order - 1));
  Exprs known = model.positions, together;
  std::erase_if(known, [](Expr q) { return model::role_of(q) != model::Role::coordinate; });
  for (const auto* list : {&model.speeds, &model.states, &model.inputs, &model.parameters}) {
    for (const model::Variable& variable : *list) known.push_back(variable.symbol);
  }
  for (const std::string& name : names) {
    const std::size_t before = together.size() + parameters_.size();
    std::vector<std::string> spellings;
    for (Expr symbol : known) {
      if (spellings.emplace_back(symbol.symbol().name) != name && !spellings.back().starts_with(name + ".")) continue;
      if (symbol.reads(tiers(Tier::parameter))) in_parameters_.emplace_back(Exprs{parameters_.emplace_back(symbol)});
      for (; !symbol.is_zero() && !symbol.reads(tiers(Tier::parameter)); symbol = symbol.symbol().higher)
        together.push_back(symbol);
    }
    if (together.size() + parameters_.size() > before) continue;
    throw Error(fmt::format("--small names '{}', which is no coordinate and no parameter", name),
                text::suggestion(name, spellings, "it takes coordinates, speeds, states, inputs and parameters"));
  }
  std::ranges::sort(together);
  together.erase(std::unique(together.begin(), together.end()), together.end());
  if (!together.empty()) in_coordinates_.emplace(together);
}

Expr Truncation::operator()(Expr e, bool is_energy) {
  if (in_coordinates_) e = in_coordinates_->polynomial(e, order_ + (is_energy ? 1 : 0));
  for (int i = 0; i < isize(parameters_); ++i) e = in_parameters_[i].polynomial(showing(parameters_[i], e), order_);
  return e;
}

std::optional<Expr> without_common_factor(Expr equation, Assumptions& assumptions) {
  std::optional<Factorization> factors = factors_of(equation);
  if (!factors) return std::nullopt;
  const auto is_fixed = [](const auto& power) {
    return !power.first.reads(all_tiers & ~tiers(Tier::parameter, Tier::branch));
  };
  // An equation of parameters alone would be left as 1 = 0.
  if (std::ranges::all_of(factors->powers, is_fixed)) return equation;
  std::erase_if(factors->powers,
                [&](const auto& power) { return is_fixed(power) || assumptions.is_nonzero(power.first); });
  factors->constant = 1;
  const Expr rest = factors->product();
  Formula first = closed_forms({rest})[0];
  if (first && first->kind == FormulaNode::Kind::sum) first = first->parts[0];
  if (!first || is_negative(first)) return -rest;
  // The printer puts a positive term of inertia first, so of the two signs the equation's own is kept where it has one.
  const Formula other = closed_forms({-rest})[0];
  const bool has_choice = other && other->kind == FormulaNode::Kind::sum && !is_negative(other->parts[0]);
  return has_choice && Evaluator(generic_values(1), {0, 0})(equation / rest) < 0 ? -rest : rest;
}

}  // namespace appell

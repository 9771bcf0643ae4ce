#include "api/goal.h"

#include <fmt/core.h>

#include <cmath>

namespace appell {
namespace {

using namespace algebra;

const model::Variable& unknown_named(const model::Model& model, const std::string& name) {
  const auto is_it = [&](Expr symbol) { return symbol.symbol().name == name; };
  if (std::ranges::any_of(model.servos, is_it, &model::Servo::by))
    throw Error(fmt::format("--for names '{}', which a servo sets", name), "leave it out: it is solved for anyway");
  std::vector<std::string> known;
  for (const auto* list : {&model.parameters, &model.inputs}) {
    for (const model::Variable& each : *list) {
      if (is_it(each.symbol)) return each;
      known.push_back(each.symbol.symbol().name);
    }
  }
  std::string cure = text::suggestion(name, known, "declare it with 'param'");
  if (std::ranges::any_of(model.positions, is_it))
    cure = fmt::format("a coordinate is solved for if it is a guess: --set \"{}~0.5\"", name);
  throw Error(fmt::format("--for names '{}', which is no parameter and no input", name), cure);
}

}  // namespace

Exprs unknown_symbols(Model::Data& data, const std::vector<std::string>& names) {
  Exprs symbols;
  for (const std::string& name : names) {
    if (std::ranges::count(names, name) > 1) throw Error(fmt::format("--for names '{}' twice", name), "remove one");
    symbols.push_back(unknown_named(data.reader->model(), name).symbol);
  }
  return symbols;
}

numerics::Vector first_guesses(Model::Data& data, const std::vector<std::string>& names) {
  unknown_symbols(data, names);
  numerics::Vector guesses;
  for (const std::string& name : names) {
    const Expr value = data.sampled().kinematics.resolve(unknown_named(data.reader->model(), name).value.value_or(1));
    guesses.push_back(is_constant(value) && std::isfinite(constant_value(value)) ? constant_value(value) : 1);
  }
  return guesses;
}

std::unique_ptr<Model::Data> with_goal(const Model::Data& data, const Goal& goal) {
  std::unique_ptr<Model::Data> variant = data.variant({}, goal.unknowns);
  const Graph::Use use(variant->graph);
  if (!goal.require.empty()) variant->reader->require(goal.require);
  return variant;
}

std::unique_ptr<Model::Data> resting_with_goal(const Model::Data& data, const Goal& goal,
                                               const std::vector<std::string>& solved_for,
                                               const numerics::Vector& varied) {
  std::unique_ptr<Model::Data> variant = with_goal(data, goal);
  if (variant->reader->model().contacts.empty()) return variant;
  const Graph::Use use(variant->graph);
  return with_goal(
      *data.variant({}, {},
                    analysis::find_rest(varied.empty() ? variant->sampled() : variant->numeric(), solved_for, varied)),
      goal);
}

std::pair<std::vector<std::string>, std::string> split_values(Model::Data& data, const std::string& at) {
  std::pair<std::vector<std::string>, std::string> parts;
  if (at.empty()) return parts;
  const bool had_decimals = data.graph.has_decimals;
  data.reader->values_at(at);  // which finds any mistake in the whole
  int depth = 0;
  for (std::size_t first = 0, end = 0; end <= at.size(); ++end) {
    depth += end == at.size() ? 0 : at[end] == '(' || at[end] == '[' ? 1 : at[end] == ')' || at[end] == ']' ? -1 : 0;
    if (end < at.size() && (at[end] != ',' || depth > 0)) continue;
    const std::string text = at.substr(first, end - first);
    first = end + 1;
    const auto [symbol, value] = *data.reader->values_at(text).begin();
    if (symbol.reads(tiers(Tier::time)) && !value.is_zero())
      throw Error("this command works at t = 0, and --at gives another time",
                  "for a formula at that time, use 'show' with --on-motion");
    if (symbol.reads(tiers(Tier::position, Tier::velocity, Tier::state))) {
      parts.first.push_back(text);
    } else {
      parts.second.append(parts.second.empty() ? "" : ",").append(text);
    }
  }
  data.graph.has_decimals = had_decimals;
  return parts;
}

}  // namespace appell

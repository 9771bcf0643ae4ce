#include "language/settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "algebra/evaluate.h"

namespace appell::language {
namespace {

using namespace algebra;

bool is_plain_index(const Syntax& index) {
  return (index.kind == Syntax::Kind::negate ? index.args[0] : index).kind == Syntax::Kind::number;
}

/// Whether it holds no name and no unit. What a function makes of numbers is a number too.
bool is_bare_number(const Syntax& syntax) {
  return syntax.kind != Syntax::Kind::name && syntax.kind != Syntax::Kind::unit &&
         std::all_of(syntax.args.begin() + (syntax.kind == Syntax::Kind::call ? 1 : 0), syntax.args.end(),
                     is_bare_number);
}

}  // namespace

void Settings::add(const std::string& text) {
  add(parse_setting(tokenize(text, "--set", model_.sources), model_.sources));
}

/// An index such as the n of q[n] has no value yet; such a setting can only be an initial value.
std::string Settings::name_of(const Syntax& target) {
  using Kind = Syntax::Kind;
  const bool is_indexed = target.kind == Kind::method && target.text.ends_with("[]");
  if (target.kind == Kind::name) return std::ranges::all_of(target.args, is_plain_index) ? scope_.spelled(target) : "";
  if (target.kind != Kind::member && !is_indexed) return "";
  const std::string owner = name_of(target.args[0]), own = name_of({Kind::name,
                                                                    target.span,
                                                                    target.text.substr(0, target.text.find('[')),
                                                                    {target.args.begin() + 1, target.args.end()}});
  return owner.empty() || own.empty() ? "" : owner + "." + own;
}

void Settings::add(Item item) {
  Syntax& target = item.target;
  if (target.kind == Syntax::Kind::method && !target.text.ends_with("[]") && target.text[0] != '\'') {  // leg.V(s)
    target.args[0] = {Syntax::Kind::member, target.span, target.text, {target.args[0]}};
    target.kind = Syntax::Kind::call;
  }
  const bool is_function = target.kind == Syntax::Kind::call;
  const std::string name = name_of(is_function ? target.args[0] : target);
  settings_.push_back({name + (is_function && !name.empty() ? "()" : ""), std::move(item), false});
}

void Settings::add_varied(const std::string& name) {
  Syntax target = parse_expression(tokenize(name, "--vary", model_.sources), model_.sources);
  const Syntax own{Syntax::Kind::name, target.span, "set." + name, {}};  // no text can spell this name
  const Expr symbol = make_symbol(own.text, Tier::parameter, model::Role::parameter, isize(model_.parameters));
  model_.parameters.push_back({symbol, std::nullopt, own.span});
  scope_.declare(own.text, symbol, own.span);
  add({std::move(target), own, false});
}

const Item* Settings::take(const std::string& name) {
  const Item* last = nullptr;
  for (Setting& setting : settings_) {
    if (setting.name != name) continue;
    setting.used = true;
    last = &setting.item;
  }
  return last;
}

void Settings::note(const std::string& name, const Measured& measure) {
  if (!measure || (!measure->written && stated_.contains(name))) return;
  stated_[name] = measure;
  if (measure->written) model_.written_units[name] = *measure->written;
  if (!model_.units.contains(name)) label(model_, name, measure);
}

Measured Settings::note_replaced(const std::string& name, const Syntax& value) {
  const std::size_t hazards = model_.hazards.size(), switches = model_.switches.size();
  const bool has_decimals = Graph::current().has_decimals;
  Measured measure;
  try {
    measure = scope_.evaluate(value).measure;
  } catch (const Error&) {
    measure = nullptr;
  }
  model_.hazards.resize(hazards);
  model_.switches.resize(switches);
  Graph::current().has_decimals = has_decimals;
  note(name, measure);
  return measure;
}

void Settings::refuse_bare(const std::string& name, double number) const {
  const auto stated = stated_.find(name);
  if (stated == stated_.end()) return;
  const std::optional<model::Unit>& unit = stated->second->written;
  if (!unit || number == 0 || (unit->text == "deg" && std::abs(number) <= 2 * std::numbers::pi)) return;
  const std::string si = unit->text == "deg" ? "rad" : unit_of(stated->second);
  throw Error(
      fmt::format("the model writes {} in {}, and the number {} has no unit", name, unit->text, number),
      fmt::format(R"(write "{0} {1}", or "{0} {2}")", number, unit->text, si.empty() || si[0] == '1' ? "SI" : si));
}

Value Settings::given(const std::string& name, const Syntax& value, const Measured& wanted) {
  const Names::Within outside(scope_.names(), {});
  Value result = scope_.evaluate(value);
  scope_.at(value.span, [&] {
    const auto stated = stated_.find(name);
    require_fit(result.measure, stated == stated_.end() ? wanted : stated->second, name);
    if (!is_bare_number(value) || std::holds_alternative<Matrix>(result)) return;
    for (const Expr part : as_components(result, "a value")) refuse_bare(name, constant_value(part));
  });
  return result;
}

void label(model::Model& model, const std::string& name, const Measured& measure) {
  if (const std::string unit = unit_of(measure); !unit.empty()) model.units[name] = {unit, 1};
}

}  // namespace appell::language

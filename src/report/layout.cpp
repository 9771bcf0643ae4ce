#include "report/layout.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace appell::report {
namespace {

std::vector<Statement> equal_to_zero(const std::vector<Expression>& expressions, bool keep_trivial) {
  std::vector<Statement> lines;
  for (const Expression& left : expressions) {
    if (keep_trivial || left.text != "0") lines.push_back({left, {Array::Shape::scalar, {{{"0", "0"}}}}});
  }
  return lines;
}

std::vector<Statement> equations_of(const Derivation& derivation) {
  if (!derivation.canonical.empty()) return derivation.canonical;
  std::vector<Statement> lines = equal_to_zero(derivation.equations, true);
  for (std::size_t i = 0; i < derivation.labels.size(); ++i) {
    const auto& [text, latex] = derivation.labels[i];
    lines[i].name = {text + " = " + lines[i].name.text, latex + " = " + lines[i].name.latex};
  }
  return lines;
}

Statement vector_named(const Expression& name, const std::vector<Expression>& entries) {
  return {name, {Array::Shape::vector, {entries}}};
}

std::vector<Step> without_empty(std::vector<Step> all) {
  for (Step& step : all)
    std::erase_if(step.lines,
                  [](const Statement& line) { return line.value.rows.empty() || line.value.rows[0].empty(); });
  std::erase_if(all, [](const Step& step) { return step.lines.empty(); });
  return all;
}

}  // namespace

std::vector<Step> sections(const EvaluationFormulas& formulas) {
  return without_empty({{"Definitions", formulas.definitions}, {"", formulas.values}});
}

std::vector<Step> sections(const Lyapunov& study) {
  return without_empty({{"Definitions", study.definitions},
                        {"", {{{"V'", "\\dot{V}"}, {Array::Shape::scalar, {{study.rate}}}}}},
                        {"Erugin functions that would serve", study.erugin}});
}

std::string verdict_of(const Lyapunov& study) {
  if (study.verdict == Lyapunov::Verdict::undecided)
    return fmt::format("Whether the rest is stable is undecided: {}.", study.reason);
  return fmt::format("The rest is {}, by {}.", word_for(study.verdict), study.reason);
}

std::string word_for(Lyapunov::Verdict verdict) {
  constexpr std::array<const char*, 4> words = {"stable", "asymptotically stable", "unstable", "undecided"};
  return words.at(static_cast<int>(verdict));
}

std::vector<Step> sections(const Derivation& derivation) {
  std::vector<Step> all = {{"Definitions", derivation.definitions}};
  all.insert(all.end(), derivation.steps.begin(), derivation.steps.end());
  Step& own = all.emplace_back();
  if (derivation.steps.empty()) own.lines = derivation.momenta;
  for (const Quantity& quantity : derivation.quantities) {
    if (derivation.steps.empty() && quantity.in_text) own.lines.push_back(quantity.statement);
  }
  std::string speeds;
  for (const std::string& speed : derivation.speeds) speeds += (speeds.empty() ? "" : ", ") + speed;
  all.push_back({derivation.title + " for " + speeds, equations_of(derivation)});
  all.push_back({"Constraints", equal_to_zero(derivation.constraints, false)});
  all.push_back({"First-order equations", derivation.kinematics});
  for (const Servo& servo : derivation.servos)
    all.push_back({"Servo for " + servo.input, equal_to_zero({servo.equation}, true)});
  all.push_back({"Solved", derivation.accelerations});
  all.insert(all.end(), derivation.contacts.begin(), derivation.contacts.end());
  return without_empty(all);
}

std::vector<Step> sections(const EquilibriumFormulas& formulas) {
  std::vector<Step> all = {{"Definitions", formulas.definitions}};
  all.insert(all.end(), formulas.steps.begin(), formulas.steps.end());
  all.push_back({formulas.steps.empty() ? "" : "Solved", formulas.values});
  all.push_back({"At an equilibrium", equal_to_zero(formulas.conditions, false)});
  return without_empty(all);
}

std::vector<Step> sections(const LinearFormulas& formulas) {
  std::vector<Step> all = {
      {"Definitions", formulas.definitions},
      {"", {{{"A", "A"}, formulas.A}, {{"B", "B"}, formulas.B}, {{"C", "C"}, formulas.C}, {{"D", "D"}, formulas.D}}}};
  if (const std::optional<ModeFormulas>& modes = formulas.modes) {
    const auto word = [](const std::string& name) { return Expression{name, "\\text{" + name + "}"}; };
    all.push_back(
        {"Small oscillations, in the independent coordinates",
         {{word("mass"), modes->mass}, {word("damping"), modes->damping}, {word("stiffness"), modes->stiffness}}});
    all.push_back({"The characteristic polynomial's coefficients, from the constant one up",
                   {vector_named(word("characteristic"), modes->characteristic)}});
    all.push_back({"Normal modes, with a row of the shapes for each",
                   {vector_named({"frequencies_squared", "\\omega^2"}, modes->frequencies_squared),
                    {word("shapes"), modes->shapes}}});
    all.push_back({"No mode grows where all of these are positive",
                   {vector_named({"stable_if", "\\text{conditions}"},
                                 modes->stable_if.empty() ? std::vector<Expression>{{"1", "1"}} : modes->stable_if)}});
  }
  return without_empty(all);
}

std::string variables(const std::vector<std::string>& states, const std::vector<std::string>& inputs,
                      const std::vector<std::string>& outputs) {
  std::string text = states.empty() ? "States: none\n" : fmt::format("States: {}\n", fmt::join(states, ", "));
  if (!inputs.empty()) text += fmt::format("Inputs: {}\n", fmt::join(inputs, ", "));
  if (!outputs.empty()) text += fmt::format("Outputs: {}\n", fmt::join(outputs, ", "));
  return text;
}

std::string word_for(Stability stability) {
  constexpr std::array<const char*, 4> words = {"stable", "neutral", "unstable", "unknown"};
  return words.at(static_cast<int>(stability));
}

std::size_t characters(const std::string& text) {
  return std::count_if(text.begin(), text.end(), [](char c) { return (c & 0xc0) != 0x80; });
}

std::vector<std::string> break_sum(const std::string& expression, std::size_t width) {
  std::vector<std::string> pieces;
  std::size_t start = 0;
  std::array<std::size_t, 3> last{};  // sign: outside all brackets, within plain ones, and within an argument
  std::vector<int> places = {0};
  for (std::size_t at = 0; at < expression.size(); ++at) {
    const bool opens_argument = at > 0 && std::string_view(" (*/^-").find(expression[at - 1]) == std::string_view::npos;
    if (expression[at] == '(') places.push_back(std::max(places.back(), opens_argument ? 2 : 1));
    if (expression[at] == ')' && places.size() > 1) places.pop_back();
    if (expression.compare(at, 3, " + ") == 0 || expression.compare(at, 3, " - ") == 0) last.at(places.back()) = at;
    const std::size_t cut = last[0] > start ? last[0] : last[1] > start ? last[1] : last[2];
    if (at - start <= width || cut <= start) continue;
    pieces.push_back(expression.substr(start, cut - start));
    start = cut + 1;
  }
  pieces.push_back(expression.substr(start));
  return pieces;
}

}  // namespace appell::report

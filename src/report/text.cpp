#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "appell/report.h"
#include "report/layout.h"

namespace appell {
namespace {

using report::characters;

constexpr std::size_t width = 100;

/// A broken line ends in its operator, so that it still parses.
std::string wrapped(const std::string& expression, const std::string& indent) {
  std::string text;
  for (const std::string& piece : report::break_sum(expression, width - std::min(indent.size(), width / 2))) {
    text += text.empty() ? piece : fmt::format(" {}\n{}  {}", piece[0], indent, piece.substr(2));
  }
  return text;
}

std::string list(const std::vector<Expression>& row, const std::string& indent) {
  std::vector<std::string> entries;
  std::size_t length = indent.size();
  for (const Expression& entry : row) {
    entries.push_back(wrapped(entry.text, indent + " "));
    length += entry.text.size() + 2;
  }
  return fmt::format("[{}]", fmt::join(entries, length > width ? ",\n " + indent : ", "));
}

std::string array(const Array& value, const std::string& indent) {
  if (value.shape == Array::Shape::scalar) return wrapped(value.rows[0][0].text, indent);
  if (value.shape == Array::Shape::vector) return list(value.rows[0], indent);
  std::vector<std::string> rows;
  rows.reserve(value.rows.size());
  for (const std::vector<Expression>& row : value.rows) rows.push_back(list(row, indent + " "));
  return fmt::format("[{}]", fmt::join(rows, ",\n " + indent));
}

std::string lines(const std::vector<Statement>& statements, const std::string& indent) {
  std::string text;
  for (const auto& [name, value] : statements) {
    const std::string under(indent.size() + std::min<std::size_t>(characters(name.text), 30) + 3, ' ');
    text += fmt::format("{}{} = {}\n", indent, wrapped(name.text, indent), array(value, under));
  }
  return text;
}

std::string titled(const std::vector<Step>& steps) {
  std::vector<std::string> parts;
  parts.reserve(steps.size());
  for (const Step& step : steps)
    parts.push_back(step.title.empty() ? lines(step.lines, "") : step.title + ":\n" + lines(step.lines, "  "));
  return fmt::format("{}", fmt::join(parts, "\n"));
}

}  // namespace

std::string to_text(const Derivation& derivation) {
  const std::string text = titled(report::sections(derivation));
  return text.empty() ? "The model has no equations.\n" : text;
}

std::string to_text(const EquilibriumFormulas& formulas) {
  const std::string text = titled(report::sections(formulas));
  return text.empty() ? "Every position is an equilibrium.\n" : text;
}

std::string to_text(const LinearFormulas& formulas) {
  return report::variables(formulas.states, formulas.inputs, formulas.outputs) + "\n" +
         titled(report::sections(formulas));
}

std::string to_text(const EvaluationFormulas& formulas) { return titled(report::sections(formulas)); }

std::string to_text(const Lyapunov& study) {
  return titled(report::sections(study)) + "\n" + report::verdict_of(study) + "\n";
}

std::string to_text(const Shown& shown) { return lines(shown.definitions, "") + array(shown.value, "") + "\n"; }

std::string to_text(const Evaluation& evaluation) {
  std::size_t longest = 0;
  for (const Reading& reading : evaluation.readings) longest = std::max(longest, characters(reading.name));
  std::string text;
  for (const auto& [name, values] : evaluation.readings) {
    const std::string numbers = fmt::format("{:.10g}", fmt::join(values, ", "));
    text += fmt::format("{:{}} = {}\n", name, longest, values.size() == 1 ? numbers : "[" + numbers + "]");
  }
  return text;
}

std::string to_text(const Check& check) {
  std::string text = check.agree() ? fmt::format("The methods agree at {} random states: {}.\n", check.states,
                                                 fmt::join(check.methods, ", "))
                                   : fmt::format(
                                         "The methods DISAGREE. These differ from the majority: {}.\n"
                                         "This is a fault in Appell: please report it, with the model.\n",
                                         fmt::join(check.disagreeing, ", "));
  if (check.agree() && !check.transforms.empty())
    text += fmt::format("These further methods agree with them: {}.\n", fmt::join(check.transforms, ", "));
  text += fmt::format("Degrees of freedom: {}\n", check.freedoms);
  if (check.virtual_displacements != check.freedoms)
    text += fmt::format("Independent virtual displacements: {}\n", check.virtual_displacements);
  text += fmt::format("Redundant constraint equations: {}\n", check.redundant);
  if (!check.left_out.empty()) {
    return text + fmt::format(
                      "The model is too large for these methods, which are left out: {}.\n"
                      "So it is for the further methods, and for the search for integrals.\n",
                      fmt::join(check.left_out, ", "));
  }
  if (check.integrable) {
    text += *check.integrable ? "The constraints on velocities are integrable: the system is holonomic.\n"
                              : "The constraints on velocities are not integrable: the system is nonholonomic.\n";
  }
  if (!check.definitions.empty()) text += "Definitions:\n" + lines(check.definitions, "  ");
  for (const auto& [input, order, equation] : check.servos)
    text += fmt::format("The input {} steers its programme at derivative {}:\n  {} = 0\n", input, order,
                        wrapped(equation.text, "  "));
  const auto how_long = [](bool between_bounces) { return between_bounces ? " only between bounces" : ""; };
  for (const auto& [coordinate, momentum, conserved, between_bounces] : check.cyclic) {
    text += fmt::format("{} is cyclic, {}{}:\n  {}\n", coordinate,
                        conserved ? "and its momentum is conserved" : "but a load or a constraint changes its momentum",
                        how_long(between_bounces), wrapped(momentum.text, "  "));
  }
  if (check.energy)
    text += fmt::format("The energy is conserved{}:\n  {}\n", how_long(check.between_bounces),
                        wrapped(check.energy->text, "  "));
  if (check.jacobi)
    text += fmt::format("Jacobi's integral is conserved{}:\n  {}\n", how_long(check.between_bounces),
                        wrapped(check.jacobi->text, "  "));
  if (!check.energy && !check.jacobi) text += "No energy integral was found.\n";
  const auto told =
      std::ranges::count_if(check.cyclic, &Check::Cyclic::conserved) + (check.energy ? 1 : 0) + (check.jacobi ? 1 : 0);
  for (const auto& [name, value, between_bounces] : std::span(check.integrals).subspan(told))
    text += fmt::format("A further integral ({}) is conserved{}:\n  {}\n", name, how_long(between_bounces),
                        wrapped(value.text, "  "));
  return text;
}

std::string to_text(const Stats& stats) {
  std::string text = fmt::format(
      "backend           {}\ncoordinates       {}\nvelocities        {}\nconstraints       {}\nexpression nodes  {}\n"
      "operations        {}\none evaluation    {:.1f} ns\n",
      stats.backend == Backend::jit ? "jit (generated machine code)" : "interpreter", stats.coordinates,
      stats.velocities, stats.constraint_rows, stats.nodes, stats.operations, stats.ns_per_call);
  if (stats.lanes > 1)
    text += fmt::format("{:18}{:.1f} ns a state\n", fmt::format("on {} lanes", stats.lanes), stats.ns_per_state);
  for (const auto& [name, seconds] : stats.stages) text += fmt::format("{:18}{:.3f} ms\n", name, 1e3 * seconds);
  return text;
}

// A name holds no comma, quote or line end, and never starts as a spreadsheet's formula does.
}  // namespace appell

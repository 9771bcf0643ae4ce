#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

#include "algebra/formula.h"
#include "appell/report.h"
#include "report/layout.h"

namespace appell {
namespace {

using algebra::latex_width;

/// In ems. LaTeX's article has lines of 34.5.
constexpr double line_width = 32, indent_width = 2;
constexpr std::size_t most_matrix_columns = 10;  // that amsmath takes

/// No line can break between \left and \right, so these get a fixed size; but not in a fraction or a root.
std::string with_fixed_brackets(const std::string& expression) {
  std::string text;
  int groups = 0;
  for (std::size_t at = 0; at < expression.size(); ++at) {
    groups += expression[at] == '{' ? 1 : expression[at] == '}' ? -1 : 0;
    const bool opens = expression.compare(at, 5, "\\left") == 0, closes = expression.compare(at, 6, "\\right") == 0;
    if (groups > 0 || !(opens || closes)) {
      text += expression[at];
    } else {
      text += opens ? "\\Bigl" : "\\Bigr";
      at += opens ? 4 : 5;
    }
  }
  return text;
}

/// A place before which a line may break. The outer come first.
struct Break {
  std::size_t at = 0;
  int depth = 0;
  bool is_in_product = false;
};

/// Whether a bracket after this text is a further factor, and no function's argument.
bool follows_factor(std::string_view text) {
  const std::size_t command = text.rfind('\\');
  for (const std::string_view function : {"\\sin", "\\cos", "\\tan", "\\arc", "\\ln", "\\exp", "\\operatorname"}) {
    if (command != std::string_view::npos && text.substr(command).starts_with(function)) return false;
  }
  return !text.empty() && std::string_view("( -)").find(text.back()) == std::string_view::npos;
}

std::vector<Break> breaks_of(const std::string& text) {
  std::vector<Break> breaks;
  int groups = 0, brackets = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto is = [&](std::string_view word) { return text.compare(at, word.size(), word) == 0; };
    groups += is("{") || is("\\begin") ? 1 : is("}") || is("\\end") ? -1 : 0;
    if (groups > 0) continue;
    brackets += is("(") ? 1 : is(")") ? -1 : 0;
    if (is(" + ") || is(" - ") || is(" = ")) breaks.push_back({at, 2 * brackets, false});
    if (is(", ") && text[at - 1] != '\\') breaks.push_back({at + 1, 2 * brackets, false});
    const bool ends_factor = is(")") && at + 1 < text.size() && (text[at + 1] == '(' || text[at + 1] == '\\') &&
                             text.compare(at + 1, 5, "\\Bigr") != 0 && text.compare(at + 1, 5, "\\bigr") != 0;
    if (ends_factor) breaks.push_back({at + 1, 2 * brackets + 1, true});
    if ((is("\\Bigl") || is("\\bigl")) && follows_factor(std::string_view(text).substr(0, at)))
      breaks.push_back({at, 2 * brackets + 1, true});
  }
  return breaks;
}

std::string broken(const std::string& line) {
  if (latex_width(line) <= line_width) return line;
  const std::string text = with_fixed_brackets(line);
  std::vector<Break> breaks = breaks_of(text);
  breaks.push_back({text.size(), -1, false});
  std::string result;
  double room = line_width;
  std::size_t start = 0;
  for (auto first = breaks.begin(); first != breaks.end();) {
    // Of the breaks that fit and that fill a third of the line, the last of the outermost; else the last that fits.
    auto best = first;
    bool fills = false;
    for (auto next = first; next != breaks.end(); ++next) {
      const double width = latex_width(std::string_view(text).substr(start, next->at - start));
      if (width > room) break;
      if (!fills || next->depth <= best->depth) best = next;
      fills = fills || width > room / 3;
    }
    result += text.substr(start, best->at - start);
    start = best->at;
    first = best + 1;
    if (first != breaks.end()) result += best->is_in_product ? " \\\\\n  &\\qquad \\times " : " \\\\\n  &\\qquad";
    room = line_width - indent_width - (best->is_in_product ? indent_width : 0);
  }
  return result;
}

/// A small array as a matrix, and a large one entry by entry.
std::vector<std::string> lines(const std::string& name, const Array& value) {
  const std::string lead = name.empty() ? "" : name + " = ";
  if (value.rows.size() == 1 && value.rows[0].size() == 1) return {"&" + broken(lead + value.rows[0][0].latex)};
  const bool column = value.shape == Array::Shape::vector;
  std::vector<std::string> rows, entries;
  std::vector<double> widths(column ? 1 : value.rows[0].size());
  for (std::size_t i = 0; i < value.rows.size(); ++i) {
    for (std::size_t j = 0; j < value.rows[i].size(); ++j) {
      const std::string& entry = value.rows[i][j].latex;
      (column || j == 0 ? rows.emplace_back() : rows.back() += " & ") += entry;
      widths[column ? 0 : j] = std::max(widths[column ? 0 : j], latex_width(entry) + 1);
      const std::string index = column ? std::to_string(j + 1) : fmt::format("{},{}", i + 1, j + 1);
      entries.push_back("&" + broken(fmt::format("({})_{{{}}} = {}", name, index, entry)));
    }
  }
  constexpr std::size_t most_rows = 30;  // a matrix cannot break across pages
  if (widths.size() > most_matrix_columns || rows.size() > most_rows ||
      std::accumulate(widths.begin(), widths.end(), latex_width(lead)) > line_width)
    return entries;
  return {fmt::format("&{}\\begin{{bmatrix}} {} \\end{{bmatrix}}", lead, fmt::join(rows, " \\\\ "))};
}

std::string display(const std::vector<Statement>& statements) {
  const std::vector<std::string> all = report::latex_lines(statements);
  return fmt::format("{{\\sloppy\\allowdisplaybreaks\\begin{{align*}}\n  {}\n\\end{{align*}}}}\n",
                     fmt::join(all, " \\\\\n  "));
}

std::string latex_sections(const std::vector<Step>& steps) {
  std::string text;
  for (const Step& step : steps)
    text += (step.title.empty() ? "" : "\\noindent " + algebra::escape_latex(step.title) + ":\n") + display(step.lines);
  return text;
}

}  // namespace

std::vector<std::string> report::latex_lines(const std::vector<Statement>& statements) {
  std::vector<std::string> all;
  for (const auto& [name, value] : statements) {
    for (std::string& line : lines(name.latex, value)) all.push_back(std::move(line));
  }
  return all;
}

std::string to_latex(const Derivation& derivation) {
  std::string text = "% Needs \\usepackage{amsmath}.\n";
  for (const Step& step : report::sections(derivation)) {
    std::string title = algebra::escape_latex(step.title);
    if (step.title.starts_with(derivation.title)) {
      title = algebra::escape_latex(derivation.title) + " for";
      for (const std::string& speed : derivation.speeds) {
        title += fmt::format(" ${}${}", algebra::name_to_latex(speed), &speed == &derivation.speeds.back() ? "" : ",");
      }
    }
    text += (title.empty() ? "" : "\\noindent " + title + ":\n") + display(step.lines);
  }
  return text;
}

std::string to_latex(const EquilibriumFormulas& formulas) { return latex_sections(report::sections(formulas)); }

std::string to_latex(const EvaluationFormulas& formulas) { return latex_sections(report::sections(formulas)); }

std::string to_latex(const Lyapunov& study) {
  return latex_sections(report::sections(study)) + "\\noindent " + algebra::escape_latex(report::verdict_of(study)) +
         "\n";
}

std::string to_latex(const LinearFormulas& formulas) {
  std::vector<std::string> states = formulas.states;
  for (std::string& name : states) name = "$" + algebra::name_to_latex(name) + "$";
  return fmt::format("\\noindent For the states {}:\n", fmt::join(states, ", ")) +
         latex_sections(report::sections(formulas));
}

std::string to_latex(const Shown& shown) {
  std::vector<Statement> statements = shown.definitions;
  statements.push_back({{}, shown.value});
  return display(statements);
}

}  // namespace appell

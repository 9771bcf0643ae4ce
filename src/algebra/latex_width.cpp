// Estimates the width of our own LaTeX from the widths of Computer Modern, so that lines can be broken to fit.
#include <algorithm>
#include <cctype>
#include <map>

#include "algebra/formula.h"

namespace appell::algebra {
namespace {

// In ems.
constexpr double letter_width = 0.58, capital_width = 0.82, digit_width = 0.5, operator_width = 1.3, mark_width = 0.45,
                 fraction_margin = 0.25, script_share = 0.8;

class Ruler {
 public:
  explicit Ruler(std::string_view latex) : rest_(latex) {}

  /// Up to the end of the present group. Of the rows of a matrix or of cases, the widest counts.
  double row() {
    double widest = 0, width = 0;
    while (!rest_.empty() && !takes("}") && !takes("\\end{cases}") && !takes("\\end{bmatrix}")) {
      width = takes("\\\\") ? 0 : width + item();
      widest = std::max(widest, width);
    }
    return widest;
  }

 private:
  bool takes(std::string_view word) {
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  double item() {
    if (rest_.empty()) return 0;
    if (takes("{")) return row();
    if (takes("^") || takes("_")) return script_share * item();
    if (takes("\\begin{cases}") || takes("\\begin{bmatrix}")) return row() + 2 * operator_width;
    if (takes("\\frac")) {
      const double above = item();
      return std::max(above, item()) + fraction_margin;
    }
    if (takes("\\")) return command();
    const auto c = static_cast<unsigned char>(rest_[0]);
    rest_.remove_prefix(1);
    if (std::string_view("+-=<&").find(static_cast<char>(c)) != std::string_view::npos) return operator_width;
    if (std::isalpha(c) != 0) return std::isupper(c) != 0 || c == 'm' || c == 'w' ? capital_width : letter_width;
    return c == ' ' ? 0 : std::isdigit(c) != 0 ? digit_width : mark_width;
  }

  double command() {
    static const std::map<std::string_view, double> widths = {
        {"mathrm", 0},  {"mathbf", 0},  {"boldsymbol", 0},     {"text", 0},     {"dot", 0},      {"ddot", 0},
        {"dddot", 0},   {"left", 0.45}, {"right", 0.45},       {"bigl", 0.05},  {"bigr", 0.05},  {"Bigl", 0.2},
        {"Bigr", 0.2},  {"", 0.2},      {"sqrt", 1.05},        {"int", 1.2},    {"sum", 1.6},    {"cdot", 0.75},
        {"sin", 1.6},   {"cos", 1.7},   {"tan", 1.8},          {"sinh", 2.2},   {"cosh", 2.3},   {"tanh", 2.4},
        {"ln", 1.2},    {"exp", 1.9},   {"arcsin", 3},         {"arccos", 3.1}, {"arctan", 3.2}, {"le", 1.35},
        {"times", 1.3}, {"qquad", 2},   {"operatorname", 0.2}, {"lfloor", 0},   {"rfloor", 0}};
    const auto end = std::ranges::find_if_not(rest_, [](unsigned char c) { return std::isalpha(c) != 0; });
    const std::string_view name(rest_.begin(), end);
    rest_.remove_prefix(std::min(rest_.size(), std::max<std::size_t>(name.size(), 1)));
    constexpr double greek_width = 0.68;
    return widths.contains(name) ? widths.at(name) : greek_width;
  }

  std::string_view rest_;
};

}  // namespace

double latex_width(std::string_view latex) { return Ruler(latex).row(); }

}  // namespace appell::algebra

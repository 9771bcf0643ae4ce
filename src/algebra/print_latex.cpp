#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "algebra/expr.h"
#include "algebra/formula.h"

namespace appell::algebra {
namespace {

using Kind = FormulaNode::Kind;

/// In ems. No line can break within a fraction, a root or an argument, so a wider one is written in another way.
constexpr double widest_unbroken = 22;

struct Letter {
  std::string_view name, glyph;
};

// clang-format off
constexpr std::array<Letter, 39> greek = {{
    {"alpha", "α"}, {"beta", "β"}, {"gamma", "γ"}, {"delta", "δ"}, {"epsilon", "ϵ"}, {"varepsilon", "ε"},
    {"zeta", "ζ"}, {"eta", "η"}, {"theta", "θ"}, {"vartheta", "ϑ"}, {"iota", "ι"}, {"kappa", "κ"}, {"lambda", "λ"},
    {"mu", "μ"}, {"mu", "µ"}, {"nu", "ν"}, {"xi", "ξ"}, {"pi", "π"}, {"rho", "ρ"}, {"sigma", "σ"}, {"tau", "τ"},
    {"upsilon", "υ"}, {"phi", "ϕ"}, {"varphi", "φ"}, {"chi", "χ"}, {"psi", "ψ"}, {"omega", "ω"}, {"Gamma", "Γ"},
    {"Delta", "Δ"}, {"Theta", "Θ"}, {"Lambda", "Λ"}, {"Xi", "Ξ"}, {"Pi", "Π"}, {"Sigma", "Σ"}, {"Upsilon", "Υ"},
    {"Phi", "Φ"}, {"Psi", "Ψ"}, {"Omega", "Ω"}, {"ell", "ℓ"}}};
// clang-format on

bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::string word(const std::string& text) {
  for (const Letter& letter : greek) {
    if (text == letter.name || text == letter.glyph) return fmt::format("\\{}", letter.name);
  }
  if (std::any_of(text.begin(), text.end(), [](char c) { return (c & 0x80) != 0; })) {
    return "\\text{" + escape_latex(text) + "}";
  }
  const bool plain = (text.size() == 1 && text != "_") || std::all_of(text.begin(), text.end(), is_digit);
  return plain ? text : "\\mathrm{" + escape_latex(text) + "}";
}

bool has(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

bool is_wide(const std::string& text) { return latex_width(text) > widest_unbroken; }

/// With brackets as tall as what they hold.
std::string bracketed(const std::string& text) {
  if (has(text, "\\frac") || has(text, "\\int") || has(text, "\\begin") || has(text, "\\bigl"))
    return "\\left(" + text + "\\right)";
  return has(text, "(") ? "\\bigl(" + text + "\\bigr)" : "(" + text + ")";
}

/// Lines break only at a sign with blanks around it.
std::string argument(std::string text) {
  if (!is_wide(text)) {
    for (const std::string_view sign : {" + ", " - "}) {
      for (std::size_t at = 0; (at = text.find(sign, at)) != std::string::npos;)
        text.replace(at, sign.size(), 1, sign[1]);
    }
  }
  return bracketed(text);
}

/// Factors side by side, with a thin space beside a word or after a name that might be taken for a function's.
std::string side_by_side(const std::vector<std::string>& factors) {
  const auto is_word = [](const std::string& factor) {
    return !factor.starts_with("\\mathrm{e}^") &&
           (factor.starts_with("\\mathrm") || factor.starts_with("\\text") || factor.starts_with("\\dot{\\mathrm") ||
            factor.starts_with("\\ddot{\\mathrm"));
  };
  std::string text;
  for (std::size_t i = 0; i < factors.size(); ++i) {
    if (i > 0) {
      const std::string &left = factors[i - 1], &right = factors[i];
      const std::size_t last = left.find_last_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");
      const bool ends_in_command = last != std::string::npos && left[last] == '\\';
      if (is_word(left) || is_word(right) || is_digit(right[0])) {
        text += "\\,";
      } else if (ends_in_command && right[0] != '\\' && right[0] != '(') {
        text += ' ';
      }
    }
    text += factors[i];
  }
  return text;
}

bool is_named_function(Op op) { return op >= Op::sin && op <= Op::log && op != Op::exp && op != Op::atan2; }

/// sin²θ, with brackets around an argument that is more than a letter.
std::string named_function(const FormulaNode& node, const std::string& exponent) {
  const std::string_view name = function_name(node.op);
  const std::string command = node.op == Op::log ? "\\ln"
                              : name[0] == 'a'   ? fmt::format("\\arc{}", name.substr(1))
                                                 : fmt::format("\\{}", name);
  const std::string arg = to_latex(node.parts[0]), stem = arg.substr(0, arg.find('_'));
  if (node.parts[0]->kind != Kind::name || has(stem, "\\mathrm") || has(stem, "\\text"))
    return command + exponent + argument(arg);
  return side_by_side({command + exponent, arg});
}

std::string power(const Formula& base, const std::string& exponent) {
  const std::string raised = exponent.empty() ? "" : "^{" + exponent + "}";
  if (base->kind == Kind::call && is_named_function(base->op) && exponent.size() < 3)
    return named_function(*base, raised);
  const std::string text = to_latex(base);
  const bool is_atom = (base->kind == Kind::name && !has(text, "^")) || base->op == Op::call || base->op == Op::table ||
                       base->op == Op::floor;
  const bool bare = is_atom || (exponent.empty() && base->kind != Kind::sum && base->op != Op::integral);
  return (bare ? text : bracketed(text)) + raised;
}

/// A fraction in an exponent has a slash.
std::string exponent_of(const Formula& formula) {
  const Numeral number = numeral(formula->coefficient);
  if (formula->kind != Kind::product || !formula->factors.empty() || number.below.empty()) return to_latex(formula);
  return fmt::format("{}{}/{}", is_negative(formula) ? "-" : "", number.above.empty() ? "1" : number.above,
                     number.below);
}

/// V′ or V_xy.
std::string callee_name(const std::string& name) {
  const std::size_t end = std::min(name.find_first_of("'."), name.size());
  const std::string stem = name_to_latex(name.substr(0, end));
  if (end == name.size() || name[end] == '\'') return stem + name.substr(end);
  std::vector<std::string> variables;
  for (std::size_t at = end; at < name.size(); at = name.find('.', at + 1))
    variables.push_back(name_to_latex(name.substr(at + 1, name.find('.', at + 1) - at - 1)));
  return fmt::format("{{{}}}_{{{}}}", stem, side_by_side(variables));
}

std::string digits(const std::string& text) {
  const std::size_t mark = text.find('e');
  return mark == std::string::npos ? text : text.substr(0, mark) + " \\cdot 10^{" + text.substr(mark + 1) + "}";
}

std::string latex_magnitude(const Formula& term) {
  if (term->kind != Kind::product) return to_latex(term);
  const Numeral number = numeral(term->coefficient);
  std::vector<std::string> above, below;
  // A function's argument has no brackets, so only functions follow it; and a sum alone over or under a bar needs none.
  std::vector<Factor> factors = term->factors;
  std::stable_partition(factors.begin(), factors.end(), [](const Factor& f) { return !is_named_function(f.base->op); });
  const auto count_above =
      std::count_if(factors.begin(), factors.end(), [](const Factor& f) { return f.exponent > 0; });
  const auto count_below = isize(factors) - count_above;
  for (const Factor& factor : factors) {
    const int n = std::abs(factor.exponent);
    const bool alone = factor.exponent > 0 ? count_above == 1 && count_below > 0 && number.above.empty()
                                           : count_below == 1 && number.below.empty();
    (factor.exponent > 0 ? above : below)
        .push_back(alone && n == 1 ? to_latex(factor.base) : power(factor.base, n > 1 ? std::to_string(n) : ""));
  }
  if (below.empty() && !number.below.empty()) {  // a number's fraction stands in front
    above.insert(above.begin(),
                 fmt::format("\\frac{{{}}}{{{}}}", number.above.empty() ? "1" : number.above, number.below));
  } else {
    if (!number.above.empty()) above.insert(above.begin(), digits(number.above));
    if (!number.below.empty()) below.insert(below.begin(), number.below);
  }
  std::string top = above.empty() ? "1" : side_by_side(above);
  if (below.empty()) return top;
  const std::string bottom = side_by_side(below);
  if (!is_wide(top) && !is_wide(bottom)) return fmt::format("\\frac{{{}}}{{{}}}", top, bottom);
  const bool is_bare_sum = above.size() == 1 && std::ranges::any_of(factors, [](const Factor& f) {
                             return f.exponent == 1 && f.base->kind == Kind::sum;
                           });
  if (is_bare_sum) top = bracketed(top);
  if (!is_wide(bottom)) return fmt::format("\\frac{{1}}{{{}}}{}", bottom, top);
  return fmt::format("{}{}^{{-1}}", above.empty() ? "" : top, bracketed(bottom));
}

std::string latex_call(const FormulaNode& node) {
  if (is_named_function(node.op)) return named_function(node, "");
  std::vector<std::string> args;
  args.reserve(node.parts.size());
  for (const Formula& part : node.parts) args.push_back(to_latex(part));
  switch (node.op) {
    case Op::pow: return power(node.parts[0], exponent_of(node.parts[1]));
    case Op::sqrt: return is_wide(args[0]) ? bracketed(args[0]) + "^{1/2}" : "\\sqrt{" + args[0] + "}";
    case Op::exp: return is_wide(args[0]) ? "\\exp" + bracketed(args[0]) : "\\mathrm{e}^{" + args[0] + "}";
    case Op::abs: return "\\left|" + args[0] + "\\right|";
    case Op::floor: return "\\left\\lfloor " + args[0] + "\\right\\rfloor ";
    case Op::table:
      return name_to_latex(node.name) + std::string(args.size() > 1 ? std::stoul(args[1]) : 0, '\'') +
             argument(args[0]);
    case Op::call: return callee_name(node.name) + argument(fmt::format("{}", fmt::join(args, ", ")));
    case Op::integral:
      return fmt::format(R"(\int_{{{}}}^{{{}}} {}\,\mathrm{{d}}{})", args[1], args[2], power(node.parts[3], ""),
                         args[0]);
    case Op::if_less:
    case Op::if_at_most: {
      const std::string test = fmt::format("{} {} {}", args[0], node.op == Op::if_less ? "<" : "\\le", args[1]);
      const std::string cases =
          fmt::format(R"(\begin{{cases}} {} & {} \\ {} & \text{{otherwise}} \end{{cases}})", args[2], test, args[3]);
      return is_wide(cases) ? "\\operatorname{if}" + bracketed(fmt::format("{}, {}, {}", test, args[2], args[3]))
                            : cases;
    }
    default:
      return fmt::format("\\operatorname{{{}}}{}", function_name(node.op),
                         argument(fmt::format("{}", fmt::join(args, ", "))));
  }
}

}  // namespace

std::string escape_latex(const std::string& text) {
  std::string escaped;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const auto letter = std::find_if(greek.begin(), greek.end(), [&](const Letter& each) {
      return text.compare(at, each.glyph.size(), each.glyph) == 0;
    });
    if (letter != greek.end()) {
      escaped += fmt::format("$\\{}$", letter->name);
      at += letter->glyph.size() - 1;
    } else if (std::string_view("_#$%&{}").find(c) != std::string_view::npos) {
      escaped += {'\\', c};
    } else if (c == '\\' || c == '^' || c == '~') {
      escaped += c == '\\' ? "\\textbackslash{}" : c == '^' ? "\\textasciicircum{}" : "\\textasciitilde{}";
    } else {
      escaped += c;
    }
  }
  return escaped;
}

std::string name_to_latex(const std::string& name) {
  const std::size_t primes = name.size() - (name.find_last_not_of('\'') + 1);
  std::string stem = name.substr(0, name.size() - primes), owner;
  std::vector<std::string> subscripts;
  if (const std::size_t dot = stem.find('.'); dot != std::string::npos) {  // e.w1 is omega 1 of e
    owner = name_to_latex(stem.substr(0, dot));
    const bool is_turn = stem.size() == dot + 3 && stem[dot + 1] == 'w' && is_digit(stem.back());
    stem = is_turn ? "omega" + stem.substr(dot + 2) : stem.substr(dot + 1);
  }
  while (stem.back() == ']') {
    const std::size_t open = stem.rfind('[');
    subscripts.insert(subscripts.begin(), stem.substr(open + 1, stem.size() - open - 2));
    stem.erase(open);
  }
  const std::size_t bar = stem.find('_'), tail = stem.find_last_not_of("0123456789") + 1;
  if (bar != std::string::npos && bar > 0 && bar + 1 < stem.size()) {
    subscripts.insert(subscripts.begin(), word(stem.substr(bar + 1)));
    stem.erase(bar);
  } else if (tail > 0 && tail < stem.size()) {
    subscripts.insert(subscripts.begin(), stem.substr(tail));
    stem.erase(tail);
  }
  if (!owner.empty()) subscripts.insert(subscripts.begin(), owner);

  std::string text = word(stem);
  if (primes > 0 && primes < 4) text = "\\" + std::string(primes, 'd') + "ot{" + text + "}";
  if (!subscripts.empty()) text += fmt::format("_{{{}}}", fmt::join(subscripts, ","));
  return primes < 4 ? text : fmt::format("{}^{{({})}}", text, primes);
}

std::string to_latex(const Formula& formula) {
  switch (formula->kind) {
    case Kind::name: return name_to_latex(formula->name);
    case Kind::call: return latex_call(*formula);
    case Kind::product: return (is_negative(formula) ? "-" : "") + latex_magnitude(formula);
    default: break;
  }
  std::string text;
  for (const Formula& term : formula->parts) {
    text += text.empty() ? to_latex(term) : (is_negative(term) ? " - " : " + ") + latex_magnitude(term);
  }
  return text;
}

}  // namespace appell::algebra

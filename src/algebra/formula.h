// An expression as it will be printed: a tree whose terms and factors are in their final order.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "algebra/graph.h"

namespace appell::algebra {

struct FormulaNode;
using Formula = std::shared_ptr<const FormulaNode>;

struct Factor {
  Formula base;
  int exponent = 1;
};

struct FormulaNode {
  enum class Kind { name, sum, product, call };

  Kind kind = Kind::product;
  std::string name;             ///< also of the table or the callee that a call calls
  Rational coefficient = 1;     ///< of a product; a number is a product with no factors
  std::vector<Factor> factors;  ///< of a product
  std::vector<Formula> parts;   ///< a sum's terms or a call's arguments; a table's second is the order of a derivative
  Op op = Op::number;           ///< what a call calls, `pow` included
  Tier tier = Tier::parameter;  ///< of what is transcribed, the highest that it reads: factors are in that order
  int size = 0;                 ///< how many names, numbers and functions there are to read
};

Formula name_formula(std::string name);
Formula number_formula(const Rational& value);
/// Merges products within the product, and a lone factor stands for itself.
Formula product_formula(Rational coefficient, const std::vector<Factor>& factors);
/// Merges sums within the sum, negated ones too.
Formula sum_formula(const std::vector<Formula>& terms);
Formula call_formula(Op op, std::vector<Formula> args);
Formula negated(const Formula& formula);
bool is_negative(const Formula& formula);

/// A coefficient's magnitude as it is written: 0.35 over nothing, or 17 over 6. An empty string stands for 1.
struct Numeral {
  std::string above, below;
};
Numeral numeral(const Rational& value);
int numeral_size(const Rational& value);

Tier top_tier(Expr e);
/// The formula of one node as it stands, from those of its arguments.
Formula transcribe(Expr e, const std::vector<Formula>& args);

/// In the model language. It parses back to the same value.
std::string to_text(const Formula& formula);
/// For LaTeX's mathematics mode, with amsmath.
std::string to_latex(const Formula& formula);
/// Any name of the language, such as `theta1''` or `m_rod[2]`.
std::string name_to_latex(const std::string& name);
/// About how wide LaTeX sets this mathematics, in ems.
double latex_width(std::string_view latex);
/// Prose, with all that is special to LaTeX escaped.
std::string escape_latex(const std::string& text);

}  // namespace appell::algebra

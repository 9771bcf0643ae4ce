// The sizes that a formula gives to its own value and to its variables. They follow the model's units, and do not
// depend on where a position, a state or time has its zero.
#pragma once

#include "algebra/evaluate.h"

namespace appell::algebra {

/// A sum is read as an offset, which is affine in the positions, the states and time, plus other terms. Only the
/// offset's whole value counts, since a shift of origin moves its parts: in x − x0 + l sin q the terms are x − x0 and
/// l.
class Sizes {
 public:
  explicit Sizes(Values values) : value_(std::move(values)) {}

  double value(Expr e) { return value_(e); }
  /// The greatest term, with sines, cosines and tables at their amplitudes.
  double terms(Expr e);
  /// The greatest term that no choice of the variables makes small, such as l² in x² + y² − l²; 0 if there is none.
  double amplitude(Expr e);
  /// The likely error of the value, from the rounding of each variable and each operation (Higham 2002, section 3.3).
  /// It is the only size that grows with the distance from the origin.
  double rounding(Expr e) { return of(e).rounding; }

  /// What sets a variable's span, besides the changes that are given.
  enum class Limits {
    slopes,     ///< nothing, and the changes are taken as small: a span is a change over a slope
    angles,     ///< a radian in the argument of a sine, a cosine or a tangent
    functions,  ///< any function's argument: a radian, an e-fold, the distance to a pole, the width of a table
  };
  /// For each symbol, the least change of it that changes one of the roots by that root's entry of `changes`, or that
  /// meets a limit. A change of 0, or none, asks nothing. A symbol that nothing limits is left out.
  std::map<Expr, double> spans(const Exprs& roots, const std::vector<double>& changes, Limits limits);

 private:
  struct Size {
    double offset = 0;
    bool offset_moves = false;
    double rest = 0, rest_amplitude = 0, rounding = 0;
  };

  Size of(Expr root);
  Size of_term(Expr e, const Node& node);
  double carried_rounding(Expr e, const Node& node);
  [[nodiscard]] Expr chosen(const Node& node);
  double span_of_argument(const Node& node, int i, double span, Limits limits);

  Evaluator value_;
  Memo<Size> sizes_;
};

}  // namespace appell::algebra

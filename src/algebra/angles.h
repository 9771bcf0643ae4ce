// Chooses the angles whose sines and cosines become variables of the readable form.
//
// The sums of angles that occur are preferred to their parts: on a planar chain, each further link would else cost
// five times more.
#pragma once

#include <map>

#include "algebra/expr.h"

namespace appell::algebra {

/// Integer multiples of each angle of the basis.
using Frequency = std::vector<int>;

class AngleBasis {
 public:
  /// Parts serve better than sums where quotients are to cancel.
  enum class Of { sums, parts };

  /// From the arguments of all sines, cosines and tangents.
  AngleBasis(const Exprs& angles, Of kind);

  [[nodiscard]] bool has_sums() const;

  /// An argument as Σ frequency[i] × (angle i) + quarters × π/2.
  struct Split {
    Frequency frequency;
    int quarters = 0;
  };
  [[nodiscard]] const Split& split(Expr angle) const { return splits_.at(angle); }
  [[nodiscard]] int size() const { return isize(basis_); }
  /// Σ frequency[i] × (angle i) in the model's own terms, by order of declaration.
  [[nodiscard]] std::vector<std::pair<Expr, Rational>> expand(const Frequency& frequency) const;

 private:
  using Vector = std::vector<Rational>;
  bool try_basis(const std::map<Expr, Vector>& angles, const std::vector<Vector>& candidates);

  std::vector<std::pair<Expr, Rational>> atoms_;  // a product such as w*t, and its unit
  std::vector<Vector> basis_;                     // in those units
  std::map<Expr, Split> splits_;
};

}  // namespace appell::algebra

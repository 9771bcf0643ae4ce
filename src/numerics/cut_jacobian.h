// A Jacobian that is kept sparse by cuts: quantities between its variables and its results, each of which has a column
// and a row of its own. Those come last. A cut's row reads the variables and earlier cuts, and ends in −1 for itself.
#pragma once

#include "numerics/sparse_row_space.h"

namespace appell::numerics {

struct CutJacobian {
  SparseMatrix matrix;
  int cuts = 0;

  [[nodiscard]] int results() const { return matrix.rows() - cuts; }
  [[nodiscard]] int variables() const { return matrix.cols - cuts; }
  /// Of these results by these variables, with all its cuts.
  [[nodiscard]] CutJacobian part(std::vector<int> rows, std::vector<int> columns) const;
  /// With each result divided by its size, and each variable in its unit.
  [[nodiscard]] CutJacobian scaled(Vector sizes, Vector units) const;
  /// With no cuts.
  [[nodiscard]] SparseMatrix plain() const;
  [[nodiscard]] Vector times(Vector change) const;
};

/// Newton's steps for a Jacobian in natural units. Where that is singular they are short ones.
class NewtonSteps {
 public:
  /// A row that adds less than this share of the greatest entry counts as dependent.
  void factor(const CutJacobian& jacobian, double least_slope);
  /// The change of the variables that changes the results by these.
  Vector operator()(Vector sides);

 private:
  LeastNorm space_;
  int variables_ = 0, rows_ = 0;
};

/// Whether some mean of two Jacobians is singular: then J₀⁻¹J₁ has a negative eigenvalue. Arnoldi's method finds the
/// few that are far from 1.
bool passes_singular(NewtonSteps& before, const CutJacobian& after);

}  // namespace appell::numerics

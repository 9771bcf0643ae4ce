// Contact forces x and the motions u = W x + b that go with them: accelerations, or for impulses, velocities.
#pragma once

#include <optional>

#include "numerics/cones.h"

namespace appell::numerics {

class ContactProblem {
 public:
  Matrix W;  ///< it is not symmetric where sliding friction follows a normal force
  Cones cones;
  /// Of each row: what its diagonal entry would be with no constraint, beside which that may be rounding.
  Vector mobilities;

  /// Brings W to natural sizes, in which every force counts as the root of its work. Call it before all below.
  void scale();
  /// A force over its row's unit is in those sizes, and so is a motion times it.
  [[nodiscard]] const Vector& units() const { return units_; }

  /// For u = 0, whatever the cones are. With no rank given, it finds one, and returns it.
  int factor(std::optional<int> rank = std::nullopt);
  /// The x of least norm.
  void solve(const Vector& b, Vector& x);
  /// Where that is not unique, takes the one of least norm within the cones, if there is any.
  void distribute(Vector& x);
  /// How many more forces there are than the motion decides, leaving aside parts of one friction that do the same.
  [[nodiscard]] int redundancy() const;

  /// By Signorini's and Coulomb's laws: a normal force acts only where its u is 0, which is never negative; and
  /// friction keeps its u at 0 or else opposes it, at its limit. Nothing if no solution is found.
  [[nodiscard]] std::optional<Vector> solve_coulomb(const Vector& b) const;

 private:
  void take_unit(int first, int count);

  Vector units_, sides_;
  int rank_ = 0;
  RowSpace rows_, forces_;  // of W, and of its independent rows in the forces themselves
  Matrix independent_;
  /// The last that `distribute` has solved: a body at rest poses the same one again and again.
  struct Distribution {
    Cones cones;
    Matrix basis;
    Vector least, within;
  } last_;
};

}  // namespace appell::numerics

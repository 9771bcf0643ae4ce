// How the velocities answer an impulse: M⁻¹, under the constraints. A tree of bodies has sparse factors for that.
#pragma once

#include "numerics/impulse_problem.h"
#include "numerics/tree_factors.h"
#include "runtime/impulse_solver.h"

namespace appell::runtime {

class Mobility {
 public:
  Mobility(const mechanics::Residual& residual, Workspace& workspace);
  void attach(Workspace& workspace);

  /// The next factorization takes natural sizes anew.
  void restart() { has_sizes_ = false; }
  /// At the workspace's present values.
  void factor();
  [[nodiscard]] double inertia(int j) const {
    return by_tree_ ? masses_.last_results()[diagonal_[j]] : solver.inertia(j);
  }
  /// Turns a generalized impulse into the change of the velocities.
  void respond(double* impulse);
  /// Gives a problem its rows and responses, for impulses along these.
  void pose(const SparseMatrix& G, ImpulseProblem& problem);
  /// Turns that problem's w into the change of the velocities.
  void finish(Vector& w) const;
  /// Moves the workspace's positions as these velocities would in this time, to first order.
  void displace(const double* velocities, double time);

  ImpulseSolver solver;

 private:
  Workspace* workspace_;
  int positions_, n_;
  std::optional<TreeFactors> tree_;
  jit::Routine masses_, kinematics_;
  std::vector<int> diagonal_;  // among the masses
  bool has_sizes_ = false, by_tree_ = false;
  Vector scratch_;
};

}  // namespace appell::runtime

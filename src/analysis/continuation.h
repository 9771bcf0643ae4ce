// Follows one branch of equilibria, F(x, p) = 0, as a parameter p moves (Allgower and Georg 1990).
//
// Newton's method takes each step from the last position. The step is halved until it is plain that both ends are on
// one branch: the tangent at each end predicts the chord, and the Jacobian has not passed through a singular one.
#pragma once

#include "analysis/equilibrium.h"

namespace appell::analysis {

class Continuation {
 public:
  /// `statics` is at an equilibrium. Its last varied parameter is p. `proceed` is asked before each step.
  Continuation(Statics& statics, std::function<bool()> proceed);

  enum class Outcome { arrived, stopped, branch_ends };
  /// Leaves the statics at the last equilibrium on the way. `span` is the length of the whole range of p.
  Outcome walk(double to, double span);
  /// Checks the equilibrium and settles its loads, as `Statics::solve` does.
  void settle(const text::Notify& notify);
  [[nodiscard]] double parameter() const { return statics_.varied().back(); }

 private:
  bool step(double to, bool may_bifurcate);
  bool step_over_corner(double to);
  void aim(double to);
  void set_parameter(double value);
  bool converge(Vector& first_change);
  bool clear_rounding();
  [[nodiscard]] Vector position() const;
  void move_to(const Vector& position);
  /// Of a change in natural units, its greatest part that can tell one branch from another.
  [[nodiscard]] double length(const Vector& change) const;

  Statics& statics_;
  std::function<bool()> proceed_;
  Vector peak_units_, peak_sizes_;  // the greatest so far
  std::vector<int> telling_;        // of the variables in use: all but the loads in which the equations are linear
};

}  // namespace appell::analysis

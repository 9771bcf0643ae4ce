// Limits at a singular position, along the branch that the start's motion takes.
//
// There the constraints lose rank, so the equations of motion leave the accelerations open. On the branch they are
// smooth. So they are computed at states on the branch to either side, a distance s away, and the means of each pair
// are extrapolated to s = 0 (Ridders 1982). The differences of the pairs show a pole, as a constraint's force may have.
#pragma once

#include "runtime/dynamics.h"
#include "runtime/projection.h"

namespace appell::runtime {

class BranchLimit {
 public:
  /// What is wanted of the workspace's values, once they hold a state and its unknowns.
  using Quantities = std::function<Vector()>;

  BranchLimit(const mechanics::Residual& residual, Dynamics& dynamics, Projection& projection)
      : residual_(residual), dynamics_(&dynamics), projection_(&projection) {}
  void attach(Dynamics& dynamics, Projection& projection) {
    dynamics_ = &dynamics;
    projection_ = &projection;
  }

  enum class Start { regular, has_limit, has_none };
  /// Judges a start at which the dynamics has been solved. If that has a limit, the dynamics gives it from now on.
  Start take(const Vector& start);

  /// Whether the last start was singular.
  [[nodiscard]] bool is_singular() const { return singular_; }
  /// Whether this is that start, and some multiplier has no limit there.
  [[nodiscard]] bool lacks_multipliers(double t, const Vector& y) const { return unbounded_ && t == 0 && y == start_; }
  /// The limits of these quantities, and NaN for each that has none. `sizes` gives the sizes of their terms, when the
  /// workspace's values hold the sizes of the unknowns.
  Vector limits(const Quantities& quantities, const Quantities& sizes);

 private:
  /// The states y₀ + s·slope + s²·bend, at the times s·pace.
  struct Path {
    Vector slope, bend;
    double pace = 1;
  };
  struct State {
    double t = 0;
    Vector y;
  };

  [[nodiscard]] State along(const Path& path, double s) const;
  [[nodiscard]] Path path_of(const Vector& rates);
  /// How far the path goes while the constraints' rows change by a fair share. Nothing if they never change.
  std::optional<double> span_of(const Path& path);
  /// Finds the pairs of states on the branch. Returns whether the rows are more independent there than at the start.
  bool lay_pairs(const Path& path, double span);
  Start find(const Vector& rates);
  Vector unknown_limits();
  void return_to_start();

  const mechanics::Residual& residual_;
  Dynamics* dynamics_;
  Projection* projection_;
  Vector start_;
  int rank_ = 0;  // at the start
  double regularity_ = 1;
  bool singular_ = false, unbounded_ = false;
  std::vector<std::array<State, 2>> pairs_;  // ahead and behind, from the farthest inward
};

}  // namespace appell::runtime

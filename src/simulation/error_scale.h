// What the error of a step is measured against: for each number of the state, its own motion so far. So no unit and no
// origin matters, and a small motion keeps its digits beside a large one. Nothing is asked that rounding cannot give.
#pragma once

#include "simulation/arguments.h"

namespace appell::simulation {

/// A size fades by this at each step, so that a spike does not loosen the rest of the run;
constexpr double size_fading = 0.9;
/// but not below this share of its peak, so that a motion that has died away is not followed for ever.
constexpr double least_size_share = 1e-4;
/// Of a number's value: what storing it may lose.
constexpr double storage_rounding = 4e-16;

/// For each number of the state.
struct MotionSizes {
  Vector start, recent, peak;
  Vector floor;           ///< the error that is allowed at any tolerance
  double floor_step = 0;  ///< for which that was measured

  explicit MotionSizes(const Vector& y = {}) : start(y), recent(y.size()), peak(y.size()), floor(y.size()) {}

  /// Whether the floor matters, and steps have grown to h since: the run may have left a place where rounding was
  /// large.
  [[nodiscard]] bool has_stale_floor(double h, double tolerance) const;
};

class ErrorScale {
 public:
  ErrorScale(CompiledModel& compiled, Arguments& arguments);
  void attach(CompiledModel& compiled, Arguments& arguments) {
    compiled_ = &compiled;
    arguments_ = &arguments;
  }

  /// How far number i has moved if it is y. A position swings about half as far as it gets from its start. Any other
  /// number has a zero of its own, and is as small as it is near to that or to its start.
  [[nodiscard]] double size(const MotionSizes& sizes, int i, double y) const {
    const double away = std::abs(y - sizes.start[i]);
    return std::max(sizes.recent[i], i < positions_ ? away / 2 : std::min(away, std::abs(y)));
  }
  /// The error that each number may have at y.
  void allowed(const MotionSizes& sizes, const Vector& y, double tolerance, Vector& result) const;
  /// The greatest part of a change at (t, y), in units of what is allowed. A number that has only just begun to move,
  /// as t¹⁰ does, has no digit right in its first step however short; `forgives` leaves those out.
  double measure(const MotionSizes& sizes, double t, const Vector& y, const Vector& change, double tolerance,
                 bool forgives);
  /// After a step to y.
  void accept(MotionSizes& sizes, const Vector& y) const;

  /// Measures the floor for steps of about h from (t, y), where the rates are f: the rounding of the rates, and that of
  /// the greatest motion, as the inertias compare them.
  void find_floor(MotionSizes& sizes, double t, const Vector& y, const Vector& f, double h);
  /// The spectral radius of ∂y′/∂y there, by the power method on differences.
  double fastest_rate(const MotionSizes& sizes, double t, const Vector& y, double tolerance);

 private:
  void add_peers(MotionSizes& sizes, const Vector& y, const Vector& f, double h);

  CompiledModel* compiled_;
  Arguments* arguments_;
  int positions_;
  std::vector<std::vector<int>> movers_;  // of each position: the velocities that its rate reads, by their place in y
  std::vector<std::vector<int>> fields_;  // the like coordinates along each rod, and their rates, by their place in y
  jit::Routine inertias_;
  Vector point_, rates_, other_, excess_;
};

}  // namespace appell::simulation

// The limiter for singular positions. Within a distance d of one, rounding grows as 1/d³. So when one is near, a step
// aims to have it midway between two stages, rather than creep up on it.
#pragma once

#include <cmath>

namespace appell::simulation {

/// A regularity is 1 far from a singular position, and 0 at one.
class SingularPassage {
 public:
  /// The step to take, where the error allows h.
  [[nodiscard]] double step(double h) const;
  /// In passing, no step can be more exact than rounding allows there.
  [[nodiscard]] double tolerance(double wanted, double regularity) const;

  /// A step of length h took the regularity from `before` to `after`.
  void note(double before, double after, double h);
  /// The last step was cut short by so much.
  void take_back(double time) { time_left_ += time; }
  /// The motion has changed its course.
  void forget() { time_left_ = INFINITY; }

 private:
  double time_left_ = INFINITY;
  bool passing_ = false;
  int lingering_ = 0;
};

}  // namespace appell::simulation

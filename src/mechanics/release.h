// A system in which some joints are released: each of their frames has six more freedoms, which stand still.
#pragma once

#include "mechanics/system.h"

namespace appell::mechanics {

class Release {
 public:
  Release(const System& whole, const std::vector<int>& frames);

  /// Its first velocities are those of the whole.
  System& system() { return *system_; }
  /// Puts in that the released joints stand still.
  Expr held(Expr e) { return held_(e); }
  /// Of generalized forces on all its velocities, the part on a frame: in world axes, about the frame's origin.
  Spatial load_on(int frame, const Exprs& forces);
  /// The reverse: adds such a load to them.
  void add_load(int frame, const Spatial& load, Exprs& forces) const;

 private:
  /// Three shifts along the parent's axes, then three turns about the frame's own.
  [[nodiscard]] std::pair<Mat3, Mat3> axes(int frame) const;

  const System& whole_;
  model::Model model_;
  std::map<int, int> firsts_;  // of each frame's six, among the velocities
  std::optional<System> system_;
  algebra::Rewriter held_ = algebra::zeroing({});
};

}  // namespace appell::mechanics

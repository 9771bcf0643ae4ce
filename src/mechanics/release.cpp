#include "mechanics/release.h"

namespace appell::mechanics {

using namespace algebra;

Release::Release(const System& whole, const std::vector<int>& frames) : whole_(whole), model_(whole.model) {
  Exprs still;
  for (const int frame : frames) {
    firsts_[frame] = isize(model_.velocities);
    for (int i = 0; i < 6; ++i) {
      const Expr release = make_symbol("release", Tier::position, model::Role::coordinate);
      model_.positions.push_back(release);
      model_.velocities.push_back(prime(release));
      append(still, Exprs{release, prime(release), prime(release, 2)});
      if (i < 3) {
        model_.frames[frame].at[i] += release;
      } else {
        model_.frames[frame].rotate.push_back(model::turn_about(identity()[i - 3], release));
      }
    }
  }
  Resolution resolution = whole.resolution;
  resolution.released = true;
  system_.emplace(model_, resolution);
  held_ = zeroing(still);
}

std::pair<Mat3, Mat3> Release::axes(int frame) const {
  return {whole_.kinematics.pose(model_.frames[frame].parent).R_WF, whole_.kinematics.pose(frame).R_WF};
}

Spatial Release::load_on(int frame, const Exprs& forces) {
  Spatial load;
  for (int i = 0; i < 6; ++i) (i < 3 ? load.linear[i] : load.angular[i - 3]) = held_(forces[firsts_.at(frame) + i]);
  const auto [R_WP, R_WF] = axes(frame);
  return {R_WP * load.linear, R_WF * load.angular};
}

void Release::add_load(int frame, const Spatial& load, Exprs& forces) const {
  const auto [R_WP, R_WF] = axes(frame);
  const Vec3 force = transpose(R_WP) * load.linear, torque = transpose(R_WF) * load.angular;
  for (int i = 0; i < 6; ++i) forces[firsts_.at(frame) + i] += i < 3 ? force[i] : torque[i - 3];
}

}  // namespace appell::mechanics

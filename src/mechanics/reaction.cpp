#include "mechanics/reaction.h"

#include "mechanics/recursive.h"

namespace appell::mechanics {

using namespace algebra;

Spatial joint_reaction(const System& system, int frame) {
  // Three shifts along the parent's axes, then three turns about the frame's own.
  model::Model model = system.model;
  Exprs still;
  for (int i = 0; i < 6; ++i) {
    const Expr release = make_symbol("release", Tier::position, model::Role::coordinate);
    model.positions.push_back(release);
    model.velocities.push_back(prime(release));
    append(still, Exprs{release, prime(release), prime(release, 2)});
    if (i < 3) {
      model.frames[frame].at[i] += release;
    } else {
      model.frames[frame].rotate.push_back(model::turn_about(identity()[i - 3], release));
    }
  }
  System released(model, system.resolution);
  const Exprs balance = Recursion(released).balance(), held = released.constraint_terms();
  Rewriter at_rest = zeroing(still);
  Spatial load;
  for (int i = 0, j = isize(system.velocities); i < 6; ++i, ++j) {
    (i < 3 ? load.linear[i] : load.angular[i - 3]) = at_rest(balance[j] + held[j]);
  }
  const Kinematics& kinematics = system.kinematics;
  return {kinematics.pose(model.frames[frame].parent).R_WF * load.linear, kinematics.pose(frame).R_WF * load.angular};
}

}  // namespace appell::mechanics

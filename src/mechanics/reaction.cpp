#include "mechanics/reaction.h"

#include "mechanics/recursive.h"
#include "mechanics/release.h"

namespace appell::mechanics {
namespace {

using namespace algebra;
using model::Role;

/// All through which a statement may act on a frame.
Exprs acting_expressions(const model::Model& model) {
  Exprs all;
  for (const model::Load& load : model.loads) append(all, load.flows);
  for (const auto* list : {&model.kinetic, &model.potentials, &model.dissipations}) {
    for (const model::Quantity& given : *list) all.push_back(given.values[0]);
  }
  for (const model::Constraint& constraint : model.constraints) append(all, constraint.values);
  for (const model::Contact& contact : model.contacts) {
    for (const model::Contact::Point& point : contact.points) {
      all.push_back(point.gap);
      append(all, point.slip);
    }
  }
  for (const model::Continuum& continuum : model.continua) append(all, continuum.at);
  for (const model::Frame& frame : model.frames) {
    append(all, frame.at);
    for (const model::Turn& turn : frame.rotate) {
      for (const Vec3& part : {turn.R[0], turn.R[1], turn.R[2], turn.spin}) append(all, part);
    }
  }
  return all;
}

/// Whether something acts on each frame.
std::vector<bool> frames_acted_on(const model::Model& model) {
  std::vector<bool> acted_on(model.frames.size());
  Exprs pending = symbols_of(acting_expressions(model), tiers(Tier::waiting));
  std::set<Expr> seen;
  while (!pending.empty()) {
    const Expr symbol = pending.back();
    pending.pop_back();
    if (!seen.insert(symbol).second) continue;
    const int index = symbol.symbol().tag.index;
    Expr meaning;
    switch (model::role_of(symbol)) {
      case Role::origin:
      case Role::axes:
      case Role::omega: acted_on[index] = true; break;
      case Role::speed_value: meaning = model.speeds[index].value.value_or(0); break;
      case Role::state: meaning = model.states[index].value.value_or(0); break;
      case Role::deferred: meaning = model.deferred[index]; break;
      case Role::partial: meaning = Expr::from_id(index); break;
      case Role::operation: meaning = model.operations[index].f; break;
      default: acted_on.assign(acted_on.size(), true);  // a total reads them all
    }
    append(pending, symbols_of(meaning, tiers(Tier::waiting)));
  }
  acted_on[0] = false;
  return acted_on;
}

std::map<int, Spatial> released_reactions(const System& system) {
  const std::vector<bool> acted_on = frames_acted_on(system.model);
  std::vector<int> frames;
  for (int frame = 1; frame < isize(acted_on); ++frame) {
    if (acted_on[frame]) frames.push_back(frame);
  }
  std::map<int, Spatial> reactions;
  if (frames.empty()) return reactions;
  Release release(system, frames);
  Exprs balance = Recursion(release.system()).balance();
  std::ranges::transform(balance, release.system().constraint_terms(), balance.begin(), std::plus<>());
  for (const int frame : frames) reactions[frame] = release.load_on(frame, balance);
  return reactions;
}

}  // namespace

std::vector<Spatial> joint_reactions(System& system) {
  const std::vector<model::Frame>& frames = system.model.frames;
  Kinematics& kinematics = system.kinematics;
  std::vector<Spatial> reactions(frames.size());
  const ExprMatrix resistances = Recursion(system).resistances(system.gravity);
  for (int i = 0; i < isize(resistances); ++i) {
    const MassElement& element = system.elements[i];
    const Mat3& R_WF = kinematics.pose(element.frame).R_WF;
    const Placement X_WL{R_WF, element.central_link ? R_WF * element.com : Vec3{}};
    reactions[element.frame] = reactions[element.frame] + X_WL.hand_down(spatial(resistances[i]));
  }
  const std::map<int, Spatial> released = released_reactions(system);
  for (int frame = isize(frames) - 1; frame > 0; --frame) {
    if (released.contains(frame)) reactions[frame] = released.at(frame);
    const int parent = frames[frame].parent;
    const Vec3 p_PF_W =
        kinematics.pose(parent).R_WF * each([&](Expr e) { return kinematics.resolve(e); }, frames[frame].at);
    reactions[parent] = reactions[parent] + Placement{identity(), p_PF_W}.hand_down(reactions[frame]);
  }
  return reactions;
}

}  // namespace appell::mechanics

#include "runtime/contact_states.h"

#include <algorithm>
#include <cmath>

namespace appell::runtime {
namespace {

using Law = ContactForces::Law;

/// Of a touch's size: a force or an acceleration that is only rounding.
constexpr double load_rounding = 1e-12;
/// And one by which the forces of the chosen states plainly break a law.
constexpr double plain_breach = 1e-10;
/// How often a flat rim turns its points to the centre of pressure, and a turn that is not worth making.
constexpr int most_aimings = 60;
constexpr double least_turn = 1e-9;
constexpr int rim_points = 4;

bool obeys_laws(ContactForces& forces) {
  return std::ranges::all_of(forces.touches(), [&](const Touch& touch) {
    const Loads loads = forces.loads(touch);
    const double rounding = load_rounding * touch.size;
    return (!forces.rows.points[touch.point].is_one_sided() || loads.normal >= -rounding) && loads.grip >= -rounding &&
           std::abs(loads.parting) <= rounding && loads.slipping <= rounding;
  });
}

bool opens(const ContactForces& forces, const Touch& touch) {
  const Loads loads = forces.loads(touch);
  return forces.rows.points[touch.point].is_one_sided() &&
         loads.parting > std::max(load_rounding * touch.size, loads.normal);
}

bool slips(const ContactForces& forces, const Touch& touch) {
  const Loads loads = forces.loads(touch);
  return loads.slipping > std::max(load_rounding * touch.size, loads.grip);
}

/// Friction opposes it, and is known to more digits than a slip that has only begun.
void aim_slip(const ContactForces& forces, const Workspace& workspace, Touch& touch) {
  const ContactPoint& point = forces.rows.points[touch.point];
  Eigen::Vector3d friction = Eigen::Vector3d::Zero(), slip = friction;
  for (int k = 0; k < point.slips(); ++k) {
    friction[k] = -workspace.values[point.forces[point.first_slip + k]];
    slip[k] = forces.acceleration(point, point.first_slip + k).first;
  }
  const bool by_friction = friction.norm() / touch.friction_unit > slip.norm() * touch.friction_unit;
  Eigen::Map<Eigen::Vector3d>(touch.direction.data()) = by_friction ? friction.normalized() : slip.normalized();
  touch.state = ContactState::sliding;
}

/// Each that breaks away under its static coefficient gets the lesser one, and that may make others break away.
bool solve_with_breakaways(Dynamics& dynamics) {
  ContactForces& forces = dynamics.contacts();
  for (bool breaks = true; breaks;) {
    if (!dynamics.solve_contacts(Law::coulomb)) return false;
    breaks = false;
    for (int k = 0; k < isize(forces.touches()); ++k) {
      Touch& touch = forces.touch(k);
      const ContactPoint& point = forces.rows.points[touch.point];
      if (touch.has_slipped || !slips(forces, touch) || opens(forces, touch) || point.friction >= point.static_friction)
        continue;
      breaks = touch.has_slipped = true;
    }
  }
  return true;
}

/// A disk bears on its whole rim, and four points only on a square. They are as good where one of them lies towards
/// the centre of pressure. Returns whether it has turned any.
bool aim_rims(ContactForces& forces, Workspace& workspace) {
  bool has_turned = false;
  const std::vector<Touch>& touches = forces.touches();
  for (int k = 0; k + rim_points <= isize(touches); ++k) {
    const ContactPoint& first = forces.rows.points[touches[k].point];
    const std::optional<model::Contact::Rim>& rim = first.contact->rim;
    if (!rim || first.about->is_spare || touches[k + rim_points - 1].point != touches[k].point + rim_points - 1)
      continue;
    // A point that lifts counts as a pull, so that the rim ends up tipping about the very point that bears it.
    std::array<double, rim_points> pressures{};
    double load = 0;
    for (int i = 0; i < rim_points; ++i) {
      const Loads loads = forces.loads(touches[k + i]);
      pressures[i] = (loads.normal - loads.parting / 2) * touches[k + i].normal_unit;
      load += loads.normal * touches[k + i].normal_unit;
    }
    const double along = pressures[0] - pressures[2], across = pressures[1] - pressures[3],
                 length = std::hypot(along, across);
    if (!(load > 0) || std::min(std::abs(along), std::abs(across)) <= least_turn * std::max(load, length)) continue;
    const double x = workspace[rim->aim[0]], y = workspace[rim->aim[1]];
    lay_rim(workspace, *rim, std::array{(along * x - across * y) / length, (along * y + across * x) / length});
    has_turned = true;
  }
  return has_turned;
}

/// Where rows all but depend on each other, forces far from those that were `found` may hold the same states, and lie
/// outside the cones. Then the point whose law fails first on the way to them gives way. Returns whether one has.
bool give_way(Dynamics& dynamics, Workspace& workspace, std::vector<Loads>& found) {
  ContactForces& forces = dynamics.contacts();
  if (!forces.acts() || !dynamics.solve_contacts(Law::held)) return false;
  std::vector<Touch> touches = forces.touches();
  std::tuple<double, int, bool> first{INFINITY, -1, false};
  for (int k = 0; k < isize(touches); ++k) {
    const Loads held = forces.loads(touches[k]);
    const auto try_law = [&](double before, double after, bool is_normal) {
      if (after < -plain_breach * touches[k].size)
        first = std::min(first, {before / (std::abs(before) - after), k, is_normal});
    };
    if (forces.rows.points[touches[k].point].is_one_sided()) try_law(found[k].normal, held.normal, true);
    try_law(found[k].grip, held.grip, false);
  }
  const auto [share, k, is_normal] = first;
  if (k < 0) return false;
  if (is_normal) {
    touches.erase(touches.begin() + k);
    found.erase(found.begin() + k);
  } else {
    aim_slip(forces, workspace, touches[k]);
  }
  forces.set_touches(std::move(touches));
  return true;
}

bool choose_among(Dynamics& dynamics, Workspace& workspace, const std::vector<Touch>& resting) {
  ContactForces& forces = dynamics.contacts();
  for (int aimings = 0;; ++aimings) {
    forces.set_touches(resting);
    if (resting.empty() || (dynamics.solve_contacts(Law::held) && obeys_laws(forces))) return true;
    if (!solve_with_breakaways(dynamics)) return false;
    if (aimings == most_aimings || !aim_rims(forces, workspace)) break;
  }
  std::vector<Touch> acting;
  std::vector<Loads> found;
  for (Touch touch : forces.touches()) {
    if (opens(forces, touch)) continue;
    found.push_back(forces.loads(touch));
    if (slips(forces, touch)) aim_slip(forces, workspace, touch);
    touch.has_slipped = false;
    acting.push_back(touch);
  }
  forces.set_touches(std::move(acting));
  while (give_way(dynamics, workspace, found)) continue;
  return true;
}

}  // namespace

void lay_rim(Workspace& workspace, const model::Contact::Rim& rim, const std::optional<std::array<double, 2>>& aim) {
  workspace[rim.flat] = aim ? 1 : 0;
  for (int k = 0; k < 2; ++k) workspace[rim.aim[k]] = aim ? (*aim)[k] : 0;
}

double pull_on(Dynamics& dynamics, int point) {
  ContactForces& forces = dynamics.contacts();
  const auto [acceleration, terms] = forces.acceleration(forces.rows.evaluate(point, true), 0);
  return -acceleration > load_rounding * terms ? -acceleration : 0;
}

bool choose_states(Dynamics& dynamics, Workspace& workspace, std::vector<Touch> resting) {
  ContactForces& forces = dynamics.contacts();
  const auto solves = [&] { return dynamics.unknowns(std::abs(workspace.values[0]), workspace.state()); };
  // A bounce or a stop that bears no load stays open, so that a long row of touching balls costs no solve.
  const auto is_unwritten = [&](const Touch& touch) { return forces.rows.points[touch.point].contact->is_unwritten(); };
  std::vector<Touch> written = resting;
  std::erase_if(written, is_unwritten);
  const bool has_forces = choose_among(dynamics, workspace, written);
  if (written.size() == resting.size()) return has_forces && (solves() || !forces.acts());
  const auto is_pressed = [&](const Touch& touch) { return is_unwritten(touch) && pull_on(dynamics, touch.point) > 0; };
  if (has_forces && solves() && std::ranges::none_of(resting, is_pressed)) return true;
  if (!choose_among(dynamics, workspace, resting) || !solves()) return false;
  resting = forces.touches();
  std::erase_if(resting, [&](const Touch& touch) { return is_unwritten(touch) && forces.loads(touch).normal <= 0; });
  forces.set_touches(std::move(resting));
  return solves();
}

}  // namespace appell::runtime

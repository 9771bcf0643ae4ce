#include "analysis/rest.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/equilibrium.h"
#include "mechanics/contact.h"
#include "mechanics/statics.h"
#include "model/smooth.h"
#include "runtime/contact_states.h"
#include "runtime/time_stepper.h"

namespace appell::analysis {
namespace {

using namespace algebra;
using model::Contact;

/// Of its terms: a gap that touches. And the tilt below which a rim lies flat.
constexpr double touching_gap = 1e-9, lying_tilt = 1e-6;
/// Of a position's unit: a move that is worth noticing, the longest of one sinking, and one after which all has
/// settled.
constexpr double telling_move = 1e-6, longest_sinking = 0.01, settled_move = 1e-9;
/// It has settled only after several such moves in a row, since a stiff contact makes the sinkings very short for a
/// while.
constexpr int most_sinkings = 5000, settled_sinkings = 60;
/// By these the time of a sinking grows while it goes on the same way, and shrinks when it turns back.
constexpr double sinking_growth = 1.1, sinking_shrinkage = 0.5;

const text::Notify silent = [](const std::string&) {};

model::Model held_model(model::Model model, const Rest& rest) {
  hold_contacts(model, rest.modes);
  guess_positions(model, rest.positions);
  serve_implicit_loads(model);
  return model;
}

ContactState closed_state(const Contact::Point& point) {
  return point.slip.empty() ? ContactState::sliding : ContactState::stuck;
}

class Search {
 public:
  Search(mechanics::System& system, const std::vector<std::string>& names, const Vector& varied)
      : system_(system), model_(system.model), names_(names), varied_(varied) {}

  Rest run() {
    const Rest start = touching_contacts(system_, varied_);
    std::optional<Rest> found = adjusted(start);
    if (found && (!names_.empty() || !stands(*found) || !has_moved_)) return *found;
    for (const Rest& settled : names_.empty() ? sunk() : std::vector<Rest>()) {
      if (const std::optional<Rest> better = adjusted(settled)) return *better;
    }
    return found.value_or(start);
  }

 private:
  /// Whether it rests on anything but the stops and the friction of its joints.
  [[nodiscard]] bool stands(const Rest& rest) const {
    return std::ranges::any_of(rest.modes, [&](const auto& entry) {
      const Contact::Kind kind = model_.contacts[entry.first].kind;
      return (kind == Contact::Kind::rigid || kind == Contact::Kind::compliant || kind == Contact::Kind::bounce) &&
             std::ranges::any_of(entry.second.points,
                                 [](const auto& point) { return point.state != ContactState::open; });
    });
  }

  std::optional<Rest> adjusted(Rest rest) {
    std::size_t points = 0;
    for (const Contact& contact : model_.contacts) points += contact.points.size();
    for (std::size_t tries = 0; tries <= 2 * points; ++tries) {
      HeldSystem held(system_, rest);
      Statics statics(held.system, {}, names_);
      try {
        statics.solve(varied_, silent);
        has_moved_ = statics.distance() > telling_move;
        return rest;
      } catch (const Error&) {
        const std::optional<Breach> breach = statics.breach();
        if (!breach || breach->kind == Breach::Kind::slips) return std::nullopt;
        const Contact::Point& point = model_.contacts[breach->contact].points[breach->point];
        rest.modes[breach->contact].points[breach->point] = {breach->kind == Breach::Kind::sinks ? closed_state(point)
                                                                                                 : ContactState::open};
      }
    }
    return std::nullopt;
  }

  /// Where it settles: with all friction stuck, and then with that which was still slipping at its limit.
  std::vector<Rest> sunk() {
    std::unique_ptr<CompiledModel> compiled;
    try {
      compiled = CompiledModel::build(system_, nullptr, {false, false, true}, silent,
                                      [&](auto& system, const auto& residual, Workspace& workspace) {
                                        workspace.vary(varied_);
                                        assemble_positions(system, residual, workspace, true);
                                      });
    } catch (const Error&) {
      return {};  // it has no mass to sink with
    }
    Vector y = compiled->start;
    if (!sink(*compiled, y)) return {};
    Rest stuck{plain_modes(model_), {y.begin(), y.begin() + isize(model_.positions)}}, slipping = stuck;
    ContactForces& forces = compiled->dynamics.contacts();
    for (const Touch& touch : forces.touches()) {
      const ContactPoint& point = forces.rows.points[touch.point];
      const int i = touch.point - forces.rows.first_of(point.number);
      stuck.modes[point.number].points[i] = slipping.modes[point.number].points[i] = {closed_state(*point.about)};
      if (const std::optional<Contact::Rim>& rim = point.contact->rim; rim && point.about->is_spare)
        stuck.modes[point.number].aim =
            slipping.modes[point.number].aim = {compiled->workspace[rim->aim[0]], compiled->workspace[rim->aim[1]]};
      Vector direction;
      for (const Expr force : point.about->friction) direction.push_back(-compiled->workspace[force]);
      const double size = std::sqrt(inner(direction, direction));
      if (touch.state == ContactState::stuck || size == 0) continue;
      for (double& part : direction) part /= size;
      slipping.modes[point.number].points[i] = {ContactState::sliding, direction, true};
    }
    return {stuck, slipping};
  }

  bool sink(CompiledModel& compiled, Vector& y) {
    Workspace& workspace = compiled.workspace;
    const int positions = isize(model_.positions), n = isize(model_.velocities);
    TimeStepper stepper(compiled.dynamics, workspace, compiled.contacts.engaged(),
                        std::vector<bool>(compiled.dynamics.contacts().rows.points.size()));
    const Scales scales(system_, workspace);
    Vector units, last(n), rates(y.size());
    for (int j = 0; j < n; ++j) {
      const Expr v = model_.velocities[j];
      units.push_back(scales.unit(v) > 0 ? scales.unit(v) : 1);
      if (is_held(model_, model::role_of(v) == model::Role::turn ? model_.attitudes[v.symbol().tag.index].q[0]
                                                                 : v.symbol().lower))
        stepper.locked.push_back(j);
    }
    if (!compiled.dynamics.free_rates(0, y, rates)) return false;
    double pull = 0;
    for (int j = 0; j < n; ++j) pull = std::max(pull, std::abs(rates[positions + j]) / units[j]);
    double h = pull > 0 ? std::sqrt(longest_sinking / pull) * longest_sinking : 1;
    double last_move = longest_sinking;
    for (int count = 0, calm = 0; count < most_sinkings && calm < settled_sinkings; ++count) {
      Vector next = y;
      if (!stepper.step(-h / 2, h, h, next)) return false;
      double move = 0, agreement = 0;
      for (int j = 0; j < n; ++j) {
        const double v = next[positions + j];
        move = std::max(move, std::abs(h * v) / units[j]);
        agreement += compiled.dynamics.mobility().inertia(j) * v * last[j];
      }
      // A move back is shorter than the move there. Else a stiff contact would throw the body out again and again.
      const bool is_too_long =
          move > (agreement < 0 ? std::max(sinking_shrinkage * last_move, settled_move) : longest_sinking);
      h *= is_too_long || agreement < 0 ? sinking_shrinkage : sinking_growth;
      if (is_too_long) continue;
      last_move = move;
      std::copy_n(next.begin() + positions, n, last.begin());
      std::copy_n(next.begin(), positions, y.begin());
      compiled.projection.project(0, y, touching_gap);
      calm = move < settled_move ? calm + 1 : 0;
    }
    return true;
  }

  mechanics::System& system_;
  const model::Model& model_;
  const std::vector<std::string>& names_;
  const Vector& varied_;
  bool has_moved_ = false;
};

}  // namespace

HeldSystem::HeldSystem(const mechanics::System& other, const Rest& rest)
    : model(held_model(other.model, rest)), system(model, other.resolution) {}

Rest touching_contacts(mechanics::System& system, const Vector& varied) {
  const model::Model& model = system.model;
  const mechanics::Residual levels = make_levels(system);
  Workspace workspace(system, levels, {false});
  workspace.vary(varied);
  assemble_positions(system, levels, workspace, true);
  Rest rest{plain_modes(model)};
  for (const Expr q : model.positions) rest.positions.push_back(workspace[q]);
  for (auto& [number, mode] : rest.modes) {
    const Contact& contact = model.contacts[number];
    if (const std::optional<Contact::Rim>& rim = contact.rim) {
      Evaluator tilted(workspace.reader());
      if (std::hypot(tilted(system.kinematics.resolve(rim->tilt[0])), tilted(system.kinematics.resolve(rim->tilt[1]))) <
          lying_tilt)
        mode.aim = {1, 0};
      lay_rim(workspace, *rim, mode.aim);
    }
    Evaluator value(workspace.reader());
    for (int i = 0; i < isize(contact.points) && contact.kind != Contact::Kind::tie; ++i) {
      const Expr gap = workspace.with_inputs(gap_of(system, contact, contact.points[i]));
      const double near = touching_gap * value.magnitude(gap);
      if ((!contact.points[i].is_spare || mode.aim) && value(gap) <= near &&
          (!contact.is_unwritten() || value(gap) >= -near))
        mode.points[i] = {closed_state(contact.points[i])};
    }
  }
  return rest;
}

Rest find_rest(mechanics::System& system, const std::vector<std::string>& names, const Vector& varied) {
  return Search(system, names, varied).run();
}

}  // namespace appell::analysis

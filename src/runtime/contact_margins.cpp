// The part of Contacts that tells for how long the chosen states hold.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "runtime/contacts.h"

namespace appell::runtime {
namespace {

/// Of the horizon: for how long a point's loads are taken to speed it up.
constexpr double speeding_share = 1e-3;
/// By this the slacks and the loads fade at each step.
constexpr double fading = 0.9;
/// Rows that depend on others may always miss by this share of their load.
constexpr double least_conflict = 1e-7;
/// A closed gap has passed an edge if it parts at so many tolerances of its rate's terms, within these bounds.
constexpr double edge_tolerances = 1e3, least_edge_share = 1e-6, most_edge_share = 0.1;
/// Of its greatest so far: a coefficient that is truly negative.
constexpr double negative_friction = 1e-6;

}  // namespace

void Contacts::begin_step(double t, const Vector& y) {
  workspace_->load(t, y);
  const double* gaps = forces().rows.gaps()(workspace_->values.data());
  for (int i = 0; i < isize(records_); ++i) {
    Record& record = records_[i];
    record.travel = std::fmax(record.travel, std::abs(gaps[i]));
    if (record.is_idle || !(gaps[i] > record.closed_gap(tolerance_))) continue;
    record.level = 0;
    record.gap_widening = 1;
  }
  for (auto& [number, tilt] : tilts_) {
    const double* parts = tilt.first(workspace_->values.data());
    if (const double size = std::hypot(parts[0], parts[1]); size > 0) tilt.second = {parts[0] / size, parts[1] / size};
  }
  forces().forget_rank();
  for (int k = 0; k < isize(forces().touches()); ++k) {
    if (Touch& touch = forces().touch(k); touch.follows && forces().rows.evaluate(touch.point, false).slip_speed() > 0)
      touch.follow(point(touch.point));
  }
}

void Contacts::take_sizes() {
  for (const Touch& touch : forces().touches()) {
    Record& record = records_[touch.point];
    const ContactPoint& own = point(touch.point);
    record.load = std::max(fading * record.load, touch.size);
    record.widening = std::max(1.0, fading * record.widening);
    for (int row = 0; row < isize(own.rates); ++row)
      record.speed = std::max(
          {record.speed, std::abs(own.rates[row]), speeding_share * horizon_ * forces().acceleration(own, row).second});
    record.greatest_friction = std::max(record.greatest_friction, own.friction);
    if (own.slips() == 0 || own.friction >= -negative_friction * record.greatest_friction) continue;
    throw workspace_->system().model.sources.error(
        own.contact->span,
        fmt::format("the {} of {} is {:.6g} {}", own.kind() == ContactPoint::Kind::dry ? "'limit'" : "'friction'",
                    describe(*own.contact), own.friction, workspace_->when(std::abs(workspace_->values[0]))),
        "it is a size, and its direction is found for you: write it with abs(…) or norm(…)", Error::Kind::computation);
  }
}

/// No switch marks where a point passes from one face of a shape to the next.
bool Contacts::has_edges(int i) const {
  return point(i).contact->by_shape && point(i).is_one_sided() && !point(i).contact->rim;
}

/// Of a point that acts and has been evaluated. Over a sharp edge its gap starts to grow, with no force to tell of it.
double Contacts::edge_margin(int i) const {
  const double* v = workspace_->values.data() + 1 + workspace_->system().model.positions.size();
  const double share = std::clamp(edge_tolerances * tolerance_, least_edge_share, most_edge_share);
  return share * point(i).G.row_terms(0, v) + least_edge_share * records_[i].speed + ContactScales::tiny -
         workspace_->direction * point(i).rates[0];
}

void Contacts::add_margins(Vector& margins, std::vector<int>& owners) {
  const auto add = [&](int i, double margin) {
    margins.push_back(margin);
    owners.push_back(i);
  };
  for (const Touch& touch : forces().touches()) {
    const int i = touch.point;
    const Record& record = records_[i];
    const ContactPoint& own = point(i);
    const Loads loads = forces().loads(touch);
    if (own.is_one_sided()) add(i, loads.normal + record.load_slack());
    if (has_edges(i)) add(i, edge_margin(i));
    if (own.kind() == ContactPoint::Kind::compliant) add(i, record.gap_slack(tolerance_) - own.gap);
    if (touch.state == ContactState::stuck) add(i, loads.grip + record.load_slack());
    if (own.is_rigid() || touch.state == ContactState::stuck) {
      const double conflict =
          std::max(least_conflict, ContactScales::conflict_tolerances * tolerance_) / ContactScales::force_slack;
      add(i, conflict * record.load_slack() - std::max(std::abs(loads.parting), loads.slipping));
    }
    if (touch.state == ContactState::stuck || touch.is_smooth) continue;
    const double creep = record.creep(tolerance_),
                 slack = record.widening * (record.still(0) + ContactScales::tiny) / 2;
    add(i, touch.slip_along(own) + (touch.follows ? -creep / 2 : slack + record.backslip));
    if (!touch.follows && own.slips() > 1) add(i, 2 * creep + slack - own.slip_speed());
  }
  for (auto& [number, tilt] : tilts_) {
    const int first = forces().rows.first_of(number);
    const bool is_flat = (*workspace_)[point(first).contact->rim.value().flat] != 0;
    if (!is_flat && contact_states()[number] == ContactState::open) continue;
    const double *parts = tilt.first(workspace_->values.data()), least = ContactScales::flat_tilt(tolerance_);
    add(first, is_flat ? 2 * least - std::hypot(parts[0], parts[1])
                       : parts[0] * tilt.second[0] + parts[1] * tilt.second[1] - least / 2);
  }
}

std::optional<double> Contacts::level(int i) const {
  const bool can_close = point(i).kind() != ContactPoint::Kind::dry && point(i).kind() != ContactPoint::Kind::tie &&
                         state_of(i) == ContactState::open && is_live(i);
  return can_close && !records_[i].is_idle ? std::optional(records_[i].level) : std::nullopt;
}

bool Contacts::are_clear() const {
  return !has_margins() &&
         std::ranges::all_of(records_, [](const Record& record) { return record.is_idle || record.level == 0; });
}

}  // namespace appell::runtime

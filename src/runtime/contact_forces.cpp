#include "runtime/contact_forces.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "numerics/fixed_point.h"

namespace appell::runtime {
namespace {

/// Of the greatest terms, as the inertias compare them: an acceleration that contacts have cancelled but for rounding.
constexpr double cancelled_share = 1e-14;
/// The size of a touch is at least this share of the greatest, since one solution gives them all.
constexpr double least_touch_share = 1e-3;

}  // namespace

double Touch::slip_along(const ContactPoint& own) const {
  return std::inner_product(own.rates.begin() + own.first_slip, own.rates.end(), direction.begin(), 0.0);
}

void Touch::follow(const ContactPoint& own) {
  for (int k = 0; k < own.slips(); ++k) direction[k] = own.rates[own.first_slip + k] / own.slip_speed();
}

ContactForces::ContactForces(Workspace& workspace, int unknowns, bool is_coupled)
    : rows(workspace),
      workspace_(&workspace),
      first_unknown_(1 + isize(workspace.state())),
      n_(isize(workspace.system().velocities)),
      size_(unknowns),
      is_coupled_(is_coupled),
      places_(indices(first_unknown_, size_)),
      free_terms_(n_),
      terms_(n_),
      noise_(n_) {
  for (const ContactPoint& point : rows.points) {
    if (!point.about->normal.is_zero()) places_.push_back(workspace.place(point.about->normal));
    for (const Expr force : point.about->friction) places_.push_back(workspace.place(force));
  }
}

void ContactForces::attach(Workspace& workspace) {
  workspace_ = &workspace;
  rows.attach(workspace);
}

void ContactForces::set_touches(std::vector<Touch> touches, bool imposed) {
  const auto mark = [&](const Touch& touch, ContactState state) {
    const ContactPoint& point = point_of(touch);
    workspace_->values[point.state] = static_cast<int>(state);
    if (point.acts >= 0) workspace_->values[point.acts] = state == ContactState::open ? 0 : 1;
    for (const int place : point.forces) workspace_->values[place] = 0;
  };
  for (const Touch& touch : touches_) mark(touch, ContactState::open);
  touches_ = std::move(touches);
  for (const Touch& touch : touches_) mark(touch, touch.state);
  are_imposed_ = imposed;
  rank_.reset();
  std::ranges::fill(noise_, 0);
}

template <class Take>
void ContactForces::spread(const Touch& touch, double normal, Take take) const {
  const ContactPoint& point = point_of(touch);
  if (point.first_slip > 0) take(0, normal);
  if (touch.state != ContactState::sliding || touch.is_smooth) return;
  for (int k = 0; k < point.slips(); ++k)
    take(point.first_slip + k, -std::max(point.friction, 0.0) * normal * touch.way[k]);
}

template <class Take>
void ContactForces::spread(const Column& column, double force, Take take) const {
  const Touch& touch = touches_[column.touch];
  column.row < point_of(touch).first_slip ? spread(touch, force, take) : take(column.row, force);
}

bool ContactForces::solve(FreeMotion& motion, Law law) {
  bool is_coupled = is_coupled_;
  for (const Touch& touch : touches_) is_coupled = rows.evaluate(touch.point, true).reads_unknowns || is_coupled;
  if (!is_coupled) return pass(motion, law);

  std::vector<int> places(places_.begin(), places_.begin() + size_);
  for (const Touch& touch : touches_) algebra::append(places, point_of(touch).forces);
  Vector& values = workspace_->values;
  Vector start(places.size());
  std::ranges::transform(places, start.begin(),
                         [&](int place) { return std::isfinite(values[place]) ? values[place] : 0; });
  return find_fixed_point(start, [&](Vector& x) {
    for (int i = 0; i < isize(x); ++i) values[places[i]] = x[i];
    for (const Touch& touch : touches_) rows.evaluate(touch.point, true);
    const bool found = pass(motion, law);
    std::ranges::transform(places, x.begin(), [&](int place) { return values[place]; });
    return found;
  });
}

bool ContactForces::pass(FreeMotion& motion, Law law) {
  if (!motion.step_freely()) return false;
  std::transform(z(), z() + n_, free_terms_.begin(), [](double x) { return std::abs(x); });
  std::ranges::fill(terms_, 0);
  for (Touch& touch : touches_) {
    const ContactPoint& point = point_of(touch);
    touch.way = touch.direction;
    const double speed = touch.follows ? point.slip_speed() : 0, *slip = point.rates.data() + point.first_slip;
    if (!(speed > 0)) continue;
    // A step may carry the slip through 0, and the friction then goes on as it was.
    const double side = touch.slip_along(point) < 0 ? -1 : 1;
    for (int k = 0; k < point.slips(); ++k) touch.way[k] = side * slip[k] / speed;
  }
  add_known_forces(motion);
  if (are_imposed_) return true;
  list_columns();
  pose(motion);
  if (law == Law::coulomb) {
    std::optional<Vector> found = problem_.solve_coulomb(b_);
    if (!found) return false;
    forces_ = std::move(*found);
  } else {
    if (!problem_.W.allFinite()) return false;
    const int rank = problem_.factor(rank_);
    rank_ = rank_.value_or(rank);
    problem_.solve(b_, forces_);
    problem_.distribute(forces_);
  }
  for (int c = 0; c < isize(columns_); ++c) {
    const ContactPoint& point = point_of(touches_[columns_[c].touch]);
    spread(columns_[c], forces_[c], [&](int row, double force) { workspace_->values[point.forces[row]] = force; });
    add_response(responses_.row(c).data(), forces_[c]);
  }
  measure(motion);
  return all_finite(forces_);
}

void ContactForces::add_known_forces(FreeMotion& motion) {
  known_.assign(size_, 0);
  bool has_any = false;
  for (const Touch& touch : touches_) {
    const ContactPoint& point = point_of(touch);
    const auto add = [&](int row, double force) {
      point.G.add_row(row, workspace_->values[point.forces[row]] = force, known_.data());
      has_any = true;
    };
    for (int row = 0; are_imposed_ && row < isize(point.forces); ++row) add(row, workspace_->values[point.forces[row]]);
    if (!are_imposed_ && !point.is_rigid()) spread(touch, point.pressure, add);
  }
  if (!has_any) return;
  motion.respond(known_.data());
  add_response(known_.data(), 1);
}

void ContactForces::list_columns() {
  columns_.clear();
  problem_.cones.clear();
  for (int k = 0; k < isize(touches_); ++k) {
    const Touch& touch = touches_[k];
    const ContactPoint& point = point_of(touch);
    const int normal = point.is_rigid() ? isize(columns_) : -1,
              slips = touch.state == ContactState::stuck ? point.slips() : 0;
    if (normal >= 0) columns_.push_back({k, 0});
    const double coefficient = std::max({0.0, point.friction, touch.has_slipped ? 0 : point.static_friction});
    if (normal >= 0 || slips > 0)
      problem_.cones.push_back(
          {normal, isize(columns_), slips, coefficient * point.pressure, point.kind() != ContactPoint::Kind::tie});
    for (int row = 0; row < slips; ++row) columns_.push_back({k, point.first_slip + row});
  }
}

void ContactForces::pose(FreeMotion& motion) {
  const int count = isize(columns_);
  responses_.setZero(count, size_);
  for (int c = 0; c < count; ++c) {
    const ContactPoint& point = point_of(touches_[columns_[c].touch]);
    spread(columns_[c], 1, [&](int row, double force) { point.G.add_row(row, force, responses_.row(c).data()); });
    motion.respond(responses_.row(c).data());
  }
  problem_.W.resize(count, count);
  problem_.mobilities.assign(count, 0);
  b_.resize(count);
  for (int i = 0; i < count; ++i) {
    const ContactPoint& point = point_of(touches_[columns_[i].touch]);
    const int row = columns_[i].row;
    b_[i] = point.biases[row] + point.G.row_times(row, z());
    for (int c = 0; c < count; ++c) problem_.W(i, c) = point.G.row_times(row, responses_.row(c).data());
    for (int k = point.G.starts[row]; k < point.G.starts[row + 1]; ++k) {
      if (const double mass = motion.inertia(point.G.columns[k]); mass > 0)
        problem_.mobilities[i] += std::pow(point.G.values[k], 2) / mass;
    }
  }
  problem_.scale();
}

void ContactForces::add_response(const double* response, double force) {
  for (int j = 0; j < size_; ++j) z()[j] += force * response[j];
  for (int j = 0; j < n_; ++j) terms_[j] += std::abs(force * response[j]);
}

/// What sticks must not creep, so an acceleration that is all rounding becomes 0.
void ContactForces::measure(FreeMotion& motion) {
  double greatest = 0;
  for (int j = 0; j < n_; ++j) {
    if (terms_[j] > 0) greatest = std::max(greatest, std::sqrt(motion.inertia(j)) * terms_[j]);
  }
  for (int j = 0; j < n_; ++j) {
    const double mass = terms_[j] > 0 ? motion.inertia(j) : 0;
    noise_[j] = cancelled_share * (mass > 0 ? greatest / std::sqrt(mass) : terms_[j]);
    if (std::abs(z()[j]) <= noise_[j]) z()[j] = 0;
    terms_[j] += free_terms_[j];
  }
  greatest = 0;
  for (Touch& touch : touches_) touch.size = 0;
  for (int c = 0; c < isize(columns_); ++c) {
    Touch& touch = touches_[columns_[c].touch];
    const ContactPoint& point = point_of(touch);
    const int row = columns_[c].row;
    const double unit = problem_.units()[c];
    (row < point.first_slip ? touch.normal_unit : touch.friction_unit) = unit;
    touch.size = std::max(touch.size, unit * (std::abs(point.biases[row]) + point.G.row_terms(row, terms_.data())));
    greatest = std::max(greatest, touch.size);
  }
  for (Touch& touch : touches_) touch.size = std::max(touch.size, least_touch_share * greatest);
}

std::pair<double, double> ContactForces::acceleration(const ContactPoint& point, int row) const {
  const double terms = point.G.row_terms(row, acts() && !are_imposed_ ? terms_.data() : z());
  return {point.biases[row] + point.G.row_times(row, z()), std::abs(point.biases[row]) + terms};
}

Loads ContactForces::loads(const Touch& touch) const {
  const ContactPoint& point = point_of(touch);
  const auto force = [&](int row) { return workspace_->values[point.forces[row]]; };
  const double normal = point.is_rigid() ? force(0) : point.pressure;
  Loads loads;
  if (point.is_rigid()) {
    loads.normal = normal / touch.normal_unit;
    loads.parting = acceleration(point, 0).first * touch.normal_unit;
  }
  if (touch.state != ContactState::stuck) return loads;
  double friction = 0;
  for (int row = point.first_slip; row < isize(point.forces); ++row) {
    friction = std::hypot(friction, force(row));
    loads.slipping = std::hypot(loads.slipping, acceleration(point, row).first * touch.friction_unit);
  }
  const double coefficient = std::max({0.0, point.friction, touch.has_slipped ? 0 : point.static_friction});
  loads.grip = (coefficient * std::max(normal, 0.0) - friction) / touch.friction_unit;
  return loads;
}

void ContactForces::solve_slope(FreeMotion& motion, algebra::Derivative& along, int first_change,
                                const std::function<const double*()>& free_change) {
  for (const Touch& touch : touches_) rows.slope(touch.point, along);  // which may move the workspace's values
  double* change = workspace_->values.data() + first_change;
  const auto improve = [&](Vector& x) {
    std::ranges::copy(x, change);
    correct_slope(motion, along, change, free_change());
    std::copy_n(change, x.size(), x.begin());
    return true;
  };
  Vector x(places_.size());
  const bool reads_unknowns =
      std::ranges::any_of(touches_, [&](const Touch& touch) { return point_of(touch).reads_unknowns; });
  is_coupled_ || reads_unknowns ? find_fixed_point(x, improve) : improve(x);
}

/// Solves for the changes of z and of the forces, with those that the laws and the loads read taken as they are.
void ContactForces::correct_slope(FreeMotion& motion, algebra::Derivative& along, double* change, const double* sides) {
  Vector dz(size_), forces(places_.size()), b;
  std::transform(sides, sides + size_, dz.begin(), std::negate<>());
  const auto force_change = [&](const ContactPoint& point, int row) -> double& {
    return forces[std::find(places_.begin() + size_, places_.end(), point.forces[row]) - places_.begin()];
  };
  std::vector<ContactPoint> slopes;
  for (const Touch& touch : touches_) {
    const ContactPoint &point = point_of(touch), &slope = slopes.emplace_back(rows.slope(touch.point, along));
    const auto add = [&](int row, double force) {
      force_change(point, row) += force;
      point.G.add_row(row, force, dz.data());
    };
    for (int row = 0; row < isize(point.forces); ++row)
      slope.G.add_row(row, workspace_->values[point.forces[row]], dz.data());
    if (!point.is_rigid()) spread(touch, slope.pressure, add);
    if (touch.state != ContactState::sliding || touch.is_smooth) continue;
    const double normal = point.is_rigid() ? workspace_->values[point.forces[0]] : point.pressure;
    const double *slip = slope.rates.data() + point.first_slip,
                 along_way = std::inner_product(slip, slip + point.slips(), touch.way.begin(), 0.0);
    for (int k = 0; k < point.slips(); ++k) {
      const double turning = touch.follows ? (slip[k] - along_way * touch.way[k]) / point.slip_speed() : 0;
      add(point.first_slip + k, -normal * (slope.friction * touch.way[k] + point.friction * turning));
    }
  }
  motion.respond(dz.data());
  for (const auto& [k, row] : columns_)
    b.push_back(slopes[k].biases[row] + slopes[k].G.row_times(row, z()) +
                point_of(touches_[k]).G.row_times(row, dz.data()));
  Vector unknown;
  problem_.solve(b, unknown);
  for (int c = 0; c < isize(columns_); ++c) {
    spread(columns_[c], unknown[c],
           [&](int row, double force) { force_change(point_of(touches_[columns_[c].touch]), row) += force; });
    for (int j = 0; j < size_; ++j) dz[j] += unknown[c] * responses_(c, j);
  }
  std::ranges::copy(forces, change);
  std::ranges::copy(dz, change);
}

}  // namespace appell::runtime

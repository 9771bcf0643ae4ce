#include "mechanics/idle.h"

#include <algorithm>
#include <cmath>

#include "algebra/evaluate.h"
#include "mechanics/articulated.h"
#include "mechanics/contact.h"
#include "mechanics/forces.h"
#include "mechanics/recursive.h"
#include "numerics/linear.h"

namespace appell::mechanics {
namespace {

using namespace algebra;
using numerics::Matrix;
using numerics::RowSpace;

/// The share of a motion's greatest rate, or of a load's terms, below which it is the error of a null vector.
constexpr double null_vector_error = 1e-8;

Vec3 spin_of_frame(const System& system, int frame) {
  return system.kinematics.links()[system.kinematics.pose(frame).link].velocity.angular;
}

/// The frames that may spin idly. A slender body has its K already: the adjugate of its inertia is along its axis.
/// A ball joint that carries no body of its own has none yet.
std::vector<IdleSpin> spin_candidates(System& system) {
  const model::Model& model = system.model;
  Evaluator value(generic_values(1), {0, 1});
  std::vector<IdleSpin> candidates;
  std::set<int> solid_links;
  for (const model::Body& body : model.bodies) {
    const Mat3 I = each([&](Expr e) { return system.kinematics.resolve(e); }, body.inertia);
    const Expr trace = I[0][0] + I[1][1] + I[2][2];
    if (trace.is_zero()) continue;
    solid_links.insert(system.kinematics.pose(body.frame).link);
    const Mat3 adjugate = {cross(I[1], I[2]), cross(I[2], I[0]), cross(I[0], I[1])};
    const bool slender = std::abs(value(dot(I[0], adjugate[0]))) <= least_pivot * std::pow(value(trace), 3);
    if (slender && !is_zero(adjugate * spin_of_frame(system, body.frame)))
      candidates.push_back({body.frame, (1 / trace) * adjugate});
  }
  for (int frame = 1; frame < isize(model.frames); ++frame) {
    const auto is_ball_joint = [](const model::Turn& turn) {
      return std::ranges::any_of(symbols_of(turn.spin), [](Expr e) { return model::role_of(e) == model::Role::turn; });
    };
    if (!solid_links.contains(system.kinematics.pose(frame).link) &&
        std::ranges::any_of(model.frames[frame].rotate, is_ball_joint))
      candidates.push_back({frame, {}});
  }
  return candidates;
}

/// The generalized forces of each thing that could drive a spin.
ExprMatrix driving_forces(System& system, const Recursion& recursion) {
  ExprMatrix forces = {each(zeroing(system.accelerations), recursion.inertia_forces(system.gravity))};
  for (const model::Quantity& potential : system.model.potentials)
    forces.push_back(system.kinematics.position_gradient(system.kinematics.resolve(potential.values[0])));
  for (const model::Load& load : system.loads) forces.push_back(generalized(load, system.velocities));
  for (const model::Blow& blow : system.model.blows) forces.push_back(impulse_of(system, blow));
  append(forces, impulse_directions(system));
  return forces;
}

/// The motions that no mass resists and no constraint forbids, at one arbitrary state.
class FreeMotions {
 public:
  FreeMotions(System& system, const ExprMatrix& M, const Exprs& diagonal)
      : system_(system), value_(generic_values(1), {0, 1}), n_(isize(M)), units_(n_) {
    Matrix stacked(n_ + isize(system.rows), n_);
    for (int i = 0; i < stacked.rows(); ++i) {
      for (int j = 0; j < n_; ++j) stacked(i, j) = value_(i < n_ ? M[i][j] : system.rows[i - n_].A[j]);
    }
    take_units(diagonal, stacked);
    stacked = stacked * units_.asDiagonal();
    for (int i = 0; i < stacked.rows(); ++i) {
      double size = 0;
      for (int j = 0; j < n_ && i >= n_; ++j) size = std::max(size, units_[j] * value_.magnitude(row(i - n_)[j]));
      stacked.row(i) *= size > 0 ? 1 / size : i < n_ ? units_[i] : 0;
    }
    RowSpace space;
    space.factor(stacked);
    const int rank = stacked.allFinite() ? space.rank(least_pivot) : n_;
    motions_ = space.basis(rank, n_ - rank);
  }

  struct Spin {
    Eigen::Vector3d axis;
    double inertia;  ///< of the size of those around it
  };

  /// The one axis about which the motions turn this frame, if there is one. Then only those that do not are kept.
  std::optional<Spin> take_spin(int frame) {
    const Vec3 w = spin_of_frame(system_, frame);
    Matrix slopes(3, n_);
    for (int k = 0; k < 3; ++k) {
      const Exprs slope = gradient(w[k], system_.velocities);
      for (int j = 0; j < n_; ++j) slopes(k, j) = value_(slope[j]) * units_[j];
    }
    const double size = numerics::max_norm(slopes);
    if (motions_.rows() == 0 || !(size > 0)) return std::nullopt;
    const Matrix turns = motions_ * slopes.transpose() / size;
    RowSpace space;
    space.factor(turns);
    if (space.rank(null_vector_error) != 1) return std::nullopt;
    const Eigen::Vector3d axis = space.basis(0, 1).transpose();
    space.factor(turns.transpose());
    motions_ = space.basis(1, static_cast<int>(motions_.rows()) - 1) * motions_;
    return Spin{axis, 1 / (size * size)};
  }

  [[nodiscard]] bool is_empty() const { return motions_.rows() == 0; }

  bool is_driven_by(const Exprs& forces) {
    for (int i = 0; i < motions_.rows(); ++i) {
      double power = 0, size = 0;
      for (int j = 0; j < n_; ++j) {
        if (std::abs(motions_(i, j)) < null_vector_error) continue;
        power += motions_(i, j) * units_[j] * value_(forces[j]);
        size += std::abs(motions_(i, j)) * units_[j] * value_.magnitude(forces[j]);
      }
      if (!(std::abs(power) <= null_vector_error * size)) return true;
    }
    return false;
  }

 private:
  [[nodiscard]] const SparseRow& row(int i) const { return system_.rows[i].A; }

  /// The rate at which each velocity has a unit of energy; or if it has no mass, at which it drives another so.
  void take_units(const Exprs& diagonal, const Matrix& stacked) {
    for (int j = 0; j < n_; ++j) units_[j] = value_(diagonal[j]) > 0 ? 1 / std::sqrt(value_(diagonal[j])) : 0;
    const Eigen::VectorXd sizes = (stacked * units_.asDiagonal()).cwiseAbs().rowwise().maxCoeff();
    for (int j = 0; j < n_; ++j) {
      if (units_[j] > 0) continue;
      double drive = 0;
      for (int i = n_; i < stacked.rows(); ++i) {
        if (sizes[i] > 0) drive = std::max(drive, value_.magnitude(row(i - n_)[j]) / sizes[i]);
      }
      units_[j] = drive > 0 ? 1 / drive : 1;
    }
  }

  System& system_;
  Evaluator value_;
  int n_;
  Eigen::VectorXd units_;
  Matrix motions_;  // by rows, orthonormal in those units
};

}  // namespace

std::vector<IdleSpin> idle_spins(System& system) {
  const std::vector<IdleSpin> candidates = spin_candidates(system);
  const std::optional<MassOperator> mass = candidates.empty() ? std::nullopt : mass_operator(system);
  if (!mass) return {};
  Evaluator value(generic_values(1), {0, 1});
  if (std::ranges::equal(mass->pivots, mass->diagonal,
                         [&](Expr pivot, Expr size) { return value(pivot) > least_pivot * value(size); }))
    return {};

  const Recursion recursion(system);
  FreeMotions motions(system, recursion.mass_matrix(), mass->diagonal);
  if (motions.is_empty() ||
      std::ranges::any_of(driving_forces(system, recursion), [&](const Exprs& F) { return motions.is_driven_by(F); }))
    return {};
  std::vector<IdleSpin> spins;
  for (IdleSpin candidate : candidates) {
    const auto spin = motions.take_spin(candidate.frame);
    if (!spin) continue;
    if (candidate.K == Mat3{}) {
      const Vec3 axis = {real(spin->axis[0]), real(spin->axis[1]), real(spin->axis[2])};
      candidate.K = real(spin->inertia) * outer(axis, axis);
    }
    spins.push_back(candidate);
  }
  return spins;
}

Exprs holding_forces(System& system, const std::vector<IdleSpin>& spins) {
  model::Load torques;
  for (const auto& [frame, K] : spins) {
    const Vec3 w = spin_of_frame(system, frame);
    append(torques.efforts, K * system.kinematics.rates(w));
    append(torques.flows, w);
  }
  return generalized(torques, system.velocities);
}

}  // namespace appell::mechanics

// Fixed steps through contact, after Moreau (1988) and Jean (1999). The positions drift for half a step. There the
// velocities take the loads of the whole step and the contacts' impulses, and the positions drift on. No gap may close
// by more than it has, so nothing sinks; and each step solves for all contacts at once, so no change is ever located.
#pragma once

#include "runtime/impact.h"

namespace appell::runtime {

class TimeStepper {
 public:
  /// `engaged` tells of each contact whether it is a tie that holds. `idle` points wait until their gap is above 0.
  TimeStepper(Dynamics& dynamics, Workspace& workspace, const std::vector<bool>& engaged, std::vector<bool> idle);

  /// Velocities that stay 0, by their number.
  std::vector<int> locked;

  /// A step of h from y. Gaps look ahead by the `nominal` step, which is at least as long. It leaves the contacts'
  /// mean forces imposed on the dynamics. Returns whether the result is finite.
  bool step(double t, double h, double nominal, Vector& y);

  /// The points that bounced in the last step.
  std::vector<int> struck;
  /// A contact whose restitution has had to be lowered.
  const model::Contact* softened = nullptr;

 private:
  /// What a point takes from one step to the next.
  struct Memory {
    bool is_near = false, is_idle = false, sticks = false, lands = false;
    std::array<double, 4> forces = {};
  };

  [[nodiscard]] double* v() const { return workspace_.values.data() + 1 + positions_; }
  void drift(double time);
  bool accelerate(double t, double h, Vector& y);
  template <class Read>
  auto ahead(double time, const Vector& velocities, Read read);
  bool take_near_points(double nominal, const Vector& velocities);
  [[nodiscard]] bool strikes(int i, double nominal) const;
  void bounce(double nominal);
  void pose(double h, double nominal);
  void solve(double h, double nominal);
  void lift();
  void impose(double h);

  Dynamics& dynamics_;
  Workspace& workspace_;
  ContactRows& rows_;
  const std::vector<bool>& engaged_;
  int positions_, n_;
  std::vector<Memory> memories_;
  Vector gaps_, falls_;  // of each point: its gap in the middle of the step, and how far that would fall in one
  std::vector<int> near_, cones_;  // the second has, for each of the first, its cone or −1
  std::vector<Touch> touches_;
  SparseMatrix G_;
  ImpulseProblem problem_;
  jit::Routine rim_tilts_;
  Vector rates_, middle_, free_, last_push_, impulses_, w_, lifting_, here_;
};

}  // namespace appell::runtime

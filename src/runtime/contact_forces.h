// The forces of the contacts that act, and what they add to the motion that the model would have without them.
//
// Each unknown force has a response: the change of the accelerations, the multipliers and the servos' inputs for a unit
// of it. The rows' accelerations are then W φ + b. So contacts are solved behind the constraints, whatever solves
// those.
#pragma once

#include "runtime/contact_rows.h"

namespace appell::runtime {

/// The motion without contacts. Its unknowns z follow the state among the workspace's values.
class FreeMotion {
 public:
  /// Leaves z there; or where its equations are not linear, takes one of Newton's steps from the z that is there.
  virtual bool step_freely() = 0;
  /// Turns a generalized force, which is followed by zeros, into the change of z.
  virtual void respond(double* sides) = 0;
  virtual double inertia(int j) = 0;

  FreeMotion& operator=(const FreeMotion&) = delete;

 protected:
  FreeMotion() = default;
  FreeMotion(const FreeMotion&) = default;
  ~FreeMotion() = default;
};

/// How a point acts, through one step.
struct Touch {
  int point = 0;
  ContactState state = ContactState::sliding;
  bool is_smooth = false;    ///< it has no friction
  bool follows = false;      ///< its friction turns with its slip; else `direction` is held
  bool has_slipped = false;  ///< while states are chosen: it has broken away, and so has the lesser coefficient
  std::array<double, 3> direction = {};

  // Of the last solution:
  std::array<double, 3> way = {};  ///< of the slip
  /// A force over its unit, and an acceleration times it, are both the root of a power over a time.
  double normal_unit = 1, friction_unit = 1;
  double size = 0;  ///< of the terms of its accelerations, in those units

  /// Both of its point, which has been evaluated. The second takes the direction of the slip.
  [[nodiscard]] double slip_along(const ContactPoint& own) const;
  void follow(const ContactPoint& own);
};

/// How a solution meets the laws of a point, in the units of its touch.
struct Loads {
  double normal = 0, grip = 0;       ///< the second is what its friction has to spare
  double parting = 0, slipping = 0;  ///< the accelerations of its gap and of its slip
};

class ContactForces {
 public:
  /// `is_coupled` if the free motion is not linear, or reads the contacts' forces.
  ContactForces(Workspace& workspace, int unknowns, bool is_coupled);
  void attach(Workspace& workspace);

  ContactRows rows;

  [[nodiscard]] bool acts() const { return !touches_.empty(); }
  /// In the order of their points.
  [[nodiscard]] const std::vector<Touch>& touches() const { return touches_; }
  Touch& touch(int k) { return touches_[k]; }
  /// All other points are open from now on. If the forces are `imposed`, they are those that the caller then puts among
  /// the workspace's values.
  void set_touches(std::vector<Touch> touches, bool imposed = false);
  [[nodiscard]] bool are_imposed() const { return are_imposed_; }
  /// The next solution finds which rows are independent. Later ones keep their number.
  void forget_rank() { rank_.reset(); }

  enum class Law {
    held,     ///< each touch keeps its state; the forces are those of least norm
    coulomb,  ///< any may open, and any that is stuck may slip
  };
  /// Leaves z and the forces among the workspace's values. Returns whether there are any.
  bool solve(FreeMotion& motion, Law law = Law::held);
  /// The change of the last solution, of z and of the forces, along a direction. `along` differentiates, and reads the
  /// changes of z and of the forces from `first_change` on, in the order of `places`. `free_change` gives the change of
  /// the free motion's equations.
  void solve_slope(FreeMotion& motion, algebra::Derivative& along, int first_change,
                   const std::function<const double*()>& free_change);
  /// Of z, and then of all forces that a contact may have.
  [[nodiscard]] const std::vector<int>& places() const { return places_; }

  // Of the last solution:
  [[nodiscard]] Loads loads(const Touch& touch) const;
  /// Along a row of a point that has been evaluated, and the size of its terms.
  [[nodiscard]] std::pair<double, double> acceleration(const ContactPoint& point, int row) const;
  /// What rounding may have left in each acceleration.
  [[nodiscard]] const Vector& noise() const { return noise_; }
  [[nodiscard]] int redundancy() const { return problem_.redundancy(); }
  [[nodiscard]] int unknowns() const { return isize(columns_); }

 private:
  /// An unknown force.
  struct Column {
    int touch, row;
  };

  [[nodiscard]] double* z() const { return workspace_->values.data() + first_unknown_; }
  [[nodiscard]] const ContactPoint& point_of(const Touch& touch) const { return rows.points[touch.point]; }
  /// Calls `take(row, force)` for each row that a normal force loads.
  template <class Take>
  void spread(const Touch& touch, double normal, Take take) const;
  template <class Take>
  void spread(const Column& column, double force, Take take) const;
  bool pass(FreeMotion& motion, Law law);
  void list_columns();
  void add_known_forces(FreeMotion& motion);
  void pose(FreeMotion& motion);
  void add_response(const double* response, double force);
  void measure(FreeMotion& motion);
  void correct_slope(FreeMotion& motion, algebra::Derivative& along, double* change, const double* sides);

  Workspace* workspace_;
  int first_unknown_, n_, size_;  // of z, and n_ of them are accelerations
  bool is_coupled_, are_imposed_ = false;
  std::vector<int> places_;
  std::vector<Touch> touches_;
  std::vector<Column> columns_;
  std::optional<int> rank_;
  ContactProblem problem_;
  Matrix responses_;
  Vector b_, forces_, known_, free_terms_, terms_, noise_;
};

}  // namespace appell::runtime

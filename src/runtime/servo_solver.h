// The accelerations with servos. Their inputs u and equations e border the system K z = b that the constraint solver
// takes:
//   K z + G_u u = b,   E_z z + E_u u = c,   so   S u = c − E_z K⁻¹ b,   with   S = E_u − E_z K⁻¹ G_u.
// The inputs can steer for as long as S is regular.
#pragma once

#include "runtime/constraint_solver.h"

namespace appell::runtime {

class ServoSolver {
 public:
  ServoSolver(int accelerations, int rows, int servos);

  /// The solver is factored.
  void factor(ConstraintSolver& solver);
  /// Turns the sides of the balance, the servos and the constraints into (x, u, μ).
  void solve(ConstraintSolver& solver, double* z);

  /// Takes the present S as the one to compare with.
  void remember();
  void forget() { remembered_sign_ = 0; }
  /// Whether det S has kept its sign and this share of its size. A step that keeps it cannot cross a singular S.
  [[nodiscard]] bool keeps(double share) const;
  /// The servo whose row adds least to the last finite S, and how much, beside the greatest sizes so far.
  [[nodiscard]] std::pair<int, double> weakest() const;

 private:
  void solve_open(ConstraintSolver& solver, double* z) const;
  [[nodiscard]] const double* servo_row(int i) const;
  void find_determinant();

  int n_, g_, s_;
  const double* border_ = nullptr;
  bool reads_multipliers_ = false;
  Matrix responses_, S_, scratch_, remembered_, largest_;  // responses_[k] is K⁻¹ G_u for input k
  Lu<double> lu_;
  Vector open_;
  double sign_ = 0, log_size_ = 0, remembered_sign_ = 0, remembered_log_size_ = 0;
};

}  // namespace appell::runtime

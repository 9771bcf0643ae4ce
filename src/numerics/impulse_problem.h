// Impulses P of many contacts, with sparse rows: the velocities change by w = responsesᵀ P, and then u = rates + rows
// w.
#pragma once

#include "numerics/contact_problem.h"
#include "numerics/sparse.h"

namespace appell::numerics {

class ImpulseProblem {
 public:
  SparseMatrix rows, responses;
  Vector rates, mobilities;
  Cones cones;  ///< in the order of the rows, each with its normal row right before its friction's

  [[nodiscard]] ContactProblem dense() const;
  /// Whether `solve` is quick enough for a fixed step.
  [[nodiscard]] bool is_small() const;
  void changes(const Vector& impulses, Vector& w) const;

  /// Solves it to rounding. Returns whether it has found a solution.
  bool solve(Vector& impulses) const;
  /// Improves these impulses by sweeps over the contacts (Jean 1999). If they do not settle, a small problem is solved
  /// to rounding. Leaves their w.
  void relax(Vector& impulses, Vector& w);
  /// After that: the rate of a cone's normal row for a unit of its own impulse, or 0 if it cannot move.
  [[nodiscard]] double mobility_of(int cone) const { return blocks_[cone].normal_step > 0 ? blocks_[cone].W[0][0] : 0; }

 private:
  static constexpr int most_rows = 4;  // of one cone
  using Square = std::array<std::array<double, most_rows>, most_rows>;

  struct Block {
    Square W, inverse;
    double normal_step, friction_step;
  };

  void take_block(const Cone& cone, Block& block);
  /// Returns the square of the change, as a work.
  double relax_cone(const Cone& cone, const Block& block, double* impulses, double* w) const;

  std::vector<Block> blocks_;
  Vector spread_;
};

}  // namespace appell::numerics

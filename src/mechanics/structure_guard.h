// Structure belongs to a value of the parameters. With some of them left as symbols, each constraint's order, the
// constraints' rank and each servo's order are those of a general value, and may be others at a particular one.
#pragma once

#include <span>

#include "algebra/evaluate.h"
#include "mechanics/system.h"

namespace appell::mechanics {

class StructureGuard {
 public:
  /// Of a system for computing, whose servos are settled.
  explicit StructureGuard(System& system);

  /// Whether the system is right at these values of its varied parameters. If not, read the model again with the values
  /// put in. It costs nothing where no constraint or servo reads them, and else one small elimination.
  bool holds(std::span<const double> varied);

 private:
  [[nodiscard]] bool judge(const algebra::Values& values) const;

  ExprMatrix leading_;  // of each row of order 1 or more, the coefficients of its highest derivatives
  Exprs dropped_;       // what must vanish
  ExprMatrix rows_;     // whose rank must be rank_
  int rank_ = 0;
  Exprs read_;                // the varied parameters in all of those
  std::vector<double> last_;  // their values when last judged
  bool held_ = true;
};

}  // namespace appell::mechanics

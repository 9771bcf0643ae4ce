// What the held contacts of a system at rest can bear: forces within their cones, and gaps that are not negative.
#pragma once

#include "numerics/cones.h"
#include "runtime/workspace.h"

namespace appell::analysis {

using namespace runtime;

/// A point that cannot keep its mode.
struct Breach {
  enum class Kind { sinks, pulls, slips };

  Kind kind = Kind::sinks;
  int contact = 0, point = 0;  ///< among those that are held
};

class ContactBalance {
 public:
  /// `balance` is what is left unbalanced at rest, and `units` a natural displacement, for each velocity.
  ContactBalance(mechanics::System& system, Workspace& workspace, Exprs balance, Vector units);

  /// Makes the multipliers those of least norm that balance within the cones, or come nearest to it. Returns by what
  /// share of the loads they fail. If it is given a varied parameter, that may move too, as far as the balance is
  /// linear.
  double distribute(std::optional<Expr> load = std::nullopt);
  /// The worst, at the workspace's present values.
  std::optional<Breach> breach();

  /// A share by which they may fail through rounding.
  static constexpr double rounding = 1e-12;

 private:
  Cones cones(algebra::Evaluator& value);
  Expr at_rest(Expr e);

  mechanics::System& system_;
  Workspace& workspace_;
  Exprs balance_;
  Vector units_;
};

/// The error for an equilibrium that has one.
Error error_of(const Breach& breach, const model::Model& model);

}  // namespace appell::analysis

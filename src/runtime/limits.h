// What a result must stay within to mean anything: the rows of a table that a load reads, and the theory of each
// flexible body. Past a limit it fails.
#pragma once

#include "runtime/workspace.h"

namespace appell::runtime {

/// Throws if the workspace's present state, a start, breaks one of the model's assumptions.
void check_assumptions(mechanics::System& system, Workspace& workspace);

class Limits {
 public:
  /// A state that is only given, and not found by a run or a search, may lie past a table's rows.
  /// The model's assumptions are limits that only warn.
  enum class Of { given_state, motion, assumptions };

  Limits(mechanics::System& system, Workspace& workspace, Of scope = Of::motion);
  void attach(Workspace& workspace) { workspace_ = &workspace; }

  /// Each is above 0 within its limit.
  [[nodiscard]] const Exprs& margins() const { return margins_; }
  /// Throws if the workspace's present state is past one. `when` is as "at t = 1".
  void check(const std::string& when);
  /// The first that it is past; else null.
  const model::Limit* passed();
  /// It gives the margins.
  jit::Routine& routine() { return routine_; }

 private:
  const model::Model& model_;
  Workspace* workspace_;
  std::vector<model::Limit> limits_;
  Exprs margins_;
  jit::Routine routine_;
};

}  // namespace appell::runtime

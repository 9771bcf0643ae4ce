// The Jacobian of any expressions as a sparse matrix, whose entries number in proportion to the expressions' nodes.
//
// Gradients are carried forward through the graph. Where that of a node has grown past a few entries, the node is cut:
// it becomes an unknown of its own, with a row that ties it to its arguments (Griewank and Walther 2008, chapter 9). So
// the equations of a chain, each of which reads every coordinate, still give a banded matrix.
#pragma once

#include "numerics/cut_jacobian.h"
#include "runtime/workspace.h"

namespace appell::runtime {

class SparseJacobian {
 public:
  /// The results are ready for the workspace to compile.
  SparseJacobian(Workspace& workspace, const Exprs& results, const Exprs& variables);
  void attach(Workspace& workspace) { workspace_ = &workspace; }

  [[nodiscard]] int cuts() const { return jacobian_.cuts; }
  /// At the workspace's present values. The pattern is always the same.
  const CutJacobian& operator()();

 private:
  /// Adds a slope of the routine, times one gradient, to another.
  struct Update {
    int slope, from, count;
  };

  /// What is constant. All gradients lie in one array, whose first entry is 1.
  struct Plan {
    std::vector<Update> updates;
    std::vector<int> targets;  ///< of the entries of all updates
    std::vector<int> sources;  ///< of each entry of the matrix; the second entry of the array is −1
    int size = 2;
  };

  Workspace* workspace_;
  std::shared_ptr<const Plan> plan_;
  jit::Routine slopes_;
  CutJacobian jacobian_;
  Vector gradients_;
};

}  // namespace appell::runtime

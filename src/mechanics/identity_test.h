// Whether an expression is 0 all along the motions of a system whose parameters are symbols.
#pragma once

#include "mechanics/parameters.h"
#include "mechanics/structure.h"

namespace appell::mechanics {

/// `vanishes_at`, remembering the values that it has met.
class Vanishing {
 public:
  explicit Vanishing(const States& states);
  bool operator()(Expr e);

 private:
  /// Whether it is a table with no slope at any of the states, as beyond its ends.
  bool is_level_table(Expr e);

  std::vector<algebra::Probe> plain_, blended_;
};

class IdentityTest {
 public:
  IdentityTest(System& system, const States& states);

  /// At every state, whether or not it meets the constraints.
  bool everywhere(Expr e) { return is_zero_(e) || is_zero_(with_coincidences_(e)); }
  bool operator()(Expr e) { return everywhere(e) || (!system_.rows.empty() && on_states_(e) && past_roots(e)); }
  /// Keeps of the parameters' values only what no change of units alters: which are 0, which are equal, and which
  /// branches they choose.
  Expr with_coincidences(Expr e) { return with_coincidences_(e); }

 private:
  /// The root of a square may hide a switch far from the states.
  [[nodiscard]] bool past_roots(Expr e) const;
  Expr coinciding(Expr e);

  System& system_;
  const States& states_;
  Vanishing on_states_;
  algebra::ZeroTest is_zero_;
  ParameterValues at_values_;
  algebra::Rewriter with_coincidences_;
  std::map<double, Expr> by_size_ = {{1, 1}};
};

}  // namespace appell::mechanics

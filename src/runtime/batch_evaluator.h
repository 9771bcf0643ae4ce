// A compiled model's functions at states that a caller chooses, one at a time or in vector lanes.
#pragma once

#include <array>

#include "appell/functions.h"
#include "jit/lanes.h"
#include "runtime/compiled_model.h"

namespace appell::runtime {

/// The inputs that are no servo's, and read none.
Exprs free_inputs(mechanics::System& system);

/// An `open` one takes those inputs as arguments, and any other has their expressions compiled in.
class BatchEvaluator {
 public:
  using Kind = Functions::Kind;
  using Arguments = Functions::Arguments;
  using Index = std::ptrdiff_t;

  BatchEvaluator(std::unique_ptr<CompiledModel> built, bool open);

  const std::unique_ptr<CompiledModel> compiled;

  Observer& observer();

  void prepare(Kind kind);

  void evaluate(Kind kind, const Arguments& given, Strided<double> results, Index first, Index count);

 private:
  struct Stage {
    bool ready = false;
    jit::Routine one;
    jit::LaneRoutine many;
  };

  /// The results, where they need no linear solver. Their switches hold no flags, so that each lane takes its own
  /// branches.
  std::optional<Exprs> written_out(Kind kind);

  /// Puts a state's arguments at the workspace's places, which lie `stride` apart.
  void gather(const Arguments& given, Index k, double* values, Index stride) const;

  /// Returns the first state that it leaves undone: of the last few, or near one that fails.
  Index on_lanes(Stage& stage, const Arguments& given, Strided<double> results, Index k, Index end);

  std::span<const double> by_solver(Kind kind, const Arguments& given, Index k);

  /// Of y_. The independent variables are chosen for this state, since it may be far from the last.
  bool find_rates(double t, bool afresh);

  static std::string when(const Arguments& given, Index k);

  /// An integrator tries states that the motion never reaches, and takes NaN as a call for a shorter step. Its start is
  /// no trial, and with NaN there SciPy never returns.
  [[nodiscard]] bool may_be_trial(Kind kind, const Arguments& given, Index k) const;

  std::span<const double> no_value(Kind kind, const Arguments& given, Index k);

  [[noreturn]] void fail(Kind kind, const Arguments& given, Index k);

  mechanics::System& system_;
  Workspace& workspace_;
  Dynamics& dynamics_;
  bool open_, redundant_;
  std::vector<int> inputs_, accelerations_;  // their places
  Exprs pull_;
  std::array<Stage, 6> stages_;
  std::unique_ptr<Observer> observer_;
  Vector y_, rates_, nearby_, first_values_;
  Matrix jacobian_;
  Vector slopes_;  // its entries
  jit::AlignedVector lane_values_;
};

}  // namespace appell::runtime

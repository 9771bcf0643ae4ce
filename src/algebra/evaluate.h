// Numbers straight from the graph, for one-off questions. Repeated evaluation belongs on a tape.
#pragma once

#include "algebra/traverse.h"
#include "numerics/scatter.h"

namespace appell::algebra {

using Values = std::function<double(Expr symbol)>;

using numerics::scatter;

/// The relative error that a disturbed evaluation puts into each result.
constexpr double jitter_share = 1e-11;

class Evaluator {
 public:
  struct Mode {
    int jitter = 0;  ///< if not 0, the seed of a disturbance of every result
    /// If not 0, blend the branches of each choice, keep functions off their flats and poles, and take the signs of
    /// square roots from this seed.
    int generic = 0;
    bool true_parameters = false;  ///< what reads parameters alone is spared that, and so is a choice that they decide
  };

  explicit Evaluator(Values values) : values_(std::move(values)) {}
  Evaluator(Values values, Mode mode) : values_(std::move(values)), mode_(mode) {}

  double operator()(Expr root);
  /// The size of the greatest term that went into the value, with sines and cosines taken as 1.
  /// It is the scale against which the value is large or small.
  double magnitude(Expr root);

 private:
  double integral(const Node& node);
  double call(Expr e);
  [[nodiscard]] bool is_generic(const Node& node) const;

  Values values_;
  Mode mode_;
  Memo<double> memo_, magnitudes_;
};

/// Tells a value from rounding noise, by evaluating again with every operation disturbed.
class Probe {
 public:
  explicit Probe(const Values& values, int generic = 0, bool true_parameters = false)
      : plain_(values, {0, generic, true_parameters}),
        disturbed_{{{values, {1, generic, true_parameters}},
                    {values, {2, generic, true_parameters}},
                    {values, {3, generic, true_parameters}}}} {}

  double operator()(Expr e) { return plain_(e); }
  /// About 1e5 times the rounding error of the value.
  double noise(Expr e);
  /// Whether the value is 0 but for rounding.
  bool vanishes(Expr e);

 private:
  Evaluator plain_;
  std::array<Evaluator, 3> disturbed_;  // in any one, the disturbances may cancel by chance
};

/// Random values of all symbols near 1, or for the stretched tiers near `factor`. Unit quaternions are kept so.
Values generic_values(std::uint64_t seed, Tiers stretched = 0, double factor = 1);

/// Recognizes expressions that are 0 for all values of their symbols, on every branch.
class ZeroTest {
 public:
  bool operator()(Expr e);

 private:
  std::vector<Probe> probes_;
};

/// The value of an expression that reads no symbol.
double constant_value(Expr e);
bool is_constant(Expr e);

}  // namespace appell::algebra

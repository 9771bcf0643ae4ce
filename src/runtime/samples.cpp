#include "runtime/samples.h"

#include <cmath>

#include "numerics/sparse_row_space.h"
#include "runtime/assembly.h"
#include "runtime/scaling.h"

namespace appell::runtime {

using namespace algebra;

Sampler::Sampler(mechanics::System& numeric)
    : system_(numeric), residual_(make_levels(numeric)), workspace_(numeric, residual_, {false, false}) {}

/// Whatever is no part of the state, such as an input or an acceleration, gets an arbitrary value.
Values Sampler::snapshot(int seed) {
  const auto known = std::make_shared<std::map<Expr, double>>();
  (*known)[system_.model.time] = workspace_[system_.model.time];
  for (const Expr symbol : residual_.state) (*known)[symbol] = workspace_[symbol];
  for (const model::Variable& parameter : system_.model.parameters) {
    (*known)[parameter.symbol] = constant_value(system_.kinematics.resolve(parameter.symbol));
  }
  return [known, other = generic_values(seed)](Expr symbol) {
    const auto found = known->find(symbol);
    return found == known->end() ? other(symbol) : found->second;
  };
}

Values Sampler::assembled() {
  assemble(system_, residual_, workspace_);
  return snapshot(0);
}

std::optional<Values> Sampler::initial() {
  try {
    return assembled();
  } catch (const Error&) {
    return std::nullopt;
  }
}

Values Sampler::random(int seed) {
  // Come nearer to the initial values until the model is defined there.
  constexpr int tries = 12;
  constexpr double first_reach = 0.25;  // of each coordinate's unit
  for (int trial = 0;; ++trial) {
    try {
      assemble_at_random(system_, residual_, workspace_, tries * seed + trial, std::ldexp(first_reach, -trial));
      Values state = snapshot(seed);
      Evaluator value(state);
      const model::Load applied = system_.applied();
      if (std::isfinite(value(system_.kinetic_energy() + dot(applied.efforts, applied.flows))) || trial + 1 == tries)
        return state;
    } catch (const Error&) {
      if (trial >= 3) throw;
    }
  }
}

int rank_up_to(int order, const mechanics::System& system, const std::vector<Values>& states) {
  SparseRows A;
  for (const mechanics::Row& row : system.rows) {
    if (row.order <= order) A.push_back(row.A);
  }
  int rank = 0;
  for (const Values& state : states) {
    LeastNorm space;
    space.factor(Scaling(A, system.velocities, state).scaled(A, state));
    rank = std::max(rank, space.rank());
  }
  return rank;
}

}  // namespace appell::runtime

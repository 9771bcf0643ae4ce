#include "analysis/requirements.h"

#include <fmt/core.h>

#include <cmath>

#include "numerics/nearest.h"

namespace appell::analysis {
namespace {

using namespace runtime;

/// The share of an unknown's unit over which a slope is taken as a difference, since assembly has no derivative.
constexpr double difference_share = 1e-5;
/// What the requirements must resist of a change of the unknowns, for those to be determined.
constexpr double least_hold = 1e-7;
/// The search is made again with the sizes of its own result, which may be far from those of the guesses.
constexpr int sizing_rounds = 3;

class Requirements {
 public:
  Requirements(mechanics::System& system, const mechanics::Method* method, Compilation compilation,
               const Vector& guesses)
      : compiled_(CompiledModel::build(system, method, compilation, quiet_, starter(guesses))),
        observer_(*compiled_, readings(system)) {}

  /// Not finite where the model has no start.
  Vector misses(const Vector& values) {
    try {
      compiled_->restart(starter(values), quiet_);
      return observer_(0, compiled_->start);
    } catch (const Error&) {
      Vector none(components(observer_.readings()).size(), NAN);
      return none;
    }
  }

  /// Of the last misses.
  Vector terms() {
    algebra::Evaluator value(compiled_->workspace.reader());
    Vector sizes;
    for (const Expr e : components(observer_.readings()))
      sizes.push_back(value.magnitude(compiled_->workspace.with_inputs(e)));
    return sizes;
  }

  /// For a unit of each unknown.
  Matrix slopes(const Vector& values, const Vector& units) {
    Matrix J(isize(components(observer_.readings())), isize(values));
    for (int j = 0; j < J.cols(); ++j) {
      Vector ahead = values, behind = values;
      ahead[j] += difference_share * units[j];
      behind[j] -= difference_share * units[j];
      const Vector high = misses(ahead), low = misses(behind);
      for (int i = 0; i < J.rows(); ++i) J(i, j) = (high[i] - low[i]) / (2 * difference_share);
    }
    return J;
  }

 private:
  static CompiledModel::Starter starter(const Vector& values) {
    return [values](mechanics::System& system, const mechanics::Residual& residual, Workspace& workspace) {
      workspace.vary(values);
      assemble(system, residual, workspace);
    };
  }

  static std::vector<Reading> readings(mechanics::System& system) {
    std::vector<Reading> all;
    all.reserve(all.size() + system.model.requirements.size());
    for (const auto& [name, span, values] : system.model.requirements)
      all.push_back({name,
                     system.model.sources.at(span,
                                             [&, &given = values] {
                                               return algebra::each(
                                                   [&](Expr e) { return system.kinematics.resolve(e); }, given);
                                             }),
                     span});
    return all;
  }

  const text::Notify quiet_ = [](const std::string&) {};
  std::unique_ptr<CompiledModel> compiled_;
  Observer observer_;
};

/// The least change of each unknown that changes some requirement by the size of its terms.
void find_units(Requirements& requirements, const Vector& values, Vector& units, Vector& sizes) {
  const Matrix J = requirements.slopes(values, units);
  requirements.misses(values);
  sizes = requirements.terms();
  for (int i = 0; i < J.rows(); ++i) {
    if (!std::isnormal(sizes[i])) sizes[i] = max_norm(J.row(i).data(), J.cols());
    if (!std::isnormal(sizes[i])) sizes[i] = 1;
  }
  for (int j = 0; j < J.cols(); ++j) {
    double most = 0;
    for (int i = 0; i < J.rows(); ++i) most = std::fmax(most, std::abs(J(i, j)) / sizes[i]);
    if (most > least_hold * least_hold / difference_share) units[j] /= most;
  }
}

}  // namespace

Vector meet_requirements(mechanics::System& system, const mechanics::Method* method, Compilation compilation,
                         const std::vector<std::string>& names, const Vector& guesses) {
  Requirements requirements(system, method, compilation, guesses);
  const int n = isize(guesses);
  Vector values = guesses, units(n), sizes;
  for (int j = 0; j < n; ++j) units[j] = guesses[j] == 0 ? 1 : std::abs(guesses[j]);
  const auto moved = [&](const Vector& x) {
    Vector result = values;
    for (int j = 0; j < n; ++j) result[j] += units[j] * x[j];
    return result;
  };
  const auto shares = [&](const Vector& x) {
    Vector r = requirements.misses(moved(x));
    std::ranges::transform(r, sizes, r.begin(), std::divides<>());
    return r;
  };
  Problem problem;
  problem.unknowns = problem.weighed = n;
  problem.miss = [&](const Vector& x) { return max_norm(shares(x)); };
  problem.linearize = [&](const Vector& x, Vector& r, SparseMatrix& J) {
    J = SparseMatrix::of(requirements.slopes(moved(x), units));
    for (int i = 0; i < J.rows(); ++i) J.scale_row(i, 1 / sizes[i]);
    r = shares(x);
    return all_finite(r) && all_finite(J.values);
  };
  bool is_met = false;
  for (int round = 0; round < sizing_rounds; ++round) {
    // Once they are met, the terms of a requirement may have vanished with it.
    if (!is_met) find_units(requirements, values, units, sizes);
    Vector x = nearest_solution(problem);
    polish(problem, x);
    is_met = problem.miss(x) <= solved_miss;
    values = moved(x);
  }
  Vector r;
  SparseMatrix slopes;
  problem.linearize(Vector(n), r, slopes);
  const Matrix J = slopes.dense();
  if (!is_met) {
    auto worst = std::ranges::max_element(r, {}, [](double share) { return std::abs(share); }) - r.begin();
    auto unmet = system.model.requirements.begin();
    for (; worst >= isize(unmet->values); ++unmet) worst -= isize(unmet->values);
    throw system.model.sources.error(
        unmet->span, fmt::format("no value of {} near the model's own meets this requirement", text::listed(names)),
        "name as many unknowns in --for as there are requirements, or give them other first values",
        Error::Kind::computation);
  }
  RowSpace space;
  space.factor(J);
  std::vector<std::string> open;
  for (int j = 0; j < n; ++j) {
    Vector own(n);
    own[j] = 1;
    space.reject(own.data(), space.rank(least_hold));
    if (own[j] > least_hold) open.push_back(names[j]);
  }
  if (open.empty()) return values;
  throw Error("the requirements do not determine " + text::listed(open),
              "name fewer unknowns in --for, or require more");
}

}  // namespace appell::analysis

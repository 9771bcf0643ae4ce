#include "runtime/projection.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "numerics/rounding.h"

namespace appell::runtime {

using namespace algebra;

namespace {

/// Of the size of a level's variables: what rounding leaves of a Newton step, and of a row's miss.
constexpr double step_rounding = 1e-14, miss_rounding = 1e-12;
/// Of their motion: a Newton step that leaves nothing worth another.
constexpr double last_step = 1e-11;
constexpr int most_passes = 10;
/// Of its size: the most noise that a row is taken to have.
constexpr double noisiest_row = 1e-8;

// A row of the positions is doubtful if its pivot is small and its correction above a share of that, or if the pivot is
// tiny. A row of the velocities is, if its pivot is within some times a doubted one.
constexpr double small_pivot = 1e-2, doubtful_step = 0.03, tiny_pivot = 1e-5, doubt_spread = 3;
/// Of the allowed error: the miss that may be left in a doubtful row.
constexpr double doubtful_miss = 0.1;

}  // namespace

Projection::Projection(const mechanics::Residual& residual, Workspace& workspace)
    : residual_(residual), workspace_(&workspace) {
  int first = 0;
  for (const mechanics::Level& level : residual.levels) {
    if (!level.residuals.empty()) {
      Stage& stage = stages_.emplace_back();
      Exprs results = level.residuals;
      append(results, entries_of(level.jacobian));
      stage.level = &level;
      stage.first = first;
      stage.routine = workspace.compile_lazily(each([&](Expr e) { return workspace.prepared(e); }, results));
      stage.residuals.resize(level.residuals.size());
      stage.jacobian = numbers_of(level.jacobian, isize(level.variables));
      if (workspace.compilation().sparse.value_or(stage.jacobian.is_large()))
        stage.correction.emplace<SparseCorrection>();
    }
    first += isize(level.variables);
  }
}

Vector inertias_of(const mechanics::Residual& residual, const Exprs& variables, const Values& value) {
  std::map<Expr, double> known;
  const Exprs& velocities = residual.levels[1].variables;
  for (int j = 0; j < isize(velocities) && !residual.inertias.empty(); ++j) {
    const double inertia = value(residual.inertias[j]);
    known[velocities[j]] = inertia;
    if (model::role_of(velocities[j]) == model::Role::coordinate) known[velocities[j].symbol().lower] = inertia;
  }
  Vector result;
  for (const Expr variable : variables) result.push_back(known[variable]);
  return result;
}

void Projection::start() {
  regularity_ = found_regularity_ = 1;
  weakest_ = nullptr;
  Evaluator evaluate(workspace_->reader());
  const auto value = [&](Expr e) { return evaluate(workspace_->with_inputs(e)); };
  for (Stage& stage : stages_) {
    stage.scaling = {stage.level->jacobian, stage.level->variables, workspace_->reader(),
                     inertias_of(residual_, stage.level->variables, value)};
    discount_noise(stage);
    linearize(stage);
    std::visit([&](auto& correction) { correction.start(stage.jacobian); }, stage.correction);
  }
}

/// A row may be small because it is the shadow of others, as a plane loop's third row in a frame that is tilted by a
/// rounding error. It then has the noise of its terms, and must not be taken in place of those others.
void Projection::discount_noise(Stage& stage) {
  const double* results = stage.routine(workspace_->values.data());
  const Vector plain(results, results + stage.residuals.size());
  stage.noise = 0;
  for (const int seed : {1, 2, 3}) {
    const jit::Disturbance disturbed(seed);
    results = stage.routine(workspace_->values.data());
    for (int i = 0; i < isize(plain); ++i) {
      const double noise = std::abs(results[i] - plain[i]);
      stage.scaling.sizes[i] = std::fmax(stage.scaling.sizes[i], noise / noisiest_row);
      stage.noise = std::fmax(stage.noise, noise / stage.scaling.sizes[i]);
    }
  }
}

bool Projection::linearize(Stage& stage) {
  const double* results = stage.routine(workspace_->values.data());
  const int rows = stage.jacobian.rows();
  std::copy_n(results + rows, stage.jacobian.values.size(), stage.jacobian.values.begin());
  for (int i = 0; i < rows; ++i) stage.residuals[i] = -results[i] / stage.scaling.scale(i, stage.jacobian);
  return all_finite(stage.residuals) && all_finite(stage.jacobian.values);
}

/// Near a singular position another branch lies about a pivot's size away. A correction that is not small beside that
/// could land on it, and the velocities would follow; so it is left out, while what it would mend is within tolerance.
bool Projection::is_doubtful(const Stage& stage, double pivot, double step, double allowed) {
  const bool positions = stage.first == 0;
  const bool doubtful = positions ? pivot < small_pivot && (step > doubtful_step * pivot || pivot < tiny_pivot)
                                  : pivot < doubt_spread * distrusted_;
  if (!doubtful || step * pivot > doubtful_miss * allowed) return false;
  if (positions) distrusted_ = std::max(distrusted_, pivot);
  return true;
}

template <class Correction>
const mechanics::Level::Origin* Projection::project(Stage& stage, Correction& correction, double tolerance,
                                                    const Vector& allowed) {
  double* x = workspace_->values.data() + 1 + stage.first;
  const int n = stage.jacobian.cols;
  const Vector& units = stage.scaling.units;
  // In their natural units, the positions' rows have terms of about 1 wherever the positions are.
  double size = stage.first == 0 ? 1 : std::numeric_limits<double>::min(), error = 0;
  for (int j = 0; j < n; ++j) {
    size = std::max(size, std::abs(x[j]) / units[j]);
    if (!allowed.empty()) error = std::max(error, allowed[stage.first + j] / units[j]);
  }
  if (allowed.empty()) error = tolerance * size;
  // A row that reads a distant point has the rounding of that, however small its variables are.
  const double rounding = std::max(step_rounding * size, stage.noise), least_error = std::max(error, rounding);
  const auto doubts = [&](double pivot, double step) { return is_doubtful(stage, pivot, step, least_error); };
  correction.begin();
  for (int pass = 0; pass < most_passes; ++pass) {
    if (!linearize(stage)) return stage.level->origins.data();
    if (pass == 0) drift_ = std::max(drift_, max_norm(stage.residuals) / (error + rounding));
    correction.step(stage.jacobian, stage.residuals, stage.level->linear, std::cref(doubts), stage.step);
    for (int j = 0; j < n; ++j) x[j] += units[j] * stage.step[j];
    if (stage.level->linear) break;
    if (max_norm(stage.step) > last_step * std::min(size, error / tolerance) + rounding) continue;
    if (!correction.gains_rank()) break;
  }
  if (const WeakestRow weakest = correction.weakest(); stage.first == 0 && weakest.row >= 0) {
    found_regularity_ = weakest.pivot;
    weakest_ = &stage.level->origins[weakest.row];
  }

  double worst = 2 * std::max({error, miss_rounding * size, rounding_margin * stage.noise});
  const mechanics::Level::Origin* unmet = nullptr;
  for (int i = 0; i < stage.jacobian.rows(); ++i) {
    const double miss = stage.residuals[i] - stage.jacobian.row_times(i, stage.step.data());
    if (std::abs(miss) > worst) std::tie(worst, unmet) = std::pair(std::abs(miss), &stage.level->origins[i]);
  }
  return unmet;
}

const mechanics::Level::Origin* Projection::project(double t, Vector& y, double tolerance, const Vector& allowed) {
  workspace_->load(t, y);
  distrusted_ = drift_ = 0;
  for (Stage& stage : stages_) {
    const mechanics::Level::Origin* unmet =
        std::visit([&](auto& correction) { return project(stage, correction, tolerance, allowed); }, stage.correction);
    const double* x = workspace_->values.data() + 1 + stage.first;
    if (all_finite(stage.residuals)) std::copy_n(x, stage.jacobian.cols, y.begin() + stage.first);
    if (unmet != nullptr) return unmet;
  }
  return nullptr;
}

void Projection::project_change(Vector& change) {
  for (Stage& stage : stages_) {
    const Vector& units = stage.scaling.units;
    double* x = change.data() + stage.first;
    std::transform(x, x + units.size(), units.begin(), x, std::divides<>());
    std::visit([x](auto& correction) { correction.reject(x); }, stage.correction);
    std::transform(x, x + units.size(), units.begin(), x, std::multiplies<>());
  }
}

void Projection::accept() {
  for (Stage& stage : stages_) std::visit([](auto& correction) { correction.accept(); }, stage.correction);
  regularity_ = found_regularity_;
}

}  // namespace appell::runtime

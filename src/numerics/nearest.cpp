#include "numerics/nearest.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <tuple>
#include <utility>

#include "numerics/scatter.h"
#include "numerics/sparse_row_space.h"

namespace appell::numerics {
namespace {

/// A step, or a miss, that is no more than rounding.
constexpr double negligible = 1e-15;
/// Of the Jacobian's greatest entry, the share below which Newton's method takes a slope as none.
constexpr double least_slope = 1e-11;
/// The longest step that Newton's method, or the way along a drag, takes at once.
constexpr double longest_step = 0.25;
constexpr int newton_passes = 150;
/// From so many unknowns on Newton's method goes first. A descent would creep, and leave the soft directions for last.
constexpr int least_large_unknowns = 300;

/// The random guesses: how many at most, how far the first lies, how that grows, and how many solutions to compare.
constexpr int trials = 60, solutions_wanted = 4;
/// A large problem has fewer, lest a failure take minutes.
constexpr int large_trials = 3;
constexpr double first_reach = 0.02, reach_growth = 1.12;
/// A failed trial replaces an earlier one only if its cost is below this share of that one's.
constexpr double clearly_less = 0.999;
/// How far a solution is nudged, as a share of its distance; and the share of the squared distance that must be gained.
constexpr double nudge = 1e-2, least_gain = 1e-8;

/// Levenberg–Marquardt's damping: near a solution, and its bounds.
constexpr double light_damping = 1e-6, least_damping = 1e-18, most_damping = 1e14;
/// The shares of the promised gain from which a step is taken, and from which the damping falls.
constexpr double fair_gain = 0.1, good_gain = 0.6;
/// What the damping is multiplied by: after a refused step, a good one, and a good one at a cost below `small_cost`.
constexpr double damping_rise = 5, damping_fall = 0.25, quick_fall = 0.02, small_cost = 1e-6;
constexpr int descent_passes = 300;

/// The slide along the solutions: the share of the distance at which it ends, and its longest step.
constexpr double slide_tolerance = 1e-13, longest_slide = 100;
constexpr int slide_passes = 200, slide_halvings = 12;
/// In a large problem it may take thousands of steps, and so ends after so many tries.
constexpr int large_slide_tries = 30;

/// The least step that meets the rows which have a slope. Returns the greatest residual that it leaves.
double newton_step(Vector r, SparseMatrix J, LeastNorm& space, Vector& step) {
  for (int i = 0; i < J.rows(); ++i) {  // a row that has stiffened must not drown the others
    const double size = std::max(1.0, J.row_norm(i));
    J.scale_row(i, 1 / size);
    r[i] /= size;
  }
  space.factor(J, least_slope * max_norm(J.values));
  space.solve(r, step);
  double left = 0;
  for (int i = 0; i < J.rows(); ++i) left = std::max(left, std::abs(r[i] - J.row_times(i, step.data())));
  return left;
}

class NearestRoot {
 public:
  explicit NearestRoot(const Problem& problem) : problem_(problem), n_(problem.unknowns) {}

  Vector run() {
    Vector best(n_);
    if (n_ == 0 || problem_.miss(best) < negligible) return best;
    double least = INFINITY;
    bool found = is_unresisted() && follow(best, true);
    found = found || (is_large() && follow(best, false));
    if (!found) {
      least = descend(best, 1);
      found = solves(best) || follow(best, false);
    }
    if (Vector x(n_); !found && problem_.drag.rows() > 0 && follow(x, true)) std::tie(best, found) = std::pair(x, true);
    // From a singular or hopeless guess, try ever further around it, and take the nearest of a few solutions.
    for (int trial = 1, wanted = found ? 0 : solutions_wanted;
         trial <= (is_large() ? large_trials : trials) && wanted > 0; ++trial) {
      Vector x = shaken(Vector(n_), trial, first_reach * std::pow(reach_growth, trial));
      const double cost = descend(x, 1);
      if (solves(x)) {
        unwrap(x);
        if (!found || distance(x) < (1 - least_gain) * distance(best)) best = x;
        found = true;
        --wanted;
      } else if (!found && cost < clearly_less * least) {
        std::tie(best, least) = std::pair(x, cost);
      }
    }
    if (!found) return best;
    if (is_large()) polish(problem_, best);
    if (is_large() && problem_.takes_any) return best;
    unwrap(best);
    slide(best);
    if (is_large()) return best;
    // A symmetric guess can lead to the locally furthest point, which a nudge leaves.
    if (Vector other = shaken(best, 0, nudge * std::sqrt(distance(best))); settle(other)) {
      slide(other);
      if (distance(other) < (1 - least_gain) * distance(best)) best = other;
    }
    return best;
  }

 private:
  [[nodiscard]] bool solves(const Vector& x) const { return problem_.miss(x) <= solved_miss; }

  [[nodiscard]] bool is_large() const { return n_ >= least_large_unknowns; }

  /// From near a solution. Returns whether it has found one.
  bool settle(Vector& x) {
    if (!is_large()) return descend(x, light_damping) < INFINITY && solves(x);
    polish(problem_, x);
    return solves(x);
  }

  [[nodiscard]] double distance(const Vector& x) const {
    double sum = 0;
    for (int j = 0; j < problem_.weighed; ++j) sum += x[j] * x[j];
    return sum;
  }

  static Vector shaken(Vector x, int seed, double reach) {
    for (std::size_t j = 0; j < x.size(); ++j) x[j] += reach * (2 * scatter(seed, j) - 1);
    return x;
  }

  /// Levenberg–Marquardt. Its first steps are short, so that it keeps to the valley it starts in. Returns the cost.
  double descend(Vector& x, double damping) {
    Vector r, next_r, step, next;
    SparseMatrix J, next_J;
    if (!problem_.linearize(x, r, J)) return INFINITY;
    double cost = inner(r, r);
    damping *= std::max(1.0, std::sqrt(cost));
    for (int pass = 0; pass < descent_passes && cost > 0 && damping < most_damping; ++pass) {
      space_.factor_damped(J, damping);
      space_.solve(r, step);
      next = x;
      double promised = cost;
      for (int j = 0; j < n_; ++j) next[j] -= step[j];
      for (int i = 0; i < J.rows(); ++i) promised -= std::pow(r[i] - J.row_times(i, step.data()), 2);
      const double gain = problem_.linearize(next, next_r, next_J) ? cost - inner(next_r, next_r) : -1;
      const bool tiny = max_norm(step.data(), n_) <= negligible * (1 + max_norm(x));
      if (gain > fair_gain * promised && gain > 0) {
        std::swap(x, next);
        std::swap(r, next_r);
        std::swap(J, next_J);
        cost = inner(r, r);
        if (gain > good_gain * promised)
          damping = std::max(damping * (cost < small_cost ? quick_fall : damping_fall), least_damping);
      } else if (tiny || cost < negligible * negligible) {
        break;
      } else {
        damping *= damping_rise;
      }
    }
    return cost;
  }

  /// Whether there is a drag, and no slope at 0 answers some of the residual.
  bool is_unresisted() {
    Vector r, step;
    SparseMatrix J;
    if (problem_.drag.rows() == 0 || !problem_.linearize(Vector(n_), r, J)) return false;
    return newton_step(r, J, space_, step) > nudge * max_norm(r) && space_.rank() < n_;
  }

  /// Newton's method in bounded steps, which may raise the cost: so it follows a curved and narrow valley, along which
  /// a descent creeps. With the drag it is pseudo-transient continuation (Kelley and Keyes 1998), and takes as much
  /// drag as bounds the step. It changes `start` only if it finds a solution.
  bool follow(Vector& start, bool with_drag) {
    Vector x = start, r, step;
    SparseMatrix J;
    double drag = 0;
    for (int pass = 0; pass < newton_passes && problem_.linearize(x, r, J); ++pass) {
      if (with_drag) {
        drag = pass == 0 ? max_norm(r) / longest_step : drag * damping_fall;
        for (int rise = 0; rise < slide_halvings; ++rise, drag *= damping_rise) {
          newton_step(r, J.plus(drag, problem_.drag), space_, step);
          if (max_norm(step.data(), problem_.weighed) <= longest_step) break;
        }
      } else {
        newton_step(r, J, space_, step);
      }
      const double share = std::min(1.0, longest_step / max_norm(step.data(), problem_.weighed));
      for (int j = 0; j < n_; ++j) x[j] -= share * step[j];
      if (solves(x)) {
        start = x;
        return true;
      }
      if (!(max_norm(step) > negligible * max_norm(x))) break;
    }
    return false;
  }

  /// Takes whole turns off any unknown that is the same for them.
  void unwrap(Vector& x) {
    constexpr double turn = 2 * std::numbers::pi;
    for (int j = 0; j < problem_.weighed; ++j) {
      Vector other = x;
      other[j] -= turn * std::round(x[j] / turn);
      if (other[j] != x[j] && solves(other)) x = other;
    }
  }

  /// Moves along the solutions towards 0, with the step lengths of Barzilai and Borwein.
  void slide(Vector& x) {
    Vector r, pull, last_pull, last_x;
    SparseMatrix J;
    double length = 1;
    int tries = 0;
    for (int pass = 0; pass < slide_passes && problem_.linearize(x, r, J); ++pass) {
      space_.factor(J);
      pull.assign(n_, 0);
      for (int j = 0; j < problem_.weighed; ++j) pull[j] = -x[j];
      space_.reject(pull.data());
      if (max_norm(pull) <= slide_tolerance * max_norm(x)) return;
      if (!last_x.empty()) {
        double moved = 0, bent = 0;
        for (int j = 0; j < n_; ++j) {
          moved += (x[j] - last_x[j]) * (x[j] - last_x[j]);
          bent += (x[j] - last_x[j]) * (last_pull[j] - pull[j]);
        }
        length = bent > 0 ? std::min(moved / bent, longest_slide) : std::min(2 * length, longest_slide);
      }
      Vector next(n_);
      for (int halving = 0;; ++halving, length /= 2) {
        if (halving == slide_halvings || (is_large() && ++tries > large_slide_tries)) return;
        for (int j = 0; j < n_; ++j) next[j] = x[j] + length * pull[j];
        if (settle(next) && distance(next) <= (1 + slide_tolerance) * distance(x)) break;
      }
      last_x = std::exchange(x, next);
      last_pull = pull;
    }
  }

  const Problem& problem_;
  int n_;
  LeastNorm space_;
};

}  // namespace

Vector nearest_solution(const Problem& problem) { return NearestRoot(problem).run(); }

std::optional<Vector> continued_solution(const Problem& problem) {
  constexpr int most_steps = 10'000, corrections = 6;
  constexpr double longest = 0.1, shortest = 1e-4, on_path = 1e-9, greatest_correction = 0.2;
  Vector x(problem.unknowns), first, r, tangent, step;
  SparseMatrix J;
  LeastNorm space;
  if (!problem.linearize(x, first, J)) return std::nullopt;
  const auto corrected = [&](Vector& next, double s, double length) {
    for (int pass = 0; pass < corrections && problem.linearize(next, r, J); ++pass) {
      for (std::size_t i = 0; i < r.size(); ++i) r[i] -= (1 - s) * first[i];
      if (max_norm(r) < on_path) return true;
      newton_step(r, J, space, step);
      if (max_norm(step) > greatest_correction * length) break;
      std::ranges::transform(next, step, next.begin(), std::minus<>());
    }
    return false;
  };
  double s = 0, length = longest;
  newton_step(first, J, space, tangent);
  for (int count = 0; s < 1 && count < most_steps && length > shortest; ++count) {
    const double end = std::min(1.0, s + length / max_norm(tangent));
    Vector next(x.size());
    std::ranges::transform(x, tangent, next.begin(), [&](double at, double slope) { return at - (end - s) * slope; });
    if (!corrected(next, end, length)) {
      length /= 2;
      continue;
    }
    std::tie(x, s, length) = std::tuple(next, end, std::min(2 * length, longest));
    newton_step(first, J, space, tangent);
  }
  return s == 1 ? std::optional(x) : std::nullopt;
}

void polish(const Problem& problem, Vector& x) {
  // In a curved valley a step may raise the cost, and the next bring it far down.
  constexpr int patience = 3;
  constexpr double wanted_share = 0.5;
  Vector r, step, next = x, best = x;
  SparseMatrix J;
  LeastNorm space;
  double least = INFINITY;
  for (int pass = 0, idle = 0; pass < newton_passes && idle < patience && problem.linearize(next, r, J); ++pass) {
    ++idle;
    if (inner(r, r) < wanted_share * least) std::tie(best, least, idle) = std::tuple(next, inner(r, r), 0);
    newton_step(r, J, space, step);
    if (least == 0 || max_norm(step.data(), problem.weighed) > longest_step) break;
    for (int j = 0; j < problem.unknowns; ++j) next[j] -= step[j];
  }
  if (problem.miss(best) <= std::max(problem.miss(x), solved_miss)) x = best;
}

}  // namespace appell::numerics

// The pseudo-linear form. With sums over all mass,
//   M[j][k] = Σ m ∂r/∂q_j · ∂r/∂q_k     Qv[j][k] = Σ m ∂r/∂q_j · ∂r'/∂q_k     Qt[j] = Σ m ∂r/∂q_j · ∂r'/∂t
//   Qf[j] = Σ F · ∂r/∂q_j               M q'' + Qv q' + Qt + Aᵀλ = Qf
// ∂r'/∂q_k is taken as d/dt ∂r/∂q_k, which also serves an attitude's quasi-coordinates.
#include "mechanics/methods/method.h"

namespace appell::mechanics {
namespace {

using namespace algebra;

struct Coefficients {
  ExprMatrix M, Qv;
  Exprs Qt;
};

void add_positions(Coefficients& sum, const Distribution& mass, System& system, std::vector<Derivative>& by,
                   Derivative& by_time) {
  const auto rate_of = [&system](Derivative& partial) {
    return [&](Expr r) { return system.kinematics.rate(partial(r)); };
  };
  std::vector<int> moving;
  for (int j = 0; j < isize(by); ++j) {
    if (each(by[j], mass.points) != std::vector<Vec3>(mass.points.size())) moving.push_back(j);
  }
  for (const int j : moving) {
    sum.Qt[j] += mass.sum(std::ref(by[j]), rate_of(by_time));
    for (const int k : moving) {
      sum.M[j][k] += mass.sum(std::ref(by[std::min(j, k)]), std::ref(by[std::max(j, k)]));
      sum.Qv[j][k] += mass.sum(std::ref(by[j]), rate_of(by[k]));
    }
  }
}

/// The same sums over all rigid bodies at once. For each k they are the generalized forces of loads on the bodies'
/// points, which one inward pass gives for every j; so the cost is that of the n² entries.
void add_rigid_bodies(Coefficients& sum, const std::vector<const Distribution*>& bodies, System& system,
                      std::vector<Derivative>& by, Derivative& by_time) {
  Exprs flows;
  for (const Distribution* body : bodies) {
    for (const Vec3& point : body->points) append(flows, system.kinematics.rates(point));
  }
  const auto summed_with = [&](const Distribution::Operator& D) {
    Exprs efforts;
    for (const Distribution* body : bodies) {
      const std::vector<Vec3> moved = each(D, body->points);
      for (const Exprs& weights : body->weights) {
        Vec3 effort;
        for (int b = 0; b < isize(moved); ++b) effort = effort + weights[b] * moved[b];
        append(efforts, effort);
      }
    }
    return weighted_gradient(flows, efforts, system.velocities);
  };
  const int n = isize(by);
  for (int k = 0; k < n; ++k) {
    const Exprs M = summed_with(std::ref(by[k])),
                Qv = summed_with([&](Expr r) { return system.kinematics.rate(by[k](r)); });
    for (int j = 0; j < n; ++j) sum.Qv[j][k] = Qv[j];
    for (int j = k; j < n; ++j) sum.M[j][k] = sum.M[k][j] = M[j];
  }
  sum.Qt = summed_with([&](Expr r) { return system.kinematics.rate(by_time(r)); });
}

/// The elements with no positions have the same coefficients in their inertia: Qv is half the slope of what M q''
/// leaves.
void add_inertias(Coefficients& sum, System& system) {
  const Exprs& v = system.velocities;
  model::Load resisting;
  for (const MassElement& element : system.elements) {
    if (element.distribution) continue;
    append(resisting.flows, element.w);
    append(resisting.efforts, element.resistance(system.kinematics.rates(element.w)));
  }
  const Exprs inertia = generalized(resisting, v);
  const Exprs rest = each(zeroing(system.accelerations), inertia);
  const ExprMatrix M = jacobian(inertia, system.accelerations), slope = jacobian(rest, v);
  for (int j = 0; j < isize(v); ++j) {
    sum.Qt[j] += rest[j] - dot(slope[j], v) / 2;
    for (int k = 0; k < isize(v); ++k) {
      sum.M[j][k] += M[j][k];
      sum.Qv[j][k] += slope[j][k] / 2;
    }
  }
}

void show_slopes(System& system, std::vector<Derivative>& by, const std::vector<std::string>& names,
                 WorkedSteps& worked) {
  for (const bool of_velocity : {false, true}) {
    worked.step(of_velocity ? "Their time derivatives"
                            : "How each coordinate moves the centres of mass, and turns the bodies");
    for (const MassElement& element : system.elements) {
      for (int j = 0; j < isize(names); ++j) {
        const Vec3 slope = each(by[j], system.centre(element));
        if (of_velocity) {
          worked.write(Label::of("∂r'(@)/∂@", R"(\partial\dot{\mathbf{r}}_@/\partial @)", {element.name, names[j]}),
                       system.kinematics.rates(slope));
          continue;
        }
        worked.write(Label::of("∂r(@)/∂@", R"(\partial\mathbf{r}_@/\partial @)", {element.name, names[j]}), slope);
        if (!turns(element)) continue;
        worked.write(Label::of("∂theta(@)/∂@", R"(\partial\boldsymbol{\theta}_@/\partial @)", {element.name, names[j]}),
                     each(Derivative(system.velocities[j]), system.kinematics.pose(element.frame).w_WF));
      }
    }
  }
}

}  // namespace

Equations pseudo_linear(System& system, const Basis& basis, WorkedSteps& worked) {
  const Exprs& v = system.velocities;
  const int n = isize(v);
  std::vector<Derivative> by;
  by.reserve(n);
  for (const Exprs& direction : basis.directions) by.push_back(system.kinematics.variation(direction));
  Derivative by_time(system.model.time);

  Coefficients sum{ExprMatrix(n, Exprs(n)), ExprMatrix(n, Exprs(n)), Exprs(n)};
  std::vector<const Distribution*> rigid;
  for (const MassElement& element : system.elements) {
    if (element.distribution && !element.distribution->total) rigid.push_back(&*element.distribution);
  }
  add_rigid_bodies(sum, rigid, system, by, by_time);
  for (const MassElement& element : system.elements) {
    if (element.distribution && element.distribution->total)
      add_positions(sum, *element.distribution, system, by, by_time);
  }
  add_inertias(sum, system);
  const Exprs Qf = generalized(system.applied(), v);
  Exprs residuals = system.constraint_terms();
  for (int j = 0; j < n; ++j)
    residuals[j] += dot(sum.M[j], system.accelerations) + dot(sum.Qv[j], v) + sum.Qt[j] - Qf[j];

  if (worked.wanted()) {
    const std::vector<std::string> names = displacement_names(v);
    worked.write_motion(system, 0, basis);
    show_slopes(system, by, names, worked);
    worked.step("The sums over all mass");
    for (const std::string matrix : {"M", "Qv"}) {
      for (int j = 0; j < n; ++j) {
        for (int k = 0; k < n; ++k) {
          worked.write(Label::of(matrix + "(@, @)", matrix == "M" ? "M_{@,@}" : "Q^v_{@,@}", {names[j], names[k]}),
                       (matrix == "M" ? sum.M : sum.Qv)[j][k]);
        }
      }
    }
    worked.write_each("Qt(@)", "Q^t_@", names, sum.Qt);
    worked.step("Generalized forces");
    worked.write_each("Qf(@)", "Q^f_@", names, Qf);
  }
  return {residuals, {{"M", sum.M}, {"Qv", sum.Qv}, {{"Qf"}, Qf}, {{"Qt"}, sum.Qt}}};
}

}  // namespace appell::mechanics

// The Gibbs–Appell equations ∂S/∂u' = Q, with S = ½ Σ m r''·r'' less the terms free of accelerations.
// An element gives ½ w'ᵀ M_w w' + w'ᵀ b. An attitude enters by its angular velocity, as in Hong (1986), so its Euler
// parameters need no multiplier. Where a constraint cannot be solved for the dependent accelerations, they stay in S,
// and ∂/∂u' is taken by the chain rule, through h.
#include "algebra/taylor.h"
#include "mechanics/methods/method.h"

namespace appell::mechanics {

using namespace algebra;

namespace {

Expr gibbs_function(const MassElement& element, const Exprs& a) {
  Expr S;
  for (int i = 0; i < isize(a); ++i) S += a[i] * (dot(element.M[i], a) / 2 + element.b[i]);
  return S;
}

/// In Hong's order, and in symbols for the motion of the body's root, in its own axes.
void write_body(System& system, const MassElement& element, Rewriter& eliminate, WorkedSteps& worked) {
  const std::vector<std::string> name{element.name};
  const auto part = [](const Exprs& all, int first) { return Vec3{all[first], all[first + 1], all[first + 2]}; };
  const Exprs own(element.w.begin() + MassElement::rigid, element.w.end());
  const Exprs a = each(eliminate, system.kinematics.rates(element.w)), w = each(eliminate, element.w);
  Exprs a_names = system.kinematics.rates(element.w);
  std::map<Expr, Expr> w_names;
  for (int i = 0; i < MassElement::rigid; ++i) {
    const std::string stem = (i < 3 ? "v_" : "omega_") + element.name + "[" + std::to_string(i % 3 + 1) + "]";
    const Expr symbol = make_symbol(free_name(system.model, stem), Tier::velocity, model::Role::other);
    const Expr node = element.w[i].op() == Op::neg ? -element.w[i] : element.w[i];
    if (!node.is_literal() && !contains(own, node)) w_names.emplace(node, node == element.w[i] ? symbol : -symbol);
    if (!a_names[i].is_zero()) a_names[i] = prime(symbol);
  }
  MassElement named = element;
  named.b = each(Rewriter(w_names), element.b);

  worked.step("The motion of the root of " + element.name + ", in its own axes");
  worked.write(Label::of("v_@", R"(\mathbf{v}_@)", name), part(w, 0));
  worked.write(Label::of("omega_@", R"(\boldsymbol{\omega}_@)", name), part(w, 3));
  worked.write(Label::of("v_@'", R"(\dot{\mathbf{v}}_@)", name), part(a, 0));
  worked.write(Label::of("omega_@'", R"(\dot{\boldsymbol{\omega}}_@)", name), part(a, 3));
  worked.step("The inertia of " + element.name + " about its root, I0 + I1 to first order in the deformation");
  Taylor in_deformation(each([](Expr v) { return v.symbol().lower; }, own));
  for (int order = 0; order < 2; ++order) {
    for (int i = 0; i < 3; ++i) {
      for (int j = i; j < 3; ++j) {
        const Expr entry = in_deformation.coefficients(element.M[3 + i][3 + j], 1).value_or(Exprs(2))[order];
        const std::string index = std::to_string(i + 1) + std::to_string(j + 1), I = std::to_string(order);
        if (!entry.is_zero()) worked.write(Label::of("I@(@)[@]", "I_{@,@,@}", {I, element.name, index}), entry);
      }
    }
  }
  worked.step("The Gibbs function of " + element.name);
  const Expr S = gibbs_function(named, a_names);
  worked.write(Label::of("S(@)", "S_@", name), S);
  const Exprs resistance = named.resistance(a_names);
  worked.step("The terms of " + element.name + " in the equations of translation, rotation and deformation");
  worked.write(Label::of("∂S/∂v_@'", R"(\partial S/\partial\dot{\mathbf{v}}_@)", name), part(resistance, 0));
  worked.write(Label::of("∂S/∂omega_@'", R"(\partial S/\partial\dot{\boldsymbol{\omega}}_@)", name),
               part(resistance, 3));
  worked.write_each("∂S(" + element.name + ")/∂@", R"(\frac{\partial S}{\partial @})",
                    names_of(system.kinematics.rates(own)),
                    Exprs(resistance.begin() + MassElement::rigid, resistance.end()));
}

}  // namespace

Equations gibbs_appell(System& system, const Basis& basis, WorkedSteps& worked) {
  Expr S;
  for (const MassElement& element : system.elements) S += gibbs_function(element, system.kinematics.rates(element.w));
  Rewriter eliminate = basis.eliminator();
  S = eliminate(S);
  const Exprs speed_rates = each([](Expr u) { return prime(u); }, basis.speeds);
  const Exprs& variables = basis.gives_accelerations ? speed_rates : system.accelerations;
  Exprs slopes = gradient(S, variables);
  if (!basis.gives_accelerations) slopes = basis.project(slopes);
  S -= zeroing(variables)(S);

  const Exprs Q = each(eliminate, basis.project(generalized(system.applied(), system.velocities)));
  Exprs residuals;
  for (int r = 0; r < isize(Q); ++r) residuals.push_back(slopes[r] - Q[r]);

  worked.write_directions(system, basis);
  worked.write_motion(system, 1, basis);
  worked.write_motion(system, 2, basis);
  for (const MassElement& element : system.elements) {
    if (worked.wanted() && std::ranges::count(system.model.flexibles, element.frame, &model::Flexible::frame) > 0)
      write_body(system, element, eliminate, worked);
  }
  worked.step("The Gibbs function, less the terms free of accelerations");
  worked.write(Label::of("S", "S"), S);
  worked.step("Its derivatives");
  worked.write_each("∂S/∂@", R"(\frac{\partial S}{\partial @})", names_of(speed_rates), slopes);
  worked.step("Generalized forces");
  worked.write_each("Q(@)", "Q_@", displacement_names(basis.speeds), Q);
  return {residuals, {{"S", S}, {{"Q"}, Q}}};
}

}  // namespace appell::mechanics

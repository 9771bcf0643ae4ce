#include "flexible/rod.h"

#include <algorithm>
#include <cmath>

#include "flexible/split.h"

namespace appell::flexible {
namespace {

constexpr double rod_rounding = 1e-14;  // of coefficients, which are near 1 for a rod of unit length

std::map<Strain, RodBasis> bases_of(const std::vector<Strain>& strains, const RodUse& use) {
  std::map<Strain, RodBasis> bases;
  for (const Strain strain : strains) bases.try_emplace(strain, use, is_bending(strain) ? 2 : 1);
  return bases;
}

/// For strains of n terms, r is of degree 2 n + 1.
int count_nodes(const std::map<Strain, RodBasis>& bases) {
  int terms = 1;
  for (const auto& [strain, basis] : bases) terms = std::max(terms, basis.terms);
  return 2 * terms + 3;
}

void drop_rounding(Quadratic3& vector) {
  for (Quadratic& entry : vector) {
    if (std::abs(entry.constant) < rod_rounding) entry.constant = 0;
    entry.drop(rod_rounding, rod_rounding);
  }
}

Quadratic3 crossed(const Quadratic3& a, const Quadratic3& b) {
  Quadratic3 result;
  add_cross(result, 1, a, b);
  return result;
}

Quadratic3 slope(const Quadratic3& vector, int k) {
  return {vector[0].slope(k), vector[1].slope(k), vector[2].slope(k)};
}

/// The section's own x axis.
Quadratic3 tangent(const Quadratic3& turn) {
  const Quadratic3 x = {Quadratic{1}, {}, {}};
  Quadratic3 result = x;
  add_cross(result, 1, turn, x);
  add_cross(result, 0.5, turn, crossed(turn, x));
  return result;
}

/// A section's mass at r; and its inertia about its own axis, which turns at e·ω + (θ' − ½ θ × θ')·x.
void add_section(Rod& rod, double weight, const Quadratic3& r, const Quadratic3& turn) {
  const Quadratic3 e = tangent(turn);
  for (int i = 0; i < 3; ++i) {
    rod.com[i].add(weight, r[i]);
    rod.moment[i].add(weight * r[0].constant, r[i]);
    for (int j = i; j < 3; ++j) rod.polar.J[i][j].add(weight, e[i], e[j]);
  }
  add_point(rod.line.J, rod.line.H, weight, r);
  for (std::size_t k = 0; k < rod.stiffnesses.size(); ++k) {
    const Quadratic3 shift = slope(r, k);
    Quadratic3 spin = slope(turn, k);
    for (int i = 0; i < 3; ++i) {
      rod.line.masses[k] += weight * shift[i].constant * shift[i].constant;
      rod.polar.H[k][i].add(weight * spin[0].constant, {0, e[i].linear});
    }
    spin[0].add(-0.5 * spin[2].constant, {0, turn[1].linear});
    spin[0].add(0.5 * spin[1].constant, {0, turn[2].linear});
    rod.polar.H[k][0].add(weight, spin[0]);
    rod.polar.masses[k] += weight * spin[0].constant * spin[0].constant;
  }
}

}  // namespace

Quadratic3 Rod::value_at(const Field& slope, double x) const {
  Quadratic3 result;
  const std::vector<double> weights = nodes.integrals(x);
  for (std::size_t j = 0; j < 3 * weights.size(); ++j) result[j % 3].add(weights[j / 3], slope[j / 3][j % 3]);
  drop_rounding(result);
  return result;
}

Field Rod::integral(const Field& coefficients) const {
  Field result;
  for (const double x : nodes.x) result.push_back(value_at(coefficients, x));
  return result;
}

Rod::Rod(const std::vector<Strain>& strains, const RodUse& use)
    : bases(bases_of(strains, use)), nodes(use.breaks(), count_nodes(bases)) {
  std::map<Strain, Matrix> modes;
  for (const auto& [strain, basis] : bases) modes[strain] = basis.strains(nodes);
  for (const Strain strain : strains) kinds.insert(kinds.end(), use.modes, strain);
  for (const Strain strain : strains) kinds.insert(kinds.end(), modes[strain].cols() - use.modes, strain);

  Field curvature(nodes.size());
  std::vector<Quadratic> stretch(nodes.size());
  std::map<Strain, int> taken;
  for (const Strain strain : kinds) {
    const auto mode = modes[strain].col(taken[strain]++);
    double stiffness = 0;
    for (int i = 0; i < nodes.size(); ++i) {
      Quadratic& entry = strain == Strain::stretch ? stretch[i] : curvature[i][static_cast<int>(strain)];
      entry.linear.resize(kinds.size());
      entry.linear[stiffnesses.size()] = strain == Strain::about_y ? -mode[i] : mode[i];  // so that z rises with η
      stiffness += nodes.weights[i] * mode[i] * mode[i];
    }
    stiffnesses.push_back(stiffness);
  }
  integrate(curvature, stretch);
}

void Rod::integrate(const Field& curvature, const std::vector<Quadratic>& stretch) {
  Field turn_slopes = curvature, slopes(nodes.size());
  const Field first_turns = integral(nodes.coefficients(curvature));
  for (int i = 0; i < nodes.size(); ++i) add_cross(turn_slopes[i], 0.5, first_turns[i], curvature[i]);
  turn = nodes.coefficients(turn_slopes);
  const Field turns = integral(turn);
  for (int i = 0; i < nodes.size(); ++i) {
    const Quadratic3 e = tangent(turns[i]);
    slopes[i] = e;
    slopes[i][0].constant = 0;
    for (int j = 0; j < 3; ++j) slopes[i][j].add(1, stretch[i], e[j]);
  }
  displacement = nodes.coefficients(slopes);

  Field places = integral(displacement);
  line = polar = {{}, Field(kinds.size()), std::vector<double>(kinds.size())};
  for (int i = 0; i < nodes.size(); ++i) {
    places[i][0].constant = nodes.x[i];
    add_section(*this, nodes.weights[i], places[i], turns[i]);
  }
  drop_rounding(moment);
  drop_rounding(com);
  for (Field* field : {&displacement, &turn, &line.H, &polar.H})
    std::for_each(field->begin(), field->end(), drop_rounding);
  for (Inertia* inertia : {&line, &polar}) std::for_each(inertia->J.begin(), inertia->J.end(), drop_rounding);
}

}  // namespace appell::flexible

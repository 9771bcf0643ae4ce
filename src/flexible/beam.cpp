#include "flexible/beam.h"

#include <cmath>
#include <limits>
#include <set>

#include "algebra/evaluate.h"

namespace appell::flexible {

using namespace algebra;

namespace {

Exprs units_of(const Rod& rod, Expr length) {
  Exprs units;
  for (const Strain strain : rod.kinds) units.push_back(strain == Strain::twist ? 1 : length);
  return units;
}

}  // namespace

std::optional<double> fixed_share(Expr s, Expr length) {
  constexpr double rounding = 4 * std::numeric_limits<double>::epsilon();
  const Expr share = s / length;
  const double first = Evaluator(generic_values(1))(share), second = Evaluator(generic_values(2))(share);
  if (!share.reads(tiers(Tier::branch)) && std::abs(first - second) < rounding && ZeroTest()(share - real(first)))
    return first;
  return std::nullopt;
}

Beam::Beam(Rod rod, Expr length, std::map<Strain, Expr> rigidities, const Exprs& eta)
    : rod_(std::move(rod)), length_(length), rigidities_(std::move(rigidities)), expand_(eta, units_of(rod_, length)) {}

model::Flexible Beam::body(Expr density, Expr polar, const Preload& preload) const {
  model::Flexible body = expand_.body({1, rod_.com, {rod_.moment, {}, {}}, rod_.line}, density * length_, length_);
  if (!polar.is_zero()) expand_.add_remainder(body, Remainder(rod_.polar), polar * length_);
  for (const auto& [strain, rigidity] : rigidities_)
    body.omitted.push_back(omitted(strain, strain == Strain::twist ? polar : density, preload));
  return body;
}

model::Flexible::Omitted Beam::omitted(Strain strain, Expr inertia, const Preload& preload) const {
  constexpr int v = 0, omega = 3, own = 6;  // where each starts among a body's velocities
  const Truncation& numbers = rod_.bases.at(strain).truncation;
  const Expr time_squared = inertia * pow(length_, is_bending(strain) ? 4 : 2) / rigidities_.at(strain);
  model::Flexible::Omitted result{{}, inertia * length_, time_squared, numbers.compliance, numbers.inertia};
  // The centrifugal field along an axis, for each length along it.
  const auto whirl = [&](int axis) {
    return time_squared * (dot(preload.spin, preload.spin) - pow(preload.spin[axis], 2));
  };
  const auto add_modes = [&](Expr scale, Expr steady) {
    for (int k = 0; k < isize(rod_.kinds); ++k) {
      if (rod_.kinds[k] == strain) result.patterns.push_back({own + k, scale, steady});
    }
  };
  if (!is_bending(strain)) {
    result.patterns = {{strain == Strain::stretch ? v : omega}};
    add_modes(1, strain == Strain::stretch ? whirl(0) : 0);
    return result;
  }
  const int axis = strain == Strain::about_z ? 1 : 2;
  result.patterns = {{v + axis}, {omega + 3 - axis, axis == 1 ? length_ : -length_}};
  add_modes(1, whirl(axis));
  add_modes(0, -preload.pull * length_ * length_ / rigidities_.at(strain));
  add_modes(0, -time_squared * preload.fall / length_);
  add_modes(0, -whirl(0));
  return result;
}

Exprs Beam::masses(Expr density, Expr polar) const {
  Exprs result;
  for (int k = 0; k < isize(rod_.kinds); ++k) {
    result.push_back(length_ * (rod_.kinds[k] == Strain::twist ? real(rod_.polar.masses[k]) * polar
                                                               : real(rod_.line.masses[k]) * density));
  }
  return result;
}

Exprs Beam::stiffnesses() const {
  Exprs result;
  for (int k = 0; k < isize(rod_.kinds); ++k) {
    const Strain strain = rod_.kinds[k];
    result.push_back(real(rod_.stiffnesses[k]) * rigidities_.at(strain) / pow(length_, is_bending(strain) ? 3 : 1));
  }
  return result;
}

Placement Beam::deformation_at(double share) const {
  return {length_ * expand_(rod_.value_at(rod_.displacement, share)), expand_(rod_.value_at(rod_.turn, share))};
}

Placement Beam::deformation(Expr s) const {
  if (const std::optional<double> share = fixed_share(s, length_)) return deformation_at(*share);
  Placement sum;
  const Exprs weights = rod_.nodes.integrals(s / length_);
  for (int j = 0; j < isize(weights); ++j) {
    sum.position = sum.position + weights[j] * expand_(rod_.displacement[j]);
    sum.turn = sum.turn + weights[j] * expand_(rod_.turn[j]);
  }
  return {length_ * sum.position, sum.turn};
}

std::pair<std::vector<Vec3>, Exprs> Beam::turns_and_stretches() const {
  std::set<double> shares = {0.25, 0.5, 0.75};
  shares.insert(rod_.nodes.breaks.begin() + 1, rod_.nodes.breaks.end());
  std::vector<Vec3> turns;
  turns.reserve(shares.size());
  for (const double share : shares) turns.push_back(expand_.first_order(rod_.value_at(rod_.turn, share)));
  Exprs stretches;
  // A load stretches most the matter beside it, so each piece is looked at near its ends.
  constexpr double end_share = 0.25;
  const auto shift = [this](double share) { return expand_.first_order(rod_.value_at(rod_.displacement, share))[0]; };
  for (std::size_t i = 0; rigidities_.contains(Strain::stretch) && i + 1 < rod_.nodes.breaks.size(); ++i) {
    const double from = rod_.nodes.breaks[i], to = rod_.nodes.breaks[i + 1], gauge = end_share * (to - from);
    for (const double start : {from, to - gauge})
      stretches.push_back((shift(start + gauge) - shift(start)) / real(gauge));
  }
  return {turns, stretches};
}

}  // namespace appell::flexible

#include "analysis/contact_balance.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "mechanics/statics.h"
#include "model/smooth.h"

namespace appell::analysis {
namespace {

using namespace algebra;

/// Of its terms, or of the greatest force: how far a condition may fail at an equilibrium.
constexpr double allowed_breach = 1e-9;

}  // namespace

ContactBalance::ContactBalance(mechanics::System& system, Workspace& workspace, Exprs balance, Vector units)
    : system_(system), workspace_(workspace), balance_(std::move(balance)), units_(std::move(units)) {}

Expr ContactBalance::at_rest(Expr e) {
  return mechanics::at_rest(system_, workspace_.with_inputs(system_.kinematics.resolve(e)));
}

Cones ContactBalance::cones(Evaluator& value) {
  const auto row_of = [&](Expr force) {
    return static_cast<int>(std::ranges::find(system_.rows, force, &mechanics::Row::multiplier) - system_.rows.begin());
  };
  Cones all;
  for (const auto& [contact, mode] : system_.model.held_contacts) {
    for (int i = 0; i < isize(contact.points) && contact.kind != model::Contact::Kind::tie; ++i) {
      const model::Contact::Point& point = contact.points[i];
      if (mode.points[i].state == model::ContactState::open) continue;
      Cone cone{contact.is_rigid() ? row_of(point.normal) : -1};
      if (mode.points[i].state == model::ContactState::stuck) {
        const bool is_compliant = contact.kind == model::Contact::Kind::compliant;
        cone = {cone.normal, row_of(point.friction[0]), isize(point.friction),
                std::max(0.0, value(at_rest(contact.static_friction * (is_compliant ? point.normal : 1))))};
      }
      if (cone.normal >= 0 || cone.count > 0) all.push_back(cone);
    }
  }
  return all;
}

double ContactBalance::distribute(std::optional<Expr> load) {
  Exprs unknowns;
  for (const mechanics::Row& row : system_.rows) unknowns.push_back(row.multiplier);
  if (load) unknowns.push_back(*load);
  Evaluator value(workspace_.reader());
  SparseRows slopes;
  for (const Expr e : balance_) slopes.emplace_back(gradient(e, unknowns));
  Matrix A = numbers_of(slopes, isize(unknowns), std::ref(value)).dense();
  Vector x(unknowns.size()), sides(balance_.size());
  std::ranges::transform(unknowns, x.begin(), std::ref(value));
  double work = 0;
  for (int j = 0; j < isize(sides); ++j) {
    A.row(j) *= units_[j];
    sides[j] = std::inner_product(x.begin(), x.end(), A.row(j).data(), 0.0) - units_[j] * value(balance_[j]);
    work = std::max(work, units_[j] * value.magnitude(balance_[j]));
  }
  const Cones limits = cones(value);
  RowSpace space;
  if (A.size() > 0) space.factor(A);
  const int rank = A.size() > 0 ? space.rank() : 0;
  x.assign(unknowns.size(), 0);
  if (rank > 0) space.least_norm(sides, rank, x);
  const double beyond = rank > 0 ? keep_within(limits, space.basis(0, rank), x) /
                                       std::max(max_norm(x), std::numeric_limits<double>::min())
                                 : 0;
  double unbalanced = 0;
  for (int j = 0; j < isize(sides); ++j)
    unbalanced = std::max(unbalanced, std::abs(std::inner_product(x.begin(), x.end(), A.row(j).data(), -sides[j])));
  for (int k = 0; k < isize(x); ++k) workspace_[unknowns[k]] = x[k];
  return std::max(beyond, work > 0 ? unbalanced / work : 0);
}

std::optional<Breach> ContactBalance::breach() {
  Evaluator value(workspace_.reader());
  double force = 0, worst = allowed_breach;
  for (const mechanics::Row& row : system_.rows) {
    if (model::role_of(row.multiplier) == model::Role::contact)
      force = std::max(force, std::abs(value(row.multiplier)));
  }
  std::optional<Breach> found;
  for (int number = 0; number < isize(system_.model.held_contacts); ++number) {
    const auto& [contact, mode] = system_.model.held_contacts[number];
    for (int i = 0; i < isize(contact.points); ++i) {
      if (contact.points[i].is_spare && !mode.aim) continue;
      for (const auto& [name, given] : conditions_of(contact, contact.points[i], mode.points[i])) {
        const bool has_left = name == "normal" && !contact.is_rigid();
        const Expr condition = at_rest(has_left ? -contact.points[i].gap : given);
        if (name == "speed" || !(value(condition) < 0)) continue;
        const double share =
            -value(condition) / std::max(value.magnitude(condition), name == "gap" || has_left ? 0 : force);
        const Breach::Kind kind = name == "gap"      ? Breach::Kind::sinks
                                  : name == "normal" ? Breach::Kind::pulls
                                                     : Breach::Kind::slips;
        if (share <= allowed_breach || (found && (found->kind < kind || (found->kind == kind && share <= worst))))
          continue;
        std::tie(worst, found) = std::pair(share, Breach{kind, number, i});
      }
    }
  }
  return found;
}

Error error_of(const Breach& breach, const model::Model& model) {
  constexpr std::array<const char*, 3> causes = {"would close", "would have to pull", "cannot hold it by friction"};
  const model::Contact& contact = model.held_contacts[breach.contact].first;
  return model.sources.error(
      contact.span,
      fmt::format("there is no equilibrium here, since {} {}", describe(contact),
                  causes.at(static_cast<int>(breach.kind))),
      "let the coordinates move by writing them with ~, lessen the load, or find its range with --for and --range",
      Error::Kind::computation);
}

}  // namespace appell::analysis

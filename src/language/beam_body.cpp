#include "language/beam_body.h"

#include <fmt/core.h>

namespace appell::language {
namespace {

using namespace algebra;
using flexible::Strain;

/// As shares of the length: how far off an end rounding may put a section, and a run's error one that moves.
constexpr double rounded_end = 1e-12, overrun_end = 1e-9;

}  // namespace

BeamBody::BeamBody(const Statement& statement, const Keys& keys, Scope& scope, model::Model& model,
                   std::set<std::string>& frozen)
    : Body(statement, keys, scope, model, frozen), length_(positive(keys, "length")) {
  if (keys.has("GJ") && !keys.has("polar")) {
    throw Error(fmt::format("'{}' has a GJ and no polar, so nothing with inertia resists its twist", name),
                "give polar, the inertia per length about its axis; or leave out GJ to make it rigid in twist");
  }
  for (const auto& [key, strain] :
       {std::pair("EIy", Strain::about_y), {"EIz", Strain::about_z}, {"EA", Strain::stretch}, {"GJ", Strain::twist}}) {
    if (!keys.has(key)) continue;
    strains_.push_back(strain);
    rigidities_[strain] = positive(keys, key);
  }
  density_ = positive(keys, "density", true);
  if (keys.has("polar")) polar_ = positive(keys, "polar", true);
}

bool BeamBody::moves(Expr s) { return s.reads(all_tiers & ~tiers(Tier::parameter, Tier::branch)); }

Site BeamBody::matter_at(const Vec3& place, const Vec3& /*force*/, text::Span at) {
  Expr s = place[0];
  if (const std::optional<double> share = flexible::fixed_share(s, length_)) {
    s = *share <= 0 ? 0 : *share >= 1 ? length_ : s;
  } else if (!moves(s) && !sections_.contains(s)) {
    s = make(Op::min, {make(Op::max, {s, 0}), length_});
  }
  const int holder = s.is_zero() ? frame : section(s, "section", at).index;
  Members& members = scope_.members();
  return {holder, members.origin(holder) + members.axes(holder) * (place - Vec3{s, 0, 0})};
}

Reference BeamBody::section(Expr s, const std::string& member, text::Span at) {
  if (const auto known = sections_.find(s); known != sections_.end()) return known->second;
  if (s.reads(tiers(Tier::bound)))
    throw Error("a section may not follow the variable of an integral or a continuum",
                "take sections at listed places, with 'sum'");
  const auto within = [&](double slack) { return (s / length_ + real(slack)) * (real(1 + slack) - s / length_); };
  model_.bounds.push_back({at, fmt::format("the place of this section of '{}'", name), s, within(rounded_end), false,
                           "give one from 0 to the beam's length"});
  if (moves(s)) {
    model_.limits.push_back({at, within(overrun_end), fmt::format("this section runs off the end of '{}'", name),
                             "end the run there with an event, or keep the section on the beam with min and max"});
  }
  const Reference added = add_frame(member, {s, 0, 0}, at);
  if (is_reduced()) place_section(s, added.index);
  return sections_[s] = added;
}

std::optional<Value> BeamBody::own_member(const Syntax& use) {
  if (use.text == "section")
    return section(scope_.evaluate(argument(use, "s"), as_scalar, "a section's place"), "section", use.span);
  if (use.kind != Syntax::Kind::member) return std::nullopt;
  if (use.text == "tip") return section(length_, "tip", span);
  if (use.text != "deflection") return std::nullopt;
  return deferred_vector(use.text, [this] { return deflection(); });
}

}  // namespace appell::language

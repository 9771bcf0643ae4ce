#include "language/flexibles.h"

#include <fmt/core.h>

#include <algorithm>

#include "language/beams.h"
#include "language/solids.h"

namespace appell::language {

Flexibles::Flexibles(Scope& scope, model::Model& model, const text::Notify& notify, std::set<std::string>& frozen)
    : scope_(scope), model_(model), notify_(notify), frozen_(frozen) {
  scope.more_members = [this](const Value& owner, const Syntax& use) {
    Body* body = body_of(owner);
    return body == nullptr ? std::nullopt : body->member(use);
  };
}

Body* Flexibles::body_of(const Value& value) {
  const auto* thing = std::get_if<Reference>(&value);
  if (thing == nullptr || thing->kind != Reference::Kind::frame || !bodies_.contains(thing->index)) return nullptr;
  return bodies_[thing->index].get();
}

void Flexibles::read(const Statement& statement) {
  if (statement.word == "beam" || statement.word == "solid") {
    std::unique_ptr<Body> body =
        statement.word == "beam" ? read_beam(statement, scope_, model_, frozen_)
                                 : std::make_unique<Solid>(statement, Keys(statement, Solid::keys(), scope_, model_),
                                                           scope_, model_, notify_, frozen_);
    const int frame = body->frame;
    bodies_[frame] = std::move(body);
    return;
  }
  const Keys keys(statement, {"on", "face", "value"}, scope_, model_);
  auto* solid = dynamic_cast<Solid*>(body_of(scope_.evaluate(keys.syntax("on"))));
  if (solid == nullptr) {
    throw model_.sources.error(keys.syntax("on").span, fmt::format("a {} acts on a solid", statement.word),
                               "name one, or load anything else with 'force'");
  }
  solid->add_load(statement, keys);
  if (statement.name)
    scope_.declare(scope_.full_name(*statement.name), Reference{Reference::Kind::load, 0}, statement.name->span);
}

Site Flexibles::find_site(const Site& site, const Vec3& force, text::Span at) {
  if (!bodies_.contains(site.frame)) return site;
  Body& body = *bodies_[site.frame];
  std::set<int> holders;  // for each frame that gives the point, the child of the body on which it rides
  for (int frame : frames_read(site.point)) {
    while (frame != 0 && model_.frames[frame].parent != body.frame) frame = model_.frames[frame].parent;
    holders.insert(frame);
  }
  if (holders.size() == 1 && body.is_rigid_part(*holders.begin())) return {*holders.begin(), site.point};

  std::map<Expr, Expr> centres;
  for (const auto& [frame, each] : bodies_) {
    const Vec3& com = model_.flexibles[each->index].points[0].position;
    if (std::ranges::none_of(site.point, [&](Expr e) { return algebra::depends_on(e, com[0]); })) continue;
    const Vec3 centre = each->centre();
    for (int i = 0; i < 3; ++i) centres[com[i]] = centre[i];
  }
  if (const std::optional<Vec3> place = undeformed_place(model_, scope_.members(), body.frame, site.point, centres))
    return body.matter_at(*place, force, at);
  throw Error(
      fmt::format("the point of this force moves over '{}' with the state, so its matter is not known", body.name),
      fmt::format("give a point of it, as {0}.point([x, y, z]); or put the force on a section, which may move, "
                  "or on a face",
                  body.name));
}

void Flexibles::finish() {
  if (bodies_.empty()) return;
  const Loaded loaded(model_);
  for (const auto& entry : bodies_) scope_.at(entry.second->span, [&] { entry.second->finish(loaded); });
}

}  // namespace appell::language

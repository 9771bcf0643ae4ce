#include "language/joints.h"

#include <algorithm>

#include "algebra/evaluate.h"
#include "language/keys.h"

namespace appell::language {
namespace {

using namespace algebra;

/// A section or a face gets its turn only once its body is reduced.
bool rides_on_flexible(const model::Model& model, int index) {
  const model::Frame& frame = model.frames[index];
  return std::ranges::count(model.flexibles, frame.parent, &model::Flexible::frame) > 0 &&
         frame.name.starts_with(model.frames[frame.parent].name + ".");
}

std::optional<model::Turn> summed_turns(const model::Model& model, int a, int b, std::optional<Vec3> axis) {
  ZeroTest vanishes;
  const auto are_equal = [&](const Vec3& u, const Vec3& v) {
    return u == v || std::ranges::all_of(u - v, std::ref(vanishes));
  };
  const auto varies = [](Expr e) { return e.reads(all_tiers & ~tiers(Tier::parameter, Tier::branch)); };
  const int common = common_frame(model, a, b);
  Expr angle;
  for (const auto& [end, sign] : {std::pair(a, -1), std::pair(b, 1)}) {
    for (int frame = end; frame != common; frame = model.frames[frame].parent) {
      if (rides_on_flexible(model, frame)) return std::nullopt;
      for (const model::Turn& turn : model.frames[frame].rotate) {
        if (turn.R == identity()) continue;
        if (turn.kind != model::Turn::Kind::about_axis || std::ranges::any_of(turn.axis, varies)) return std::nullopt;
        if (!axis) axis = turn.axis;
        const bool along = are_equal(turn.axis, *axis);
        if (!along && !are_equal(turn.axis, -*axis)) return std::nullopt;
        angle += (along ? sign : -sign) * turn.angle;
      }
    }
  }
  return model::turn_about(axis.value_or(identity()[2]), angle);
}

}  // namespace

int common_frame(const model::Model& model, int a, int b) {
  while (a != b) (a > b ? a : b) = model.frames[std::max(a, b)].parent;
  return a;
}

bool turns_about_one_axis(const model::Model& model, int a, int b, std::optional<Vec3> axis) {
  if (axis) axis = *axis / norm(*axis);
  return summed_turns(model, a, b, axis).has_value();
}

model::Turn turn_between(const model::Model& model, int a, int b) {
  if (const std::optional<model::Turn> turn = summed_turns(model, a, b, std::nullopt)) return *turn;
  throw Error("these frames turn about more than one axis", "ask parallel(A, B) first, or use their axes A.R and B.R");
}

void read_glyph(const Statement& statement, Scope& scope, model::Model& model) {
  const std::vector<std::string> kinds = {"hinge", "slider", "cylindrical", "screw",  "universal",
                                          "ball",  "weld",   "link",        "bushing"};
  const Keys keys(statement, {"kind", "on", "against", "axis"}, scope, model);
  const auto kind = std::ranges::find(kinds, keys.text("kind"));
  if (kind == kinds.end()) throw Error("there is no glyph of this kind", "the kinds are " + text::listed(kinds));
  const std::string name = statement.name ? scope.full_name(*statement.name) : "";
  model.joints.push_back({name, static_cast<Scene::Joint::Kind>(kind - kinds.begin()), keys.get("on", as_frame),
                          keys.get_or_zero("axis", as_vector), keys.get("against", as_frame)});
}

}  // namespace appell::language

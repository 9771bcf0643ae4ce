#include "language/shapes.h"

#include <fmt/core.h>

#include <algorithm>

namespace appell::language {
namespace {

using namespace algebra;
using model::Model;
using model::Shape;

Mat3 as_inertia(const Value& value, const std::string& what) {
  if (const auto* scalar = std::get_if<Expr>(&value)) return *scalar * identity();
  if (const auto* vector = std::get_if<Vec3>(&value)) return diagonal(*vector);
  return as_matrix(value, what).entries;
}

/// Where it lies is left open, but for a rod.
Shape read_shape(const Syntax& syntax, Scope& scope) {
  using enum Shape::Kind;
  static const std::map<std::string, std::pair<Shape::Kind, int>> forms = {
      {"rod", {rod, 2}},           {"box", {box, 3}},   {"sphere", {sphere, 1}},
      {"cylinder", {cylinder, 2}}, {"disk", {disk, 1}}, {"ring", {ring, 1}}};
  const auto form = forms.find(syntax.text);
  if (syntax.kind != Syntax::Kind::call || form == forms.end() || form->second.second + 1 != isize(syntax.args)) {
    throw Error("this is no shape",
                "write rod(a, b) between two points, box(x, y, z), sphere(r), cylinder(r, h), disk(r) or ring(r)");
  }
  Shape shape;
  shape.kind = form->second.first;
  if (shape.kind == rod) {
    shape.at = scope.evaluate(syntax.args[1], as_vector, "the end of a rod");
    shape.sizes = scope.evaluate(syntax.args[2], as_vector, "the end of a rod") - shape.at;
    return shape;
  }
  for (int i = 1; i < isize(syntax.args); ++i) shape.sizes[i - 1] = scope.evaluate(syntax.args[i], as_scalar, "a size");
  return shape;
}

Mat3 uniform_inertia(const Shape& shape, Expr mass) {
  if (shape.kind == Shape::Kind::rod) return (-mass / 12) * (skew(shape.sizes) * skew(shape.sizes));
  const Expr x = pow(shape.sizes[0], 2), y = pow(shape.sizes[1], 2), z = pow(shape.sizes[2], 2);
  Vec3 moments = {x / 4 + y / 12, x / 4 + y / 12, x / 2};
  if (shape.kind == Shape::Kind::box) moments = Vec3{y + z, x + z, x + y} / 12;
  if (shape.kind == Shape::Kind::sphere) moments = Vec3{x, x, x} / (Expr(5) / 2);
  if (shape.kind == Shape::Kind::ring) moments = Vec3{x / 2, x / 2, x};
  return diagonal(mass * moments);
}

/// Keeps the shape to be drawn, and gives the body its uniform inertia, and a rod's centre where it has no `com`.
void apply_shape(const Keys& keys, model::Body& body, Scope& scope, Model& model) {
  Shape shape = scope.at(keys.syntax("shape").span, [&] { return read_shape(keys.syntax("shape"), scope); });
  shape.frame = body.frame;
  if (shape.kind != Shape::Kind::rod) {
    shape.at = body.com;
  } else if (!keys.has("com")) {
    body.com = shape.at + shape.sizes / 2;
  }
  body.inertia = uniform_inertia(shape, body.mass);
  model.shapes.push_back(std::move(shape));
}

}  // namespace

std::vector<std::string> mass_keys() { return {"mass", "com", "inertia", "shape"}; }

void add_body(const Keys& keys, const std::string& name, text::Span span, Scope& scope, Model& model,
              const text::Notify& notify) {
  model::Body body{isize(model.frames), keys.get("mass", as_scalar), {}, {}};
  if (keys.has("com")) body.com = keys.get("com", as_vector);
  if (keys.has("shape")) apply_shape(keys, body, scope, model);
  if (keys.has("inertia")) body.inertia = keys.get("inertia", as_inertia);
  if (!keys.has("shape") && !keys.has("inertia"))
    notify(
        model.sources.warning(span, fmt::format("body '{}' has no inertia and no shape, so it is a point mass", name)));
  model.bodies.push_back(body);
}

void read_draw(const Statement& statement, Scope& scope, Model& model) {
  if (statement.name)
    throw model.sources.error(statement.name->span, "a 'draw' takes no name", "write draw(on = B, shape = …)");
  const Keys keys(statement, {"on", "shape", "at", "rotate"}, scope, model);
  const auto require_fixed = [&](const std::string& key, const Vec3& values) {
    const auto varies = [](Expr e) { return e.reads(all_tiers & ~tiers(Tier::parameter, Tier::bound, Tier::branch)); };
    if (std::ranges::none_of(values, varies)) return;
    throw model.sources.error(keys.syntax(key).span, fmt::format("the '{}' of a 'draw' may not vary", key),
                              "write it in parameters alone, and draw it on a frame that moves");
  };
  Shape shape = scope.at(keys.syntax("shape").span, [&] { return read_shape(keys.syntax("shape"), scope); });
  require_fixed("shape", shape.at);
  require_fixed("shape", shape.sizes);
  shape.frame = keys.get_or_zero("on", as_frame);
  if (keys.has("rotate")) shape.R = keys.get("rotate", as_matrix).entries;
  for (const Vec3& row : shape.R) require_fixed("rotate", row);
  const Vec3 at = keys.get_or_zero("at", as_vector);
  require_fixed("at", at);
  shape.at = at + shape.R * shape.at;
  model.shapes.push_back(std::move(shape));
}

}  // namespace appell::language

#include "language/shapes.h"

#include <fmt/core.h>

#include <algorithm>

#include "language/enclosure.h"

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

/// Runs an action on a mesh, and names the mesh in its errors.
template <class Action>
auto about_mesh(const Shape& shape, Action action) {
  try {
    return action();
  } catch (const Error& error) {
    throw Error(fmt::format("the mesh '{}' cannot be used, since {}", shape.mesh, error.cause()), error.cure());
  }
}

/// A shape, and if it is a mesh, its triangles.
struct GivenShape {
  Shape shape;
  std::vector<text::Triangle> triangles = {};
};

GivenShape read_mesh_shape(const Syntax& call, Scope& scope) {
  Shape shape;
  shape.kind = Shape::Kind::mesh;
  shape.mesh = scope.text(call.args[1], "the name of a mesh");
  const Expr scale = call.args.size() > 2 ? scope.evaluate(call.args[2], as_scalar, "the scale of a mesh") : 1;
  shape.sizes = {scale, scale, scale};
  const text::DataFile file = scope.file(call.args[1], {"", "a mesh", text::max_surface_bytes});
  shape.path = file.path;
  return {shape, about_mesh(shape, [&] { return text::read_surface(shape.mesh, file.bytes); })};
}

/// Where it lies is left open, but for a rod and a mesh.
GivenShape read_shape(const Syntax& syntax, Scope& scope) {
  using enum Shape::Kind;
  if (syntax.kind == Syntax::Kind::call && syntax.text == "mesh" &&
      (syntax.args.size() == 2 || syntax.args.size() == 3))
    return read_mesh_shape(syntax, scope);
  static const std::map<std::string, std::pair<Shape::Kind, int>> forms = {
      {"rod", {rod, 2}},           {"box", {box, 3}},   {"sphere", {sphere, 1}}, {"capsule", {rod, 3}},
      {"cylinder", {cylinder, 2}}, {"disk", {disk, 1}}, {"ring", {ring, 1}}};
  const auto form = forms.find(syntax.text);
  if (syntax.kind != Syntax::Kind::call || form == forms.end() || form->second.second + 1 != isize(syntax.args)) {
    throw Error("this is no shape",
                "write rod(a, b) or capsule(a, b, r) between two points, box(x, y, z), sphere(r), cylinder(r, h), "
                "disk(r), ring(r) or mesh(\"part.stl\", scale)");
  }
  Shape shape;
  shape.kind = form->second.first;
  if (shape.kind == rod) {
    shape.at = scope.evaluate(syntax.args[1], measuring(si::length, as_vector), "the end of a rod");
    shape.sizes = scope.evaluate(syntax.args[2], measuring(si::length, as_vector), "the end of a rod") - shape.at;
    if (syntax.args.size() > 3)
      shape.radius = scope.evaluate(syntax.args[3], measuring(si::length, as_scalar), "a size");
    return {shape};
  }
  for (int i = 1; i < isize(syntax.args); ++i)
    shape.sizes[i - 1] = scope.evaluate(syntax.args[i], measuring(si::length, as_scalar), "a size");
  return {shape};
}

/// A cylinder, and two half spheres whose centres of mass lie 3 r/8 beyond its ends.
Mat3 capsule_inertia(const Shape& shape, Expr mass) {
  const Expr r = shape.radius, h = norm(shape.sizes), tube = mass * 3 * h / (3 * h + 4 * r), caps = mass - tube;
  const Expr axial = (tube / 2 + 2 * caps / 5) * r * r;
  const Expr across = tube * (r * r / 4 + h * h / 12) + caps * (2 * r * r / 5 + h * h / 4 + 3 * h * r / 8);
  return across * identity() + ratio(axial - across, dot(shape.sizes, shape.sizes)) * outer(shape.sizes, shape.sizes);
}

Mat3 uniform_inertia(const Shape& shape, Expr mass) {
  if (!shape.radius.is_zero()) return capsule_inertia(shape, mass);
  if (shape.kind == Shape::Kind::rod) return (-mass / 12) * (skew(shape.sizes) * skew(shape.sizes));
  const Expr x = pow(shape.sizes[0], 2), y = pow(shape.sizes[1], 2), z = pow(shape.sizes[2], 2);
  Vec3 moments = {x / 4 + y / 12, x / 4 + y / 12, x / 2};
  if (shape.kind == Shape::Kind::box) moments = Vec3{y + z, x + z, x + y} / 12;
  if (shape.kind == Shape::Kind::sphere) moments = Vec3{x, x, x} / (Expr(5) / 2);
  if (shape.kind == Shape::Kind::ring) moments = Vec3{x / 2, x / 2, x};
  return diagonal(mass * moments);
}

Expr volume_of(const Shape& shape) {
  const auto& [x, y, z] = shape.sizes;
  if (!shape.radius.is_zero()) return pi() * pow(shape.radius, 2) * (norm(shape.sizes) + 4 * shape.radius / 3);
  if (shape.kind == Shape::Kind::box) return x * y * z;
  if (shape.kind == Shape::Kind::sphere) return 4 * pi() * pow(x, 3) / 3;
  if (shape.kind == Shape::Kind::cylinder) return pi() * pow(x, 2) * y;
  throw Error("a rod, a disk or a ring has no volume, so 'density' cannot give its mass",
              "give its 'mass', or make it a cylinder(r, h)");
}

/// Gives the body what its keys leave open, from the solid inside the mesh.
void fill_mesh(const Keys& keys, const GivenShape& given, model::Body& body) {
  if (keys.has("mass") && keys.has("com") && keys.has("inertia")) return;  // it is only drawn, and may be open
  const Enclosure solid = about_mesh(given.shape, [&] { return enclosure_of(given.triangles); });
  const Expr scale = given.shape.sizes[0];
  if (keys.has("density")) body.mass = keys.get("density", as_scalar) * pow(scale, 3) * real(solid.volume);
  const Eigen::Matrix3d gyration = solid.spread.trace() * Eigen::Matrix3d::Identity() - solid.spread;
  for (int i = 0; i < 3; ++i) {
    if (!keys.has("com")) body.com[i] = scale * real(solid.centre[i]);
    for (int j = 0; j <= i; ++j)
      body.inertia[i][j] = body.inertia[j][i] = body.mass * pow(scale, 2) * real(gyration(i, j));
  }
}

/// Keeps the shape to be drawn and touched, and gives the body its uniform inertia, its mass where it has a density,
/// and a rod's or a mesh's centre where it has no `com`.
void apply_shape(const Keys& keys, model::Body& body, Scope& scope, Model& model) {
  GivenShape given = read_shape(keys.syntax("shape"), scope);
  Shape& shape = given.shape;
  shape.frame = body.frame;
  model.hulls.push_back(shape);
  if (shape.kind == Shape::Kind::mesh) {
    fill_mesh(keys, given, body);
  } else {
    if (keys.has("density")) body.mass = keys.get("density", as_scalar) * volume_of(shape);
    if (shape.kind != Shape::Kind::rod) {
      shape.at = body.com;
    } else if (!keys.has("com")) {
      body.com = shape.at + shape.sizes / 2;
    }
    body.inertia = uniform_inertia(shape, body.mass);
  }
  model.shapes.push_back(std::move(shape));
}

void check_density(const Keys& keys) {
  if (keys.has("mass")) throw Error("this body has both a 'mass' and a 'density'", "remove one");
  if (!keys.has("shape"))
    throw Error("a 'density' needs a 'shape' to fill", "add one, as in shape = box(x, y, z), or give the 'mass'");
}

}  // namespace

std::vector<std::string> mass_keys() { return {"mass", "density", "com", "inertia", "shape"}; }

void add_body(const Keys& keys, const std::string& name, text::Span span, Scope& scope, Model& model,
              const text::Notify& notify) {
  if (keys.has("density")) scope.at(keys.syntax("density").span, [&] { check_density(keys); });
  model::Body body{isize(model.frames), keys.has("density") ? 0 : keys.get("mass", as_scalar), {}, {}};
  if (keys.has("com")) body.com = keys.get("com", as_vector);
  if (keys.has("shape")) scope.at(keys.syntax("shape").span, [&] { apply_shape(keys, body, scope, model); });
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
  Shape shape = scope.at(keys.syntax("shape").span, [&] { return read_shape(keys.syntax("shape"), scope).shape; });
  require_fixed("shape", shape.at);
  require_fixed("shape", shape.sizes);
  require_fixed("shape", {shape.radius});
  shape.frame = keys.get_or_zero("on", as_frame);
  if (keys.has("rotate")) shape.R = keys.get("rotate", as_matrix).entries;
  for (const Vec3& row : shape.R) require_fixed("rotate", row);
  const Vec3 at = keys.get_or_zero("at", as_vector);
  require_fixed("at", at);
  shape.at = at + shape.R * shape.at;
  model.shapes.push_back(std::move(shape));
}

}  // namespace appell::language

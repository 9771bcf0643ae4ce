#include "language/urdf_parts.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace appell::language::urdf {
namespace {

using namespace algebra;
using model::Shape;

constexpr double least_angle = 1e-15;

/// The shortest decimal that reads as x.
Expr exact(double x) {
  const Expr size = number(Rational::from_decimal(fmt::format("{}", std::abs(x))));
  return x < 0 ? -size : size;
}

Expr angle(double x) {
  constexpr long double quarter = std::numbers::pi_v<long double> / 2;
  const long double quarters = std::round(x / quarter);
  if (std::abs(x) > 1000 || std::abs(x - quarters * quarter) > least_angle) return exact(x);
  return number(Rational(std::lround(quarters), 2)) * pi();
}

Vec3 vector(const Element& element, const char* attribute) {
  const std::vector<double> v = element.numbers(attribute, 3);
  return {exact(v[0]), exact(v[1]), exact(v[2])};
}

bool has(const Element& element, const char* attribute) { return !element.find(attribute).value_or("").empty(); }

/// As URDF 1.1 has it: the scalar part last, and of any length.
model::Rotation quaternion_of(const Element& origin) {
  if (has(origin, "rpy")) throw origin.error(origin.title() + " has both rpy and quat_xyzw", "remove one", "quat_xyzw");
  const std::vector<double> q = origin.numbers("quat_xyzw", 4);
  const Vec3 v{exact(q[0]), exact(q[1]), exact(q[2])};
  const Expr w = exact(q[3]), square = dot(v, v) + w * w;
  if (square.is_zero()) throw origin.error("this quaternion is zero", "no rotation is 0 0 0 1", "quat_xyzw");
  return {model::matrix_turn(identity() + (2 / square) * (w * skew(v) + skew(v) * skew(v)))};
}

}  // namespace

Expr scalar(const Element& element, const char* attribute, std::optional<Expr> otherwise) {
  return otherwise && !has(element, attribute) ? *otherwise : exact(element.numbers(attribute, 1)[0]);
}

Pose origin_of(const Element& element) {
  Pose pose;
  const std::optional<Element> origin = element.child("origin");
  if (!origin) return pose;
  origin->check_only({"xyz", "rpy", "quat_xyzw"});
  if (has(*origin, "xyz")) pose.at = vector(*origin, "xyz");
  if (has(*origin, "quat_xyzw")) pose.rotate = quaternion_of(*origin);
  if (!has(*origin, "rpy")) return pose;
  const std::vector<double> rpy = origin->numbers("rpy", 3);
  for (int i = 2; i >= 0; --i) {
    if (const Expr turn = angle(rpy[i]); !turn.is_zero()) pose.rotate.push_back(model::turn_about(identity()[i], turn));
  }
  return pose;
}

Vec3 axis_of(const Element& joint) {
  const std::optional<Element> axis = joint.child("axis");
  if (axis) axis->check_only({"xyz"});
  if (!axis || !has(*axis, "xyz")) return {1, 0, 0};
  const std::vector<double> v = axis->numbers("xyz", 3);
  const double largest = std::max({std::abs(v[0]), std::abs(v[1]), std::abs(v[2])});
  if (largest == 0) {
    throw axis->error(fmt::format("the axis of joint '{}' is zero", joint.text("name")),
                      "give it a direction, such as 0 0 1, or make the joint fixed", "xyz");
  }
  Vec3 direction;
  for (int i = 0; i < 3; ++i) direction[i] = std::abs(v[i]) / largest > least_angle ? exact(v[i]) / exact(largest) : 0;
  return direction / sqrt(dot(direction, direction));
}

Visuals::Visuals(const Element& robot, MeshFinder& meshes) : meshes_(meshes) {
  const auto collect = [&](const Element& owner) {
    for (const Element& material : owner.children("material")) {
      for (const Element& colour : material.children("color")) {
        if (has(material, "name")) colours_.emplace(material.find("name").value_or(""), colour);
      }
    }
  };
  collect(robot);
  for (const Element& link : robot.children("link")) {
    for (const Element& visual : link.children("visual")) collect(visual);
  }
}

std::vector<Shape> Visuals::of(const Element& link) const {
  std::vector<Shape> shapes;
  for (const Element& visual : link.children("visual")) {
    try {
      shapes.push_back(shape(visual));
    } catch (const Error& error) {
      visual.warn("this visual is left out: " + error.cause());
    }
  }
  return shapes;
}

std::vector<Shape> Visuals::hulls_of(const Element& link) const {
  std::vector<Shape> hulls;
  for (const Element& collision : link.children("collision")) {
    hulls.emplace_back().kind = Shape::Kind::mesh;
    try {
      const std::optional<Element> geometry = collision.child("geometry");
      if (geometry && !geometry->child("mesh")) hulls.back() = shape(collision);
    } catch (const Error&) {
      continue;
    }
  }
  return hulls;
}

Shape Visuals::shape(const Element& visual) const {
  const std::optional<Element> geometry = visual.child("geometry");
  if (!geometry || geometry->children().empty()) throw Error("it has no geometry", "");
  const Element form = geometry->children()[0];
  const Pose pose = origin_of(visual);
  Shape shape;
  shape.at = pose.at;
  shape.R = model::matrix_of(pose.rotate);
  if (form.tag() == "box") {
    shape.kind = Shape::Kind::box;
    shape.sizes = vector(form, "size");
  } else if (form.tag() == "sphere") {
    shape.kind = Shape::Kind::sphere;
    shape.sizes = {scalar(form, "radius"), 0, 0};
  } else if (form.tag() == "capsule") {
    shape.kind = Shape::Kind::rod;
    shape.sizes = {0, 0, scalar(form, "length")};
    shape.at = shape.at - shape.R * shape.sizes / 2;
    shape.radius = scalar(form, "radius");
  } else if (form.tag() == "cylinder") {
    shape.kind = Shape::Kind::cylinder;
    shape.sizes = {scalar(form, "radius"), scalar(form, "length"), 0};
  } else if (form.tag() == "mesh") {
    shape.kind = Shape::Kind::mesh;
    shape.sizes = has(form, "scale") ? vector(form, "scale") : Vec3{1, 1, 1};
    shape.mesh = form.find("filename").value_or("");
    shape.path = meshes_.find(shape.mesh);
  } else {
    throw Error(fmt::format("<{}> is no box, sphere, cylinder or mesh", form.tag()), "");
  }
  for (const Element& material : visual.children("material")) {
    std::vector<Element> colours = material.children("color");
    if (const auto named = colours_.find(material.find("name").value_or("")); named != colours_.end())
      colours.push_back(named->second);
    if (colours.empty()) continue;
    const std::vector<double> rgba = colours[0].numbers("rgba", 4);
    shape.colour = {rgba[0], rgba[1], rgba[2], rgba[3]};
  }
  return shape;
}

}  // namespace appell::language::urdf

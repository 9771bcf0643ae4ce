#include "language/mjcf_geoms.h"

#include <fmt/core.h>

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <filesystem>
#include <numbers>

namespace appell::language::mjcf {
namespace {

constexpr double water_density = 1000;
/// MuJoCo's viewer hides the groups from this one on, which by custom hold the shapes for collisions.
constexpr int first_hidden_group = 3;
/// A mesh's `legacy` volume is told from its true one where they differ by more than this share.
constexpr double legacy_share = 1e-6;

std::string type_of(const Attributes& geom) {
  return geom.choice("type", {"sphere", "capsule", "ellipsoid", "cylinder", "box", "mesh", "plane", "hfield", "sdf"});
}

/// Along the geom's own axes. Of a capsule, z is that of its straight part.
Vector3d half_sizes(const Attributes& geom, const std::string& type) {
  Vector3d size(geom.leading("size", {0, 0, 0}).data());
  if (geom.has("fromto")) {
    if (type == "sphere") throw geom.error("fromto", "a sphere has no 'fromto'", "give it a type, such as capsule");
    const std::vector<double> ends = geom.numbers("fromto", std::vector<double>(6));
    size = {size[0], size[0], (Vector3d(ends.data()) - Vector3d(&ends[3])).norm() / 2};
  } else if (type != "box" && type != "ellipsoid") {
    size = Vector3d(size[0], size[0], size[type == "sphere" ? 0 : 1]);
  }
  if (size.minCoeff() > 0) return size;
  throw geom.error("size", fmt::format("{} lacks a size of its {}", title_of(geom.own()), type),
                   "give each in 'size', above 0");
}

Enclosure primitive_solid(const std::string& type, const Vector3d& half) {
  constexpr double pi = std::numbers::pi;
  const auto solid = [](double volume, const Vector3d& spread) {
    return Enclosure{volume, Vector3d::Zero(), spread.asDiagonal()};
  };
  if (type == "box") return solid(8 * half.prod(), half.cwiseAbs2() / 3);
  if (type == "sphere" || type == "ellipsoid") return solid(4 * pi / 3 * half.prod(), half.cwiseAbs2() / 5);
  // A capsule is a cylinder and two half balls, whose centres of mass lie 3 r/8 beyond its ends.
  const double r = half.x(), h = half.z();
  const double tube = 2 * pi * r * r * h, caps = type == "capsule" ? 4 * pi / 3 * r * r * r : 0;
  const double across = tube * r * r / 4 + caps * r * r / 5;
  const double along = tube * h * h / 3 + caps * (r * r / 5 + 3 * r * h / 4 + h * h);
  return solid(tube + caps, Vector3d(across, across, along) / (tube + caps));
}

double not_negative(const Attributes& given, const char* attribute, double otherwise) {
  const double value = given.number(attribute, otherwise);
  if (value >= 0) return value;
  throw given.error(attribute, fmt::format("the {} of {} is negative: {:g}", attribute, title_of(given.own()), value),
                    "make it 0 or more");
}

Matrix3d inertia_from(const Matrix3d& second_moments) {
  return second_moments.trace() * Matrix3d::Identity() - second_moments;
}

Mass moved(const Placement& placement, const Mass& mass) {
  return {mass.mass, placement.point(mass.centre), placement.R * mass.inertia * placement.R.transpose()};
}

Mass joined(const Mass& a, const Mass& b) {
  if (b.mass == 0) return a;
  if (a.mass == 0) return b;
  const double mass = a.mass + b.mass;
  const Vector3d apart = b.centre - a.centre;
  return {mass, (a.mass * a.centre + b.mass * b.centre) / mass,
          a.inertia + b.inertia + a.mass * b.mass / mass * inertia_from(apart * apart.transpose())};
}

/// What becomes of a mesh's vertices before they are scaled.
Placement reference_of(const Attributes& mesh) {
  const Matrix3d back = quaternion_in(mesh, "refquat").transpose();
  return {-back * vector_in(mesh, "refpos"), back};
}

}  // namespace

Geoms::Geoms(const Document& document, const model::Model& model)
    : model_(model),
      path_(model.sources.name(document.root().element.span().source)),
      compiler_(document.settings("compiler")),
      angles_(compiler_),
      finder_(path_, model) {
  for (const Node* section : document.sections("asset")) {
    for (const Node& asset : section->children) {
      const std::string tag = asset.element.tag();
      if (tag != "mesh" && tag != "material") continue;
      const Attributes given = document.with_defaults(asset.element, tag);
      const std::string name =
          given.has("name") ? given.text("name") : std::filesystem::path(file_of(given)).stem().string();
      if (!(tag == "mesh" ? meshes_ : materials_).emplace(name, given).second)
        throw asset.element.error(fmt::format("there is a {} '{}' already", tag, name), "rename one");
    }
  }
}

Mass Geoms::mass_of(const std::optional<Part>& inertial, const std::vector<Part>& geoms, const Vector3d& bare) {
  const std::string from_geoms = compiler_.choice("inertiafromgeom", {"auto", "true", "false"});
  Mass sum;
  if (from_geoms == "true" || (from_geoms == "auto" && !inertial)) {
    const std::vector<double> groups = compiler_.numbers("inertiagrouprange", {0, 5});
    for (const Part& geom : geoms) {
      const double group = geom.given.number("group", 0);
      if (group >= groups[0] && group <= groups[1]) sum = joined(sum, geom_mass(geom));
    }
  }
  if (sum.mass == 0) sum = inertial ? stated_mass(*inertial) : Mass{0, bare};
  return bounded(sum);
}

Mass Geoms::stated_mass(const Part& inertial) const {
  const Attributes& given = inertial.given;
  if (!given.has("mass")) throw given.error("mass", "this <inertial> has no 'mass'", "add mass=\"…\"");
  Mass mass{not_negative(given, "mass", 0), Vector3d::Zero(), vector_in(given, "diaginertia").asDiagonal()};
  if (given.has("fullinertia")) {
    for (const char* other : {"diaginertia", "quat", "axisangle", "xyaxes", "zaxis", "euler"}) {
      if (given.has(other))
        throw given.error(other, fmt::format("this <inertial> has both 'fullinertia' and '{}'", other), "remove one");
    }
    const std::vector<double> I = given.numbers("fullinertia", std::vector<double>(6));
    mass.inertia << I[0], I[3], I[4], I[3], I[1], I[5], I[4], I[5], I[2];
  } else if (!given.has("diaginertia") && mass.mass > 0) {
    given.own().warn("this <inertial> has no inertia, so it is a point mass");
  }
  return moved(inertial.frame * placement_of(given, angles_), mass);
}

Mass Geoms::geom_mass(const Part& geom) {
  const Attributes& given = geom.given;
  const std::string type = type_of(given), title = title_of(given.own());
  const double amount =
      given.has("mass") ? not_negative(given, "mass", 0) : not_negative(given, "density", water_density);
  if (amount == 0 || type == "plane") return {};
  const std::string cure = "give the body an <inertial>";
  if (type == "hfield" || type == "sdf")
    throw unread(given.own(), fmt::format("the mass of {}, an {},", title, type), cure);
  if (given.flag("shellinertia", false)) throw unread(given.own(), "the 'shellinertia' of " + title, cure);
  if (type != "mesh" && given.has("mesh"))
    throw unread(given.own(), fmt::format("the fit of {} to a mesh", title), "write type=\"mesh\", or " + cure);
  if (type == "mesh" && given.has("fromto")) throw given.error("fromto", "a mesh has no 'fromto'", "remove it");
  const Enclosure solid = type == "mesh" ? mesh_solid(given) : primitive_solid(type, half_sizes(given, type));
  const double mass = given.has("mass") ? amount : amount * solid.volume;
  return moved(geom.frame * placement_of(given, angles_), {mass, solid.centre, mass * inertia_from(solid.spread)});
}

Mass Geoms::bounded(Mass mass) const {
  mass.mass = std::max(mass.mass, compiler_.number("boundmass", 0));
  const double least = compiler_.number("boundinertia", 0);
  const bool balances = compiler_.flag("balanceinertia", false);
  if (least <= 0 && !balances) return mass;
  const Eigen::SelfAdjointEigenSolver<Matrix3d> principal(mass.inertia);
  Vector3d moments = principal.eigenvalues().cwiseMax(least);
  if (balances && moments[0] + moments[1] < moments[2]) moments.setConstant(moments.mean());
  if (moments != principal.eigenvalues())
    mass.inertia = principal.eigenvectors() * moments.asDiagonal() * principal.eigenvectors().transpose();
  return mass;
}

const Attributes& Geoms::mesh_of(const Attributes& geom) const {
  if (const auto found = meshes_.find(geom.text("mesh")); found != meshes_.end()) return found->second;
  throw geom.error("mesh", fmt::format("there is no mesh '{}'", geom.text("mesh")),
                   "add it to the <asset>s, or name another");
}

std::string Geoms::file_of(const Attributes& mesh) const {
  std::string name = mesh.text("file");
  std::ranges::replace(name, '\\', '/');
  if (compiler_.flag("strippath", false)) name.erase(0, name.rfind('/') + 1);
  return (std::filesystem::path(compiler_.text(compiler_.has("meshdir") ? "meshdir" : "assetdir")) / name).string();
}

const Enclosure& Geoms::mesh_solid(const Attributes& geom) {
  const std::string name = geom.text("mesh");
  if (solids_.contains(name)) return solids_[name];
  const Attributes& mesh = mesh_of(geom);
  const Element& element = mesh.own();
  const std::string rule = mesh.choice("inertia", {"legacy", "exact", "convex", "shell"});
  for (const Element& layer : mesh.layers()) {
    check_attributes(layer,
                     "name class content_type file scale inertia smoothnormal maxhullvert vertex normal texcoord "
                     "face refpos refquat builtin params material");
  }
  if (!mesh.has("file") || rule == "convex" || rule == "shell") {
    throw unread(element, fmt::format("the {} inertia of <mesh> '{}'", mesh.has("file") ? rule : "built-in", name),
                 "give it a 'file' and inertia=\"exact\", or give the body an <inertial>");
  }
  const text::DataFile file = model_.sources.at(element.span(), [&] {
    return model_.files.read({file_of(mesh), "a mesh", text::max_surface_bytes},
                             {path_, model_.sources.name(element.span().source)});
  });
  const Placement reference = reference_of(mesh);
  const Vector3d scale = vector_in(mesh, "scale", Vector3d::Ones());
  try {
    std::vector<text::Triangle> triangles = text::read_surface(file.path, file.bytes);
    for (text::Triangle& triangle : triangles) {
      for (text::Corner& corner : triangle) {
        Vector3d::Map(corner.data()) = scale.cwiseProduct(reference.point(Vector3d(corner.data())));
        if (!Vector3d(corner.data()).allFinite()) throw Error("its size is out of all range", "check its 'scale'");
      }
    }
    const Enclosure exact = enclosure_of(triangles),
                    legacy = rule == "legacy" ? unsigned_enclosure_of(triangles) : exact;
    const double excess = legacy.volume / exact.volume - 1;
    if (excess > legacy_share) {
      element.warn(
          fmt::format("<mesh> '{}' is not convex, so by MuJoCo's rule it has {:.2g}% too much volume: for its "
                      "true mass and inertia, write inertia=\"exact\"",
                      name, 100 * excess));
    }
    return solids_[name] = legacy;
  } catch (const Error& error) {
    throw element.error(fmt::format("the mesh '{}' cannot be weighed, since {}", mesh.text("file"), error.cause()),
                        error.cure());
  }
}

std::vector<model::Shape> Geoms::shapes_of(const std::vector<Part>& geoms) {
  std::vector<model::Shape> shapes;
  for (const Part& geom : geoms) {
    try {
      if (geom.given.number("group", 0) < first_hidden_group) add_shapes(geom, shapes);
    } catch (const Error& error) {
      geom.given.own().warn(fmt::format("{} is not drawn: {}", title_of(geom.given.own()), error.cause()));
    }
  }
  return shapes;
}

model::Shape Geoms::hull_of(const Part& geom) {
  std::vector<model::Shape> shapes(1);
  shapes[0].kind = model::Shape::Kind::mesh;
  try {
    if (!geom.given.has("mesh")) add_shapes(geom, shapes);
  } catch (const Error&) {
    return shapes[0];
  }
  return shapes.back();
}

void Geoms::add_shapes(const Part& geom, std::vector<model::Shape>& shapes) {
  using enum model::Shape::Kind;
  const Attributes& given = geom.given;
  const std::string type = type_of(given);
  const auto material = materials_.find(given.text("material"));
  const Attributes& painted = given.has("rgba") || material == materials_.end() ? given : material->second;
  const std::vector<double> rgba = painted.numbers("rgba", {0, 0, 0, 1});
  const auto add = [&](model::Shape::Kind kind, const Placement& inner, const Vector3d& sizes) -> model::Shape& {
    const Placement place = geom.frame * placement_of(given, angles_) * inner;
    model::Shape shape{0, kind, decimals(place.at), decimals(place.R), decimals(sizes), "", "", {}};
    if (painted.has("rgba")) shape.colour = {rgba[0], rgba[1], rgba[2], rgba[3]};
    return shapes.emplace_back(std::move(shape));
  };
  if (type == "mesh") {
    const Attributes& asset = mesh_of(given);
    if (!asset.has("file")) return;
    const Placement reference = reference_of(asset);
    const Vector3d scale = vector_in(asset, "scale", Vector3d::Ones());
    model::Shape& shape = add(mesh, {scale.cwiseProduct(reference.at), reference.R}, scale);
    shape.mesh = file_of(asset);
    shape.path = finder_.find(shape.mesh);
    return;
  }
  if (given.has("mesh") || (type != "box" && type != "sphere" && type != "cylinder" && type != "capsule")) return;
  const Vector3d half = half_sizes(given, type);
  if (type == "box") add(box, {}, 2 * half);
  if (type == "sphere") add(sphere, {}, {half.x(), 0, 0});
  if (type == "cylinder") add(cylinder, {}, {half.x(), 2 * half.z(), 0});
  if (type == "capsule") add(rod, {Vector3d(0, 0, -half.z())}, {0, 0, 2 * half.z()}).radius = decimal(half.x());
}

}  // namespace appell::language::mjcf

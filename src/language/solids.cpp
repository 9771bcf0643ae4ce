#include "language/solids.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "flexible/mesh_order.h"
#include "flexible/mesh_regions.h"
#include "flexible/surface.h"

namespace appell::language {

using namespace algebra;

namespace {

constexpr int max_modes = 200;

/// The place of a name in a list, to which it is added if need be.
int place_in(std::vector<std::string>& names, const std::string& name) {
  const auto at = std::find(names.begin(), names.end(), name) - names.begin();
  if (at == isize(names)) names.push_back(name);
  return static_cast<int>(at);
}

Vec3 vector_of(const flexible::Point& point) { return {real(point[0]), real(point[1]), real(point[2])}; }

Expr mises(const Exprs& s) {
  return make(Op::norm, {model::mises_squared<Expr>({s[0], s[1], s[2], s[3], s[4], s[5]})});
}

}  // namespace

std::vector<std::string> Solid::keys() {
  return {"parent",  "at",     "rotate", "mesh", "scale", "density", "young",
          "poisson", "lambda", "mu",     "root", "modes", "damping"};
}

Solid::Solid(const Statement& statement, const Keys& keys, Scope& scope, model::Model& model, text::Notify notify,
             std::set<std::string>& frozen)
    : Body(statement, keys, scope, model, frozen),
      notify_(std::move(notify)),
      density_(positive(keys, "density", true)) {
  read_material(keys);
  task_.modes = count(keys, "modes", 10, 0, max_modes);
  double scale = 1;
  if (keys.has("scale")) {
    scale = number(keys.get("scale", as_scalar), keys.syntax("scale").span, "'scale'");
    if (!(scale > 0))
      throw model.sources.error(keys.syntax("scale").span, fmt::format("the scale of '{}' is {:g}", name, scale),
                                "give the metres in one unit of the mesh, as 1e-3");
  }
  const text::Span file = keys.syntax("mesh").span;
  mesh_ = scope.at(file, [&] {
    return flexible::read_mesh(scope.file(keys.syntax("mesh"), {"", "a mesh"}), scale, notify_, model.files);
  });
  flexible::raise_tetrahedra(mesh_);
  task_.root = set_of(keys.syntax("root"));
  add_coordinates(task_.modes);
}

double Solid::number(Expr e, text::Span at, const std::string& what) {
  const std::optional<double> value = frozen_value(e);
  if (!value) {
    throw model_.sources.error(
        at, fmt::format("{} of '{}' goes into its finite elements, and so must be a known number", what, name),
        "write it in numbers, and in parameters that have values");
  }
  if (std::isfinite(*value)) return *value;
  throw model_.sources.error(at, fmt::format("{} of '{}' is no finite number", what, name),
                             "look for a division by zero");
}

void Solid::read_material(const Keys& keys) {
  const bool lame = keys.has("lambda") || keys.has("mu");
  if (lame && (keys.has("young") || keys.has("poisson")))
    throw Error(fmt::format("'{}' has two kinds of elastic constant", name),
                "give young and poisson, or lambda and mu");
  const text::Span at = keys.syntax(lame ? "lambda" : "poisson").span;
  Expr poisson;
  if (lame) {
    const Expr lambda = keys.get("lambda", as_scalar), mu = positive(keys, "mu");
    poisson = lambda / (2 * (lambda + mu));
    young_ = 2 * mu * (1 + poisson);
  } else {
    poisson = keys.get("poisson", as_scalar);
    young_ = positive(keys, "young");
  }
  task_.poisson = number(poisson, at, "Poisson's ratio");
  if (task_.poisson > -1 && task_.poisson < 0.5) return;
  throw model_.sources.error(
      at, fmt::format("the poisson of '{}' is {:g}, at which it has no finite stiffness", name, task_.poisson),
      "give a ratio above -1 and below 0.5; for rubber, 0.49");
}

flexible::Point Solid::frozen_point(const Vec3& vector, text::Span at, const std::string& what) {
  return {number(vector[0], at, what), number(vector[1], at, what), number(vector[2], at, what)};
}

flexible::Point Solid::frozen_point(const Syntax& given, const std::string& what) {
  return frozen_point(scope_.evaluate(given, as_vector, what), given.span, what);
}

std::string Solid::set_of(const Syntax& given) {
  return scope_.at(given.span, [&]() -> std::string {
    const bool plane = given.text == "plane";
    if (given.kind == Syntax::Kind::compare || (given.kind == Syntax::Kind::call && (plane || given.text == "box"))) {
      if (given.args.size() != 3)
        throw Error("this is no place", "write plane(point, normal) or box(corner, opposite corner), with vectors");
      const flexible::Point first = frozen_point(given.args[1], plane ? "the point of a plane" : "a corner"),
                            second = frozen_point(given.args[2], plane ? "the normal of a plane" : "a corner");
      return plane ? flexible::set_on_plane(mesh_, first, second) : flexible::set_in_box(mesh_, first, second);
    }
    return flexible::set_named(mesh_, scope_.text(given, "the name of a set"));
  });
}

std::string Solid::surface(const Syntax& named) {
  std::string set = set_of(named);
  if (!mesh_.sets.at(set).facets.empty()) return set;
  throw model_.sources.error(named.span, fmt::format("the set '{}' covers no face on the boundary of '{}'", set, name),
                             "name a surface, or all the nodes of one");
}

Reference Solid::face(const Syntax& named) {
  const std::string set = surface(named);
  if (reduced_ && std::count(task_.faces.begin(), task_.faces.end(), set) == 0)
    throw Error(fmt::format("the model does not use the face '{}' of '{}'", set, name),
                "a face in use is rigid, which changes the body: add an output that reads it");
  const int k = place_in(task_.faces, set);
  if (k == isize(faces_)) {
    faces_.push_back(
        add_frame(fmt::format("face[{}]", k + 1), vector_of(flexible::Surface(mesh_, set).centroid), named.span));
    add_coordinates(isize(eta_) + 6);
  }
  return faces_[k];
}

void Solid::add_load(const Statement& statement, const Keys& keys) {
  const std::string set = surface(keys.syntax("face"));
  if (statement.word == "traction") {
    const int k = place_in(task_.tractions, set);
    tractions_.resize(task_.tractions.size());
    tractions_[k] = tractions_[k] + keys.get("value", as_vector);
  } else {
    const int k = place_in(task_.pressures, set);
    pressures_.resize(task_.pressures.size());
    pressures_[k] += keys.get("value", as_scalar);
  }
}

Vec3 Solid::centre() const { return vector_of(flexible::centroid(mesh_)); }

bool Solid::is_rigid_part(int member) const { return std::ranges::count(faces_, member, &Reference::index) > 0; }

Site Solid::matter_at(const Vec3& place, const Vec3& force, text::Span at) {
  Members& members = scope_.members();
  const flexible::Point point = frozen_point(place, at, "a loaded point");
  if (!flexible::locate(mesh_, point)) {
    if (point == flexible::Point{}) return {frame, members.origin(frame)};
    throw Error(
        fmt::format("this force acts at [{:g}] of '{}', where there is no matter", fmt::join(point, ", "), name),
        "give a point of the mesh with 'at', or put the force on a face");
  }
  const int k = isize(forces_);
  task_.points.push_back(point);
  forces_.push_back(force);
  const Vec3 moved = deferred_vector(
      "point", [this, k] { return flexible::Expansion(eta_, Exprs(eta_.size(), 1))(reduced_->points[k]); });
  return {frame, members.origin(frame) + members.axes(frame) * moved};
}

Exprs Solid::recovered(const Syntax& use, int count) {
  const flexible::Point point = frozen_point(argument(use, "[x, y, z]"), "a point");
  const auto weights = flexible::locate(mesh_, point);
  if (!weights) {
    throw Error(fmt::format("the point [{:g}] lies outside '{}'", fmt::join(point, ", "), name),
                "give it in the solid's own axes, and in metres, after 'scale'");
  }
  return deferred(use.text, count, [this, count, weights] {
    const model::Flexible& body = model_.flexibles[index];
    const std::vector<double>& values = count == 3 ? body.fields->displacements : body.fields->stresses;
    const std::size_t fields = body.fields->count;
    Exprs sums(count);
    for (std::size_t k = 0; k < count * fields; ++k) {
      double value = 0;
      for (const auto& [node, weight] : *weights) value += weight * values[node * fields * count + k];
      sums[k / fields] += real(value) * body.amplitudes[k % fields];
    }
    return sums;
  });
}

Expr Solid::max_stress() {
  const Exprs stresses = deferred("max_stress", 6, [this] {
    const model::Flexible& body = model_.flexibles[index];
    Exprs sums(6);
    for (int k = 0; k < isize(body.peak); ++k)
      sums[k / body.fields->count] += body.peak[k] * body.amplitudes[k % body.fields->count];
    return sums;
  });
  return young_ * mises(stresses);
}

std::optional<Value> Solid::own_member(const Syntax& use) {
  if (use.text == "face") return face(argument(use, "\"name\""));
  if (use.text == "stress") return young_ * mises(recovered(use, 6));
  if (use.text == "max_stress" && use.kind == Syntax::Kind::member) return max_stress();
  if (use.text != "displacement") return std::nullopt;
  const Exprs u = recovered(use, 3);
  return Vec3{u[0], u[1], u[2]};
}

std::vector<std::string> Solid::own_names() const { return {"face", "displacement", "stress", "max_stress"}; }

/// The modes' coordinates; then the present loads of the static fields, by the mode-acceleration method. A point at X
/// feels the body force ρ (g − a − ω' × X − ω × (ω × X)).
Exprs Solid::amplitudes() {
  Members& members = scope_.members();
  const auto rate = [this](Expr e) { return scope_.rate(e); };
  const Mat3 R_BW = transpose(members.axes(frame));
  const Mat3 spin = skew(R_BW * members.omega(frame)),
             gradient = skew(R_BW * each(rate, members.omega(frame))) + spin * spin;
  Exprs all = eta_;
  append(all, (density_ / young_) * apparent_gravity());
  for (const Vec3& row : gradient) append(all, (-density_ / young_) * row);
  for (const Vec3& traction : tractions_) append(all, R_BW * traction / young_);
  for (const Expr pressure : pressures_) all.push_back(pressure / young_);
  for (const Vec3& force : forces_) append(all, R_BW * force / young_);
  return all;
}

void Solid::add_surface_loads(const flexible::Expansion& expand) {
  Members& members = scope_.members();
  const Mat3 R_WB = members.axes(frame);
  const auto rate = [this](Expr e) { return scope_.rate(e); };
  const auto add = [&](const Vec3& force, const Vec3& torque) -> model::Load& {
    model::Load& load = model_.loads.emplace_back(model::Load{span, {force.begin(), force.end()}, {}});
    append(load.efforts, torque);
    append(load.flows, members.velocity(frame));
    append(load.flows, members.omega(frame));
    return load;
  };
  for (int i = 0; i < isize(tractions_); ++i) {
    const Vec3 force = real(reduced_->tractions[i].area) * tractions_[i],
               centre = expand(reduced_->tractions[i].centre);
    model::Load& load = add(force, cross(R_WB * centre, force));
    append(load.efforts, transpose(R_WB) * force);
    append(load.flows, each(rate, centre));
  }
  // A force's work on the body's frame is its statement's.
  for (int i = 0; i < isize(forces_); ++i) {
    model::Load& load = model_.loads.emplace_back(model::Load{span, {}, {}});
    append(load.efforts, transpose(R_WB) * forces_[i]);
    append(load.flows, each(rate, expand(reduced_->points[i])));
  }
  for (int i = 0; i < isize(pressures_); ++i) {
    const auto& [force, moment, work] = reduced_->pressures[i];
    model::Load& load = add(pressures_[i] * (R_WB * vector_of(force)), pressures_[i] * (R_WB * expand(moment)));
    load.efforts.push_back(pressures_[i]);
    load.flows.push_back(rate(expand(work)));
  }
}

/// The strain is the root of its mean square, since its peak at a clamped edge grows as the mesh is refined.
void Solid::add_limits(const flexible::Expansion& expand) {
  Expr turn, strain;
  for (int k = 0; k < isize(eta_); ++k) {
    turn += real(reduced_->turns[k] * reduced_->turns[k]) * pow(eta_[k], 2);
    strain += real(reduced_->stiffnesses[k] / reduced_->volume) * pow(eta_[k], 2);
  }
  Exprs turns = {turn};
  for (const flexible::ReducedSolid::Face& face : reduced_->faces) {
    const Vec3 own = expand.first_order(face.turn);
    turns.push_back(dot(own, own));
  }
  limit_deformation(turns, {strain}, "make it a chain of shorter bodies");
}

void Solid::reduce(const Loaded& /*loaded*/) {
  const flexible::ReducedSolid& solid = reduced_.emplace(flexible::reduce(mesh_, task_, notify_));
  const int n = isize(solid.stiffnesses);
  if (n < isize(eta_)) {
    throw Error(
        fmt::format("the mesh of '{}' has only {} degrees of freedom, and {} are asked for", name, n, eta_.size()),
        "give fewer 'modes', or a finer mesh");
  }
  add_coordinates(n);
  const flexible::Expansion expand(eta_, Exprs(n, 1));
  model::Flexible body = expand.body({solid.volume, solid.com, solid.moments, solid.inertia}, density_, 1);
  model::Flexible::Omitted omitted{
      {}, density_, density_ / young_, solid.truncation.compliance, solid.truncation.inertia};
  for (int k = 0; k < 6 + n; ++k) omitted.patterns.push_back({k});
  body.omitted = {omitted};

  body.fields = solid.fields;
  body.amplitudes = amplitudes();
  body.young = young_;
  for (int k = 0; k < 6 * solid.fields->count; ++k)
    body.peak.push_back(make_symbol(fmt::format("{}.peak[{}]", name, k + 1), Tier::datum, model::Role::peak));
  Exprs masses, stiffnesses;
  for (const double mass : solid.inertia.masses) masses.push_back(density_ * real(mass));
  for (const double stiffness : solid.stiffnesses) stiffnesses.push_back(young_ * real(stiffness));
  add_body(std::move(body), masses, stiffnesses);

  for (int i = 0; i < isize(faces_); ++i)
    place(faces_[i].index, {expand(solid.faces[i].position), expand(solid.faces[i].turn)});
  add_limits(expand);
  add_surface_loads(expand);
}

}  // namespace appell::language

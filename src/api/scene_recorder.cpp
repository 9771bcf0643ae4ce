#include "api/scene_recorder.h"

#include <algorithm>

#include "api/scene_survey.h"
#include "appell/error.h"
#include "model/fields.h"

namespace appell {
namespace {

using namespace algebra;

constexpr int curve_points = 33;

/// The poses of the frames; then the continua's points; then each beam's points, or each solid's amplitudes.
std::vector<runtime::Reading> moving_parts(mechanics::System& system) {
  const model::Model& model = system.model;
  const auto resolve = [&](Expr e) { return system.kinematics.resolve(e); };
  std::vector<runtime::Reading> readings;
  for (int index = 0; index < isize(model.frames); ++index) {
    const mechanics::Pose& pose = system.kinematics.pose(index);
    Exprs values(pose.p_WF.begin(), pose.p_WF.end());
    for (const Vec3& row : pose.R_WF) append(values, row);
    readings.push_back({model.frames[index].name, values, model.frames[index].span});
  }
  for (const model::Continuum& continuum : model.continua) {
    Exprs values;
    const Vec3 at = each(resolve, continuum.at);
    for (int i = 0; i < curve_points; ++i) {
      // Just inside the ends, where an expression such as sin(s)/s may have no value.
      constexpr double inset = 1e-9;  // the curve may have no value at its very ends
      const double share = std::clamp(i / (curve_points - 1.0), inset, 1 - inset);
      const Expr s = resolve(continuum.from + real(share) * (continuum.to - continuum.from));
      append(values, each(Rewriter(std::map<Expr, Expr>{{continuum.over, s}}), at));
    }
    readings.push_back({continuum.name, values, continuum.span});
  }
  for (const model::Flexible& body : model.flexibles) {
    Exprs values = body.amplitudes;
    for (int i = 0; body.axis && i < curve_points; ++i) append(values, body.axis(i / (curve_points - 1.0)));
    readings.push_back({model.frames[body.frame].name, each(resolve, values), model.frames[body.frame].span});
  }
  return readings;
}

Scene::Solid solid_of(const model::Flexible& body, const std::string& name, double young) {
  const model::Fields& fields = *body.fields;
  Scene::Solid solid{name,
                     body.frame,
                     fields.nodes,
                     {},
                     fields.skin,
                     fields.count,
                     young,
                     {body.fields, &fields.displacements},
                     {body.fields, &fields.stresses}};
  for (const model::Cell& cell : fields.cells) solid.cells.push_back(cell.nodes);
  return solid;
}

/// The last shape is a rod, and becomes a cylinder with a ball at each end.
void make_capsule(double radius, std::vector<Scene::Shape>& shapes) {
  using namespace drawing;
  Scene::Shape part = shapes.back();
  shapes.pop_back();
  const Point start = part.pose.origin, along = part.pose.vector(part.sizes),
              z = length(along) > 0 ? unit(along) : basis(2);
  const Point x = unit(cross(z, basis(std::abs(z[0]) < std::abs(z[1]) ? 0 : 1))), y = cross(z, x);
  for (int row = 0; row < 3; ++row) part.pose.R[row] = {x[row], y[row], z[row]};
  for (const double share : {0.5, 0.0, 1.0}) {
    part.kind = share == 0.5 ? Scene::Shape::Kind::cylinder : Scene::Shape::Kind::sphere;
    part.sizes = {radius, share == 0.5 ? length(along) : 0, 0};
    part.pose.origin = start + share * along;
    shapes.push_back(part);
  }
}

/// The points of continua and rods are left for the first snapshot to give.
Scene scene_of(runtime::CompiledModel& compiled) {
  const model::Model& model = compiled.system.model;
  compiled.workspace.load(0, compiled.start);
  Evaluator evaluate(compiled.workspace.reader());
  const auto number = [&](Expr e) {
    return evaluate(compiled.workspace.with_inputs(compiled.system.kinematics.resolve(e)));
  };
  const auto point = [&](const Vec3& v) { return Scene::Point{number(v[0]), number(v[1]), number(v[2])}; };
  Scene scene;
  for (const model::Frame& frame : model.frames) scene.frames.push_back({frame.name, frame.parent});
  for (const model::Body& body : model.bodies) {
    if (body.is_piece) continue;
    scene.frames[body.frame].mass = number(body.mass);
    scene.frames[body.frame].com = point(body.com);
    const Mat3& I = body.inertia;
    scene.frames[body.frame].inertia = {number(I[0][0]), number(I[1][1]), number(I[2][2]),
                                        number(I[0][1]), number(I[1][2]), number(I[2][0])};
  }
  scene.gravity = point(compiled.system.gravity);
  for (const model::Shape& shape : model.shapes) {
    const Scene::Pose pose{point(shape.at), {point(shape.R[0]), point(shape.R[1]), point(shape.R[2])}};
    scene.shapes.push_back({shape.frame, shape.kind, pose, point(shape.sizes), shape.mesh, shape.path, shape.colour});
    if (!shape.radius.is_zero()) make_capsule(number(shape.radius), scene.shapes);
  }
  for (const model::Joint& joint : model.joints)
    scene.joints.push_back({joint.name, joint.kind, joint.frame, point(joint.axis), joint.other});
  for (const model::Continuum& continuum : model.continua)
    scene.curves.push_back({continuum.name, continuum.parent, false, {}});
  for (const model::Flexible& body : model.flexibles) {
    const std::string& name = model.frames[body.frame].name;
    if (body.fields) {
      scene.solids.push_back(solid_of(body, name, number(body.young)));
      continue;
    }
    Exprs eta;
    for (const model::Flexible::Mode& mode : body.modes) eta.push_back(mode.eta);
    const double length = number(zeroing(eta)(body.axis(1)[0]));
    Scene::Curve& curve = scene.curves.emplace_back(Scene::Curve{name, body.frame, !body.is_rod, {}});
    for (int i = 0; i < curve_points; ++i) curve.rest.push_back({length * i / (curve_points - 1), 0, 0});
  }
  return scene;
}

}  // namespace

SceneRecorder::SceneRecorder(runtime::CompiledModel& compiled)
    : model_(compiled.system.model),
      workspace_(compiled.workspace),
      observe_(compiled, moving_parts(compiled.system)),
      scene_(scene_of(compiled)) {
  Exprs values;
  for (const Vec3& vector : drawing::add_fittings(compiled, scene_)) append(values, vector);
  if (!values.empty()) observe_vectors_.emplace(compiled, std::vector<runtime::Reading>{{"", values, std::nullopt}});
  const Snapshot& start = (*this)(0, compiled.start);
  for (std::size_t i = 0; i < scene_.curves.size(); ++i) {
    if (!scene_.curves[i].is_beam) scene_.curves[i].rest = start.curves[i];
  }
}

const Snapshot& SceneRecorder::operator()(double t, const numerics::Vector& y) {
  auto value = observe_(t, y).begin();
  const auto point = [&] { return Scene::Point{*value++, *value++, *value++}; };
  const auto add_curve = [&] {
    std::generate_n(snapshot_.curves.emplace_back(curve_points).begin(), curve_points, point);
  };
  snapshot_ = {workspace_.values[0], {}, {}, {}};
  for (std::size_t i = 0; i < model_.frames.size(); ++i)
    snapshot_.poses.push_back({point(), {point(), point(), point()}});
  for (std::size_t i = 0; i < model_.continua.size(); ++i) add_curve();
  for (const model::Flexible& body : model_.flexibles) {
    if (body.fields) {
      snapshot_.amplitudes.emplace_back(value, value + body.fields->count);
      value += body.fields->count;
    } else {
      add_curve();
    }
  }
  take_vectors(t, y);
  return snapshot_;
}

void SceneRecorder::take_vectors(double t, const numerics::Vector& y) {
  snapshot_.vectors.assign(scene_.vectors, {});
  if (!observe_vectors_) return;
  try {
    auto value = (*observe_vectors_)(t, y).begin();
    for (Scene::Point& vector : snapshot_.vectors) vector = {*value++, *value++, *value++};
  } catch (const Error&) {
    return;  // a force that has no value here is drawn as none
  }
}

}  // namespace appell

// What constraints and events stand for: the ground under a wheel, floors and walls, and bars.
#include "api/scene_survey.h"

namespace appell::drawing {
namespace {

/// A wheel whose inertia about its axle is above this share of m r² has its mass in the rim.
constexpr double rim_share = 0.55;

/// From the origin of each frame to its point that constraints keep from slipping. A row that holds v + ω × r along
/// one axis gives two parts of r.
std::map<int, Vec3> rolling_arms(Survey& survey) {
  std::map<int, Vec3> arms;
  for (const model::Constraint& constraint : survey.model.constraints) {
    for (const Expr& row : constraint.values) {
      const Exprs spins = members_read({&row, 1}, model::Role::omega);
      const Exprs speeds = members_read({&row, 1}, model::Role::origin, 1);
      if (speeds.size() != 1) continue;
      const algebra::Tag speed = speeds[0].symbol().tag;
      const Expr weight = algebra::Derivative(speeds[0])(row);
      for (const Expr spin : spins) {
        const algebra::Tag about = spin.symbol().tag;
        if (about.index != speed.index || about.part == speed.part || !weight.is_literal() || weight.is_zero())
          continue;
        const Expr slope = survey.resolve(algebra::Derivative(spin)(row) / weight);
        arms[about.index][3 - speed.part - about.part] = about.part == (speed.part + 1) % 3 ? slope : -slope;
      }
    }
  }
  return arms;
}

/// The axis of the world along which the contact stays put; or else the one nearest to gravity.
Point ground_normal(Survey& survey, const Vec3& contact, const Vec3& arm) {
  const Point down = survey.at_start(arm);
  if (survey.is_fixed(arm)) return -1 * unit(down);
  const auto score = [&](int i) {
    return std::tuple(down[i] != 0 && survey.is_fixed(contact[i]), std::abs(survey.scene.gravity[i]),
                      std::abs(down[i]));
  };
  const int axis = std::ranges::max({0, 1, 2}, {}, score);
  return (down[axis] > 0 ? -1 : 1) * basis(axis);
}

/// A wheel about the axis of the body that stays square to the arm; and with none, a ball.
Scene::Shape rolling_shape(Survey& survey, int frame, const Vec3& arm) {
  using enum Scene::Shape::Kind;
  const double radius = length(survey.at_start(arm));
  Scene::Shape shape{frame, sphere, {}, {radius, 0, 0}, {}, {}, {}};
  const Scene::Frame& body = survey.scene.frames[frame];
  for (int axis = 0; axis < 3; ++axis) {
    if (!survey.is_zero(dot(algebra::column(survey.axes(frame), axis), arm))) continue;
    shape.kind = body.inertia[axis] > rim_share * body.mass * radius * radius ? wheel : disk;
    for (int row = 0; row < 3; ++row) shape.pose.R[row] = basis((row - axis + 2) % 3);
  }
  return shape;
}

void add_plane(Scene& scene, int rider, const Point& origin, const Point& normal) {
  const auto repeats = [&](const Scene::Guide& other) {
    return other.kind == Scene::Guide::Kind::plane && other.frame == 0 && are_parallel(other.axis, normal) &&
           std::abs(dot(other.origin - origin, normal)) <= exact_share * (length(origin) + length(other.origin));
  };
  if (std::ranges::none_of(scene.guides, repeats))
    scene.guides.push_back({0, rider, Scene::Guide::Kind::plane, origin, normal});
}

/// How far a ball or a disk about a point of the frame reaches along a normal.
double round_reach(const Scene& scene, int frame, const Point& centre, const Point& normal) {
  using enum Scene::Shape::Kind;
  for (const Scene::Shape& shape : scene.shapes) {
    if (shape.frame != frame || length(shape.pose.origin - centre) > exact_share * length(centre)) continue;
    const bool rim = shape.kind == disk || shape.kind == cylinder || shape.kind == ring;
    if (shape.kind == sphere || (rim && dot(shape.pose.vector(basis(2)), normal) == 0)) return shape.sizes[0];
  }
  return 0;
}

/// Draws the plane, if the value measures how far a point of this body is from one.
bool add_wall(Survey& survey, int frame, const Column& values, bool is_gap) {
  // A body on joints has too few freedoms to tell which of its points is meant, and its constraints are no walls.
  const Scene::Frame& own = survey.scene.frames[frame];
  if (!own.has_origin && !is_gap) return false;
  std::vector<Column> columns = survey.sampled(survey.place(frame));
  std::optional<Column> fit = exact_fit(values, columns);
  const bool at_origin = fit.has_value();
  if (!fit && own.has_origin) {
    for (const Vec3& row : survey.axes(frame)) algebra::append(columns, survey.sampled(row));
    fit = exact_fit(values, columns);
  }
  if (!fit) return false;
  const Point slope = {(*fit)[1], (*fit)[2], (*fit)[3]};
  if (length(slope) <= exact_share * std::abs(values[0] - values[1]) || values[0] == values[1]) return false;
  Scene& scene = survey.scene;
  const Scene::Pose start = survey.start_pose(frame);
  const Point centre = own.has_origin ? Point() : own.com, place = start.point(centre);
  const Point foot = place - (dot(slope, place) + (*fit)[0]) / dot(slope, slope) * slope;
  Point normal = unit(slope);
  if (!is_gap && dot(start.point(scene.frames[frame].com) - foot, normal) < 0) normal = -1 * normal;
  if (is_gap || !at_origin || std::ranges::count(scene.guides, frame, &Scene::Guide::rider) == 0)
    add_plane(scene, frame, foot - (at_origin ? round_reach(scene, frame, centre, normal) : 0) * normal, normal);
  return true;
}

/// Draws a link, if the constraint holds the distance of two bodies' origins.
void add_bar(Survey& survey, Expr constraint, const Column& values) {
  std::vector<int> ends;
  for (const int frame : survey.bodies) {
    const Exprs read = algebra::symbols_of(survey.origin(frame), algebra::tiers(algebra::Tier::position));
    const auto is_read = [&](Expr symbol) { return algebra::depends_on(constraint, symbol); };
    if (survey.scene.frames[frame].has_origin && !read.empty() && std::ranges::all_of(read, is_read))
      ends.push_back(frame);
  }
  if (ends.size() != 2) return;
  const Vec3 offset = survey.origin(ends[1]) - survey.origin(ends[0]);
  if (values[0] != values[1] && !survey.is_fixed(dot(offset, offset)) &&
      (exact_fit(values, {survey.sampled(dot(offset, offset))}) || exact_fit(values, {survey.sampled(norm(offset))})))
    survey.scene.links.push_back({{ends[0]}, {ends[1]}});
}

}  // namespace

void find_rolling(Survey& survey) {
  Scene& scene = survey.scene;
  for (const auto& [frame, arm] : rolling_arms(survey)) {
    const Point down = survey.at_start(arm);
    if (isize(scene.contacts) == most_searched || !(length(down) > 0) || !survey.is_fixed(dot(arm, arm))) continue;
    // A point that is fixed in the body is a pin, and does not roll.
    if (survey.is_fixed(transpose(survey.axes(frame)) * arm)) continue;
    const Vec3 contact = survey.origin(frame) + arm;
    scene.contacts.push_back({frame, {}, survey.record(contact)});
    const Scene::Shape shape = rolling_shape(survey, frame, arm);
    if (std::ranges::count(scene.shapes, frame, &Scene::Shape::frame) == 0) scene.shapes.push_back(shape);
    // On level ground, the arm stays square to the way ahead.
    const Point normal = ground_normal(survey, contact, arm);
    const Vec3 up = {algebra::real(normal[0]), algebra::real(normal[1]), algebra::real(normal[2])};
    const algebra::Mat3& R = survey.axes(frame);
    const auto leans_about = [&](int axis) {
      return survey.is_zero(dot(algebra::column(R, axis), arm)) &&
             survey.is_zero(dot(cross(algebra::column(R, axis), up), arm));
    };
    if (survey.is_fixed(arm) || leans_about(0) || leans_about(1) || leans_about(2))
      add_plane(scene, frame, survey.at_start(contact), normal);
  }
}

void find_contacts(Survey& survey) {
  Scene& scene = survey.scene;
  for (const model::Plane& plane : survey.model.planes) {
    const int rider = survey.bodies.empty() ? 0 : survey.bodies[0];
    const Scene::Pose pose = survey.start_pose(plane.frame);
    const Point normal = survey.at_start(survey.resolve(plane.normal));
    const bool is_fixed = survey.is_fixed(survey.origin(plane.frame)) &&
                          survey.is_fixed(survey.axes(plane.frame) * survey.resolve(plane.normal));
    if (is_fixed) add_plane(scene, rider, pose.origin, pose.vector(normal));
    if (!is_fixed) scene.guides.push_back({plane.frame, rider, Scene::Guide::Kind::plane, {}, normal});
  }
  for (const model::Contact& contact : survey.model.contacts) {
    for (const model::Contact::Point& point : contact.points) {
      if (!point.arrow || isize(scene.arrows) == most_searched) continue;
      scene.arrows.push_back({contact.name.empty() ? "contact" : contact.name,
                              {0, {}, survey.record(survey.resolve((*point.arrow)[0]))},
                              survey.record(survey.resolve((*point.arrow)[1]))});
    }
  }
}

void find_walls(Survey& survey) {
  int searched = 0;
  const auto search = [&](Expr f, bool is_gap) {
    if (++searched > most_searched) return;
    const Column values = survey.sampled(f);
    if (std::ranges::none_of(survey.bodies, [&](int frame) { return add_wall(survey, frame, values, is_gap); }) &&
        !is_gap)
      add_bar(survey, f, values);
  };
  for (const model::Event& event : survey.model.events) {
    if (event.action == model::Event::Action::stop || event.action == model::Event::Action::bounce)
      search(survey.resolve(event.when), true);
  }
  for (const model::Contact& contact : survey.model.contacts) {
    const bool has_wall =
        contact.kind == model::Contact::Kind::rigid || contact.kind == model::Contact::Kind::compliant;
    const auto owns = [&](const Scene::Joint& joint) { return contact.name.starts_with(joint.name + "."); };
    if (has_wall && !contact.by_shape && std::ranges::none_of(survey.scene.joints, owns))
      search(survey.resolve(contact.points[0].gap), true);
  }
  for (const mechanics::Row& row : survey.system.rows) {
    const model::Constraint& constraint = survey.model.constraints[row.constraint];
    const auto owns = [&](const Scene::Joint& joint) { return constraint.name.starts_with(joint.name + "."); };
    if (row.order == 0 && constraint.values.size() == 1 && std::ranges::none_of(survey.scene.joints, owns))
      search(row.f, false);
  }
}

}  // namespace appell::drawing

#include "language/collisions.h"

#include <fmt/core.h>

#include "language/contacts.h"

namespace appell::language {
namespace {

using namespace algebra;
using model::Contact;
using model::Shape;

/// Two segments that are nearer to parallel than the root of this have their nearest points found as if they were not.
constexpr double least_skew = 1e-12;

Expr at_least(Expr a, Expr b) { return make(Op::max, {a, b}); }
Expr within_unit(Expr share) { return make(Op::min, {at_least(share, 0), 1}); }

/// All points within a radius of a segment, which may have no length. It is given from the origin of a frame.
struct Capsule {
  Vec3 start, along;
  Expr radius;

  [[nodiscard]] std::vector<Vec3> ends() const {
    return is_zero(along) ? std::vector{start} : std::vector{start, start + along};
  }
  [[nodiscard]] Vec3 nearest_to(const Vec3& point) const {
    return start + within_unit(ratio(dot(point - start, along), dot(along, along))) * along;
  }
  /// Its point that is nearest to another segment (Ericson, Real-Time Collision Detection, 2005, section 5.1.9).
  [[nodiscard]] Vec3 nearest_to(const Capsule& other) const {
    const Vec3 offset = start - other.start;
    const Expr a = dot(along, along), b = dot(along, other.along), c = dot(other.along, other.along);
    const Expr share =
        ratio(b * dot(other.along, offset) - c * dot(along, offset), real(1 + least_skew) * a * c - b * b);
    return nearest_to(other.nearest_to(start + within_unit(share) * along));
  }
};

/// A place where the first of two bodies may touch the second.
struct Touch {
  Expr gap;
  Vec3 arm;     // from the first's origin
  Vec3 normal;  // towards the first
  bool is_spare = false;
};

bool is_round(const Shape& hull) {
  return hull.kind == Shape::Kind::sphere || (hull.kind == Shape::Kind::rod && !hull.radius.is_zero());
}

Capsule capsule_of(const Shape& hull, const Mat3& axes, const Vec3& shift = {}) {
  if (hull.kind == Shape::Kind::sphere) return {shift + axes * hull.at, {}, hull.sizes[0]};
  return {shift + axes * hull.at, axes * (hull.R * hull.sizes), hull.radius};
}

/// Of a box, in its own axes.
Vec3 corner_of(const Shape& box, int number) {
  Vec3 corner;
  for (int k = 0; k < 3; ++k) corner[k] = ((number >> k) % 2 == 0 ? -1 : 1) * box.sizes[k] / 2;
  return corner;
}

class Collision {
 public:
  Collision(Contact& contact, int on, int against, Members& members)
      : contact_(contact),
        members_(members),
        on_(on),
        against_(against),
        axes_(members.axes(on)),
        offset_(members.origin(against) - members.origin(on)) {}

  void meet_plane(const Shape& hull, const model::Plane& plane) {
    const Mat3 plane_axes = members_.axes(against_);
    const Vec3 normal = plane_axes * plane.normal;
    const Vec3 across = cross(plane.normal, identity()[2]), other = cross(identity()[1], plane.normal);
    const auto chosen = [&](int k) {
      return if_less(pow(plane.normal[2], 2), Expr(1) / 2, ratio(across[k], norm(across)),
                     ratio(other[k], norm(other)));
    };
    const Vec3 first = {chosen(0), chosen(1), chosen(2)};
    tangents_ = {plane_axes * first, plane_axes * cross(plane.normal, first)};
    const auto add_ball = [&](const Vec3& centre, Expr radius) {
      touches_.push_back({dot(centre - offset_, normal) - radius, centre - radius * normal, normal});
    };
    if (hull.kind == Shape::Kind::box) {
      for (int number = 0; number < 8; ++number) add_ball(axes_ * (hull.at + hull.R * corner_of(hull, number)), 0);
    } else if (hull.kind == Shape::Kind::disk || hull.kind == Shape::Kind::cylinder) {
      add_rims(hull, normal);
    } else {
      const Capsule capsule = capsule_of(hull, axes_);
      for (const Vec3& end : capsule.ends()) add_ball(end, capsule.radius);
    }
  }

  void meet_round(const Shape& hull, const Shape& other) {
    const Capsule own = capsule_of(hull, axes_), far = capsule_of(other, members_.axes(against_), offset_);
    for (const Vec3& end : own.ends()) add_balls(end, own.radius, far.nearest_to(end), far.radius);
    if (is_zero(own.along)) return;
    for (const Vec3& end : far.ends()) add_balls(own.nearest_to(end), own.radius, end, far.radius);
    if (!is_zero(far.along)) add_crossing(own, far);
  }

  void meet_box(const Shape& hull, const Shape& box) {
    const Capsule own = capsule_of(hull, axes_);
    const Mat3 axes = members_.axes(against_) * box.R;
    const Vec3 centre = offset_ + members_.axes(against_) * box.at;
    for (const Vec3& end : own.ends()) add_ball_on_box(end, own.radius, transpose(axes) * (end - centre), axes, box);
    for (int edge = 0; edge < 24 && !is_zero(own.along); ++edge) {
      const int corner = edge / 3, k = edge % 3;
      if ((corner >> k) % 2 == 0)
        add_crossing(own, {centre + axes * corner_of(box, corner), box.sizes[k] * column(axes, k), 0});
    }
    if (is_zero(own.along)) return;
    // The distances to the edges have no sign. This ball, deep in the capsule, touches only if that pierces the box.
    const Vec3 core = own.nearest_to(centre);
    add_ball_on_box(core, own.radius / 2, transpose(axes) * (core - centre), axes, box);
  }

  /// Hands all that was found to the contact.
  void finish() {
    const bool is_rough = !contact_.static_friction.is_zero() || !contact_.friction.is_zero();
    for (const Touch& touch : touches_) {
      const Vec3 velocity = members_.velocity(on_) + cross(members_.omega(on_), touch.arm) -
                            members_.velocity(against_) - cross(members_.omega(against_), touch.arm - offset_);
      const Vec3 sliding = tangents_.empty() ? velocity - dot(velocity, touch.normal) * touch.normal : velocity;
      const std::vector<Vec3> ways =
          tangents_.empty() ? std::vector(world_axes_.begin(), world_axes_.end()) : tangents_;
      Exprs slip;
      for (int k = 0; is_rough && k < isize(ways); ++k) slip.push_back(dot(sliding, ways[k]));
      Contact::Point& point = add_point(contact_, touch.gap, slip,
                                        touches_.size() == 1 ? "" : fmt::format("[{}]", contact_.points.size() + 1));
      Vec3 force = point.normal * touch.normal;
      for (int k = 0; k < isize(slip); ++k) force = force + point.friction[k] * ways[k];
      point.arrow = {members_.origin(on_) + touch.arm, force};
      point.is_spare = touch.is_spare;
    }
  }

 private:
  void add_balls(const Vec3& centre, Expr radius, const Vec3& other, Expr other_radius) {
    const Expr distance = norm(centre - other);
    const Vec3 normal = (centre - other) / distance;
    touches_.push_back({distance - radius - other_radius, centre - radius * normal, normal});
  }

  void add_crossing(const Capsule& own, const Capsule& far) {
    const Vec3 nearest = own.nearest_to(far);
    add_balls(nearest, own.radius, far.nearest_to(nearest), far.radius);
  }

  /// `place` is the ball's centre in the box's axes. Over a face the distance is no norm, so that it passes through 0.
  void add_ball_on_box(const Vec3& centre, Expr radius, const Vec3& place, const Mat3& axes, const Shape& box) {
    Vec3 beyond, outside, normal;
    for (int k = 0; k < 3; ++k) {
      beyond[k] = make(Op::abs, {place[k]}) - box.sizes[k] / 2;
      outside[k] = at_least(beyond[k], 0);
    }
    const Expr most = at_least(at_least(beyond[0], beyond[1]), beyond[2]);
    const auto by_region = [&](Expr over_face, Expr over_edge) {
      return make(Op::if_at_most, {outside[0] + outside[1] + outside[2], at_least(most, 0), over_face, over_edge});
    };
    for (int k = 0; k < 3; ++k)
      normal[k] =
          make(Op::sign, {place[k]}) * by_region(if_less(beyond[k], most, 0, 1), ratio(outside[k], norm(outside)));
    touches_.push_back({by_region(most, norm(outside)) - radius, centre - radius * (axes * normal), axes * normal});
  }

  void add_rims(const Shape& hull, const Vec3& normal) {
    if (contact_.rim) throw Error("this frame has several disks or cylinders", "give each a frame of its own");
    const Mat3 axes = axes_ * hull.R;
    const auto symbol = [] { return make_symbol("rim", Tier::datum, model::Role::rim); };
    const Contact::Rim& rim = contact_.rim.emplace(Contact::Rim{
        {dot(normal, column(axes, 0)), dot(normal, column(axes, 1))}, hull.sizes[0], symbol(), {symbol(), symbol()}});
    const Vec3 tilt = {rim.tilt[0], rim.tilt[1], 0};
    const auto by_lie = [&](Expr tilted, Expr flat) { return if_less(rim.flat, Expr(1) / 2, tilted, flat); };
    const Expr radius = hull.sizes[0];
    const Exprs heights = hull.kind == Shape::Kind::disk ? Exprs{0} : Exprs{-hull.sizes[1] / 2, hull.sizes[1] / 2};
    for (const Expr height : heights) {
      const Vec3 centre = axes_ * hull.at + height * column(axes, 2);
      Vec3 lowest = {-ratio(tilt[0], norm(tilt)), -ratio(tilt[1], norm(tilt)), 0}, aim = {rim.aim[0], rim.aim[1], 0};
      for (const int depth : {1, 0, -1, 0}) {
        const Vec3 way = {by_lie(lowest[0], aim[0]), by_lie(lowest[1], aim[1]), 0};
        touches_.push_back({dot(centre - offset_, normal) + radius * by_lie(-depth * norm(tilt), dot(aim, tilt)),
                            centre + radius * (axes * way), normal, depth != 1});
        lowest = cross(identity()[2], lowest);
        aim = cross(identity()[2], aim);
      }
    }
  }

  const Mat3 world_axes_ = identity();
  Contact& contact_;
  Members& members_;
  int on_, against_;
  Mat3 axes_;
  Vec3 offset_;                 // from the first's origin to the second's
  std::vector<Vec3> tangents_;  // of a plane
  std::vector<Touch> touches_;
};

Error no_such_pair(int on, int against, const model::Model& model) {
  return Error(
      fmt::format("the shapes of '{}' and '{}' have no contact", model.frames[on].name, model.frames[against].name),
      "'on' may be a particle, sphere, rod, capsule, box, disk or cylinder 'against' a plane; or a particle, "
      "sphere or capsule 'against' a sphere, capsule or box. For other shapes, write the 'gap' and the 'slip'");
}

/// A body's shape is drawn about its centre of mass, until a contact puts it about the origin.
void centre_drawing(const Shape& hull, const Contact& contact, model::Model& model) {
  const auto drawn = std::ranges::find(model.shapes, hull.frame, &Shape::frame);
  const auto body = std::ranges::find(model.bodies, hull.frame, &model::Body::frame);
  if (hull.kind == Shape::Kind::rod || !is_zero(hull.at) || drawn == model.shapes.end() || body == model.bodies.end() ||
      drawn->sizes != hull.sizes || drawn->at != body->com || is_zero(body->com))
    return;
  drawn->at = {};
  model.bounds.push_back(
      {contact.span,
       fmt::format("the centre of mass of '{}' lies outside its shape, which a contact centres on the body's origin",
                   model.frames[hull.frame].name),
       0, dot(hull.sizes, hull.sizes) - dot(body->com, body->com), false,
       "place the body with 'at', and not with 'com'", false});
}

}  // namespace

std::vector<Shape> hulls_of(int frame, const Contact& contact, model::Model& model) {
  std::vector<Shape> hulls;
  std::ranges::copy_if(model.hulls, std::back_inserter(hulls), [&](const Shape& hull) { return hull.frame == frame; });
  for (const Shape& hull : hulls) centre_drawing(hull, contact, model);
  if (!hulls.empty()) return hulls;
  const auto body = std::ranges::find(model.bodies, frame, &model::Body::frame);
  if ((body != model.bodies.end() && body->inertia != Mat3{}) ||
      std::ranges::count(model.flexibles, frame, &model::Flexible::frame) > 0) {
    throw Error(fmt::format("'{}' has no shape to touch with", model.frames[frame].name),
                "give it one, as in shape = sphere(r); or name a frame at the point that touches");
  }
  Shape& point = hulls.emplace_back();
  point.kind = Shape::Kind::sphere;
  return hulls;
}

bool meets_plane(const Shape& hull) { return hull.kind != Shape::Kind::mesh && hull.kind != Shape::Kind::ring; }

void add_touching_points(Contact& contact, int on, const std::vector<Shape>& hulls, int against, Members& members,
                         model::Model& model) {
  if (on == against) throw Error("this sets a body against itself", "name two");
  const auto plane = std::ranges::find(model.planes, against, &model::Plane::frame);
  if (std::ranges::count(model.planes, on, &model::Plane::frame) > 0) throw no_such_pair(on, against, model);
  Collision collision(contact, on, against, members);
  for (const Shape& hull : hulls) {
    if (plane != model.planes.end()) {
      if (!meets_plane(hull)) throw no_such_pair(on, against, model);
      collision.meet_plane(hull, *plane);
      continue;
    }
    for (const Shape& other : hulls_of(against, contact, model)) {
      const bool is_box = other.kind == Shape::Kind::box;
      if (!is_round(hull) || !(is_box || is_round(other)) || is_zero(other.sizes))
        throw no_such_pair(on, against, model);
      is_box ? collision.meet_box(hull, other) : collision.meet_round(hull, other);
    }
  }
  collision.finish();
  contact.by_shape = true;
}

}  // namespace appell::language

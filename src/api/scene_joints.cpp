// How each frame is held: by a link, a pivot or a guide.
#include "api/scene_linkage.h"

namespace appell::drawing {
namespace {

/// A frame that is placed in the world may hang from one of so many frames before it, in so many searches.
constexpr int most_carriers = 8, most_carrier_searches = 200;
/// A hinge's axis meets a shape if so many steps toward it come within this share of the hinge's offset.
constexpr int axis_steps = 40;
constexpr double meeting_share = 1e-3;
/// Where the stubs of a hoop's axle end, over its radius.
constexpr double trunnion_reach = 1.25;

class Joints {
 public:
  explicit Joints(Survey& survey)
      : survey_(survey), scene_(survey.scene), linkage_(survey), roots_(scene_.frames.size()) {
    for (const model::Flexible& body : survey.model.flexibles) flexible_.insert(body.frame);
    for (const model::Body& body : survey.model.bodies) {
      if (body.is_piece) flexible_.insert({body.frame, survey.model.frames[body.frame].parent});
    }
    for (const Scene::Shape& shape : scene_.shapes) shapes_[shape.frame].push_back(&shape);
    for (const Scene::Place& contact : scene_.contacts) contacts_.push_back(survey.vectors[contact.moving]);
  }

  void add(int frame) {
    const model::Frame& own = survey_.model.frames[frame];
    const bool shifts = !survey_.is_fixed(survey_.resolve(own.at)), turns = survey_.turns(frame);
    roots_[frame] = shifts || turns ? frame : roots_[own.parent];
    const std::vector<const Scene::Shape*>& shapes = shapes_[frame];
    if (flexible_.contains(own.parent)) {
      roots_[frame] = frame;
    } else if (linkage_.carries(frame) || linkage_.is_auxiliary(frame)) {
      return;
    } else if (!shifts) {
      if (attach(own.parent, frame) && turns) pivot(frame);
    } else if (!hang(frame, turns)) {
      guide(frame);
    }
    algebra::append(welded_[roots_[frame]], shapes);
  }

  /// A continuum that starts at its parent's origin turns about that.
  void add(const model::Continuum& continuum) {
    const Vec3 root = algebra::each(algebra::replacing({continuum.over}, {continuum.from}), continuum.at);
    if (algebra::is_zero(survey_.resolve(root))) pivot(continuum.parent);
  }

  void finish() { linkage_.draw(); }

 private:
  void pivot(int frame) {
    if (pivots_.insert(frame).second) scene_.pivots.push_back({frame, survey_.is_fixed(survey_.origin(frame))});
  }

  /// Of the shapes that are one rigid piece with the carrier, the point nearest to a point. Both are in the world.
  Point nearest(int carrier, const Point& point) {
    const std::vector<const Scene::Shape*>& shapes = welded_[roots_[carrier]];
    Point best = survey_.start_pose(carrier).origin;
    for (int i = 0; i < isize(shapes) && i < most_searched; ++i) {
      const Scene::Pose pose = survey_.start_pose(shapes[i]->frame);
      const Point near = pose.point(nearest_point(*shapes[i], local_point(pose, point)));
      if (length(near - point) < length(best - point)) best = near;
    }
    return best;
  }

  /// Whether the frame turns about an axis that runs through its carrier's shapes, as a bicycle's fork does.
  bool is_journalled(int carrier, int frame, double tolerance) {
    const model::Rotation& rotation = survey_.model.frames[frame].rotate;
    if (shapes_[frame].empty() || welded_[roots_[carrier]].empty() || rotation.size() != 1 ||
        rotation[0].kind != model::Turn::Kind::about_axis)
      return false;
    const Scene::Pose pose = survey_.start_pose(frame);
    const Point axis = pose.vector(survey_.at_start(survey_.resolve(rotation[0].axis)));
    Point point = pose.origin;
    for (int i = 0; i < axis_steps; ++i) point = point + dot(nearest(carrier, point) - point, axis) * axis;
    return length(nearest(carrier, point) - point) <= tolerance;
  }

  [[nodiscard]] bool is_contact(int frame) const {
    return std::ranges::any_of(contacts_, [&](const Vec3& contact) {
      return std::ranges::all_of(contact - survey_.origin(frame), [&](Expr e) { return survey_.is_zero(e); });
    });
  }

  /// Joins a frame to one in which its origin is fixed. Returns whether the joint is at that origin.
  bool attach(int carrier, int frame) {
    if (roots_[carrier] == 0) return true;
    if (linkage_.carries(carrier)) {
      linkage_.reach(carrier, frame);
      return true;
    }
    if (is_contact(carrier)) return false;
    const Scene::Pose pose = survey_.start_pose(carrier);
    const Point end = survey_.start_pose(frame).origin, start = nearest(carrier, end);
    const double tolerance = meeting_share * length(end - pose.origin);
    if (length(end - start) <= tolerance) return true;
    if (is_journalled(carrier, frame, tolerance)) return false;
    scene_.links.push_back({{carrier, local_point(pose, start)}, {frame}});
    return true;
  }

  /// Whether a frame at a constant distance from its parent is a bead: on a ring or a sphere of the parent's, or on a
  /// circle that time turns out of its own plane.
  bool is_bead(int frame, const Vec3& offset) {
    const int parent = scene_.frames[frame].parent;
    const Point start = survey_.at_start(offset);
    for (const Scene::Shape* shape : shapes_[parent]) {
      const bool round = shape->kind == Scene::Shape::Kind::ring || shape->kind == Scene::Shape::Kind::sphere;
      if (round && length(shape->pose.origin) == 0 &&
          std::abs(shape->sizes[0] - length(start)) <= exact_share * length(start))
        return true;
    }
    const Exprs coordinates = algebra::symbols_of(offset, algebra::tiers(algebra::Tier::position));
    const auto is_driven = [](const Vec3& row) {
      return !algebra::symbols_of(row, algebra::tiers(algebra::Tier::time)).empty();
    };
    if (coordinates.size() != 1 || scene_.frames[parent].mass > 0 ||
        std::ranges::none_of(survey_.axes(parent), is_driven))
      return false;
    const Point normal = cross(start, survey_.at_start(algebra::each(algebra::Derivative(coordinates[0]), offset)));
    return !are_parallel(survey_.start_pose(parent).vector(normal),
                         survey_.at_start(survey_.system.kinematics.pose(parent).w_WF));
  }

  /// Looks for a frame that this one keeps its distance from.
  bool hang(int frame, bool turns) {
    const model::Frame& own = survey_.model.frames[frame];
    if (own.parent == 0 && ++searches_ <= most_carrier_searches) {
      for (int other = frame - 1; other > 0 && other >= frame - most_carriers; --other) {
        if (scene_.frames[other].has_origin && hang_from(other, frame, turns)) return true;
      }
    }
    const Vec3 offset = survey_.resolve(own.at);
    if (!survey_.is_fixed(dot(offset, offset)) || is_bead(frame, offset)) return false;
    return swing(own.parent, frame, turns);
  }

  bool hang_from(int carrier, int frame, bool turns) {
    const Vec3 offset = survey_.origin(frame) - survey_.origin(carrier);
    if (!survey_.is_fixed(dot(offset, offset))) return false;
    if (!survey_.is_fixed(transpose(survey_.axes(carrier)) * offset)) return swing(carrier, frame, turns);
    if (attach(carrier, frame) && turns) pivot(frame);
    return true;
  }

  /// A ladder's middle keeps its distance from the corner, yet no bar joins them: a body must turn with its link.
  bool swing(int carrier, int frame, bool turns) {
    if (turns && !survey_.is_fixed(transpose(survey_.axes(frame)) * (survey_.origin(frame) - survey_.origin(carrier))))
      return false;
    scene_.links.push_back({{carrier}, {frame}});
    pivot(carrier);
    return true;
  }

  /// A particle may have any guide. A body that turns gets only a rail, since its origin need not touch anything.
  void guide(int frame) {
    const Scene::Frame& own = scene_.frames[frame];
    const bool massless = own.mass == 0 && shapes_[frame].empty() && !survey_.model.bodies.empty();
    const auto joins = [&](const Scene::Spring& spring) {
      return spring.from.frame == own.parent && spring.to.frame == frame;
    };
    const auto rolls = [&](const Scene::Place& contact) { return contact.frame == frame; };
    if (massless || (own.parent != 0 && std::ranges::any_of(scene_.springs, joins)) ||
        std::ranges::any_of(scene_.contacts, rolls) || ++walks_ > most_searched ||
        !members_read(survey_.model.frames[frame].at, model::Role::origin).empty())
      return;
    const std::optional<Scene::Guide> found = guide_of(survey_, frame);
    if (!found || (found->kind != Scene::Guide::Kind::line && survey_.turns(frame))) return;
    if (found->kind == Scene::Guide::Kind::plane && are_parallel(found->axis, basis(2))) return;  // any planar model's
    scene_.guides.push_back(*found);
    if (found->kind == Scene::Guide::Kind::circle) add_trunnions(*found);
  }

  /// A hoop that turns about a diameter is held at the ends of that, and not at its centre.
  void add_trunnions(const Scene::Guide& hoop) {
    const model::Rotation& rotation = survey_.model.frames[hoop.frame].rotate;
    if (rotation.size() != 1 || !pivots_.contains(hoop.frame) || length(hoop.origin) > exact_share * hoop.radius)
      return;
    const Point axis = survey_.at_start(survey_.resolve(rotation[0].axis));
    if (length(axis) == 0 || std::abs(dot(axis, hoop.axis)) > exact_share) return;
    std::erase_if(scene_.pivots, [&](const Scene::Pivot& pivot) { return pivot.frame == hoop.frame; });
    for (const double end : {-hoop.radius, hoop.radius})
      scene_.links.push_back({{hoop.frame, end * axis}, {hoop.frame, (trunnion_reach * end) * axis}});
  }

  Survey& survey_;
  Scene& scene_;
  Linkage linkage_;
  std::vector<int> roots_;  // of each frame, the first of those that are one rigid piece with it
  std::map<int, std::vector<const Scene::Shape*>> shapes_, welded_;  // by frame, and so far by root
  std::set<int> flexible_, pivots_;
  std::vector<Vec3> contacts_;
  int searches_ = 0, walks_ = 0;
};

}  // namespace

void find_joints(Survey& survey) {
  Joints joints(survey);
  for (int frame = 1; frame < isize(survey.scene.frames); ++frame) joints.add(frame);
  for (const model::Continuum& continuum : survey.model.continua) joints.add(continuum);
  joints.finish();
}

}  // namespace appell::drawing

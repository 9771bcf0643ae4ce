#include "api/scene_linkage.h"

namespace appell::drawing {
namespace {

/// A point lies on a piece if it is within this share of the piece's size.
constexpr double touching_share = 1e-3;

/// The frames of a joint of the library: its own, and those at its point on the parent's side and on the child's.
struct JointFrames {
  int own = 0, near = 0, far = 0;
};

std::vector<JointFrames> joint_frames(const Scene& scene) {
  std::map<std::string, int> by_name;
  for (int frame = 1; frame < isize(scene.frames); ++frame) by_name[scene.frames[frame].name] = frame;
  std::vector<JointFrames> joints;
  for (const auto& [name, frame] : by_name) {
    const auto near = by_name.find(name + ".near"), far = by_name.find(name + ".far");
    if (near != by_name.end() && far != by_name.end()) joints.push_back({frame, near->second, far->second});
  }
  return joints;
}

Point nearest_on_bar(const Point& from, const Point& to, const Point& point) {
  const Point along = to - from;
  const double share = from == to ? 0 : dot(point - from, along) / dot(along, along);
  return from + std::clamp(share, 0.0, 1.0) * along;
}

}  // namespace

void mark_drawing_origins(Survey& survey) {
  std::vector<Scene::Frame>& frames = survey.scene.frames;
  const std::vector<JointFrames> joints = joint_frames(survey.scene);
  if (joints.empty()) return;
  frames[0].has_origin = false;
  for (const JointFrames& joint : joints) frames[joint.own].has_origin = false;
  for (const model::Body& body : survey.model.bodies) {
    const model::Frame& own = survey.model.frames[body.frame];
    if (!frames[own.parent].has_origin && algebra::is_zero(own.at)) frames[body.frame].has_origin = false;
  }
}

Linkage::Linkage(Survey& survey) : survey_(survey), roots_(survey.scene.frames.size()) {
  const Scene& scene = survey.scene;
  const std::vector<JointFrames> joints = joint_frames(scene);
  if (joints.empty()) return;
  for (int frame = 1; frame < isize(roots_); ++frame) {
    const model::Frame& own = survey.model.frames[frame];
    roots_[frame] = !survey.is_fixed(survey.resolve(own.at)) || survey.turns(frame) ? frame : roots_[own.parent];
  }
  for (const JointFrames& joint : joints) {
    auxiliary_.insert({joint.own, joint.near, joint.far});
    if (roots_[joint.far] == joint.far) pieces_[joint.far].body = joint.far;
  }
  for (const Scene::Shape& shape : scene.shapes) {
    if (carries(shape.frame)) pieces_[roots_[shape.frame]].shapes.push_back(&shape);
  }
  for (int frame = 1; frame < isize(roots_); ++frame) {
    if (!carries(frame) || is_auxiliary(frame)) continue;
    const Scene::Frame& own = scene.frames[frame];
    Piece& piece = pieces_[roots_[frame]];
    const Scene::Pose pose = survey.start_pose(frame);
    if (own.mass > scene.frames[piece.body].mass) piece.body = frame;
    // A body with a shape shows its mass by that.
    if (std::ranges::count(piece.shapes, frame, &Scene::Shape::frame) > 0) continue;
    if (own.mass > 0 || (own.has_origin && !algebra::is_zero(survey.model.frames[frame].at)))
      piece.others.push_back(pose.point(own.com));
  }
  add_sides();
}

void Linkage::add_sides() {
  for (const Scene::Joint& joint : survey_.scene.joints) {
    for (const int side : {joint.other, joint.frame}) {
      auxiliary_.erase(side);
      if (carries(side)) pieces_[roots_[side]].joints.push_back(survey_.start_pose(side).origin);
    }
  }
}

void Linkage::reach(int carrier, int frame) {
  pieces_[roots_[carrier]].joints.push_back(survey_.start_pose(frame).origin);
}

/// The joints come first, each time the one that is nearest to what has been drawn, and then the other points.
void Linkage::draw(const Piece& piece) {
  std::vector<std::pair<Point, Point>> bars;
  const auto nearest = [&](const Point& point) {
    Points found;
    found.reserve(bars.size() + piece.shapes.size());
    for (const auto& [from, to] : bars) found.push_back(nearest_on_bar(from, to, point));
    for (int i = 0; i < isize(piece.shapes) && i < most_searched; ++i) {
      const Scene::Pose pose = survey_.start_pose(piece.shapes[i]->frame);
      found.push_back(pose.point(nearest_point(*piece.shapes[i], local_point(pose, point))));
    }
    return found.empty() ? point : std::ranges::min(found, {}, [&](const Point& each) { return length(each - point); });
  };
  for (Points left : {piece.joints, piece.others}) {
    left.resize(std::min(isize(left), most_searched));
    while (!left.empty()) {
      const auto next = std::ranges::min_element(left, {}, [&](const Point& p) { return length(nearest(p) - p); });
      const Point start = nearest(*next);
      bars.emplace_back(start, *next);
      left.erase(next);
    }
  }
  double size = 0;
  for (const auto& [from, to] : bars) size = std::max(size, length(to - bars[0].first));
  const Scene::Pose pose = survey_.start_pose(piece.body);
  for (const auto& [from, to] : bars) {
    if (length(to - from) > touching_share * size + exact_share * length(to))
      survey_.scene.links.push_back({{piece.body, local_point(pose, from)}, {piece.body, local_point(pose, to)}});
  }
}

void Linkage::draw() {
  using enum Scene::Joint::Kind;
  for (const auto& [root, piece] : pieces_) draw(piece);
  for (const Scene::Joint& joint : survey_.scene.joints) {
    if (joint.kind == slider || joint.kind == cylindrical || joint.kind == screw) continue;  // it has its rail
    for (const int side : {joint.other, joint.frame}) {
      if (roots_[side] == 0) survey_.scene.pivots.push_back({side, true});
    }
  }
}

}  // namespace appell::drawing

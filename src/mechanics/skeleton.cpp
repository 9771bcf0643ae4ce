#include "mechanics/skeleton.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace appell::mechanics {
namespace {

using namespace algebra;

constexpr double rounding = 2e-15;
constexpr double least_skew = 0.2;     // the sine between two axes; below it their common normal may lie far away
constexpr double least_offset = 1e-6;  // the sine between an axis and a direction that can tell where x points

bool is_literal(const Vec3& v) { return v[0].is_literal() && v[1].is_literal() && v[2].is_literal(); }
bool is_literal(const Mat3& m) { return is_literal(m[0]) && is_literal(m[1]) && is_literal(m[2]); }
bool is_literal(const Placement& X) { return is_literal(X.R_PF) && is_literal(X.p_PF); }
double length(const Vec3& v) { return std::hypot(v[0].literal(), v[1].literal(), v[2].literal()); }
Vec3 unit(const Vec3& v) { return v / real(length(v)); }
int zeros(const Vec3& v) { return static_cast<int>(std::count(v.begin(), v.end(), Expr(0))); }

/// A sum, which is 0 where numbers cancel but for rounding.
Expr net(std::initializer_list<Expr> terms) {
  Expr sum;
  double size = 0;
  for (const Expr term : terms) {
    sum += term;
    if (term.is_literal()) size += std::abs(term.literal());
  }
  return sum.op() == Op::real && std::abs(sum.literal()) < rounding * size ? 0 : sum;
}
Vec3 net(const Vec3& a, const Vec3& b) { return {net({a[0], b[0]}), net({a[1], b[1]}), net({a[2], b[2]})}; }
Mat3 net(const Mat3& a, const Mat3& b) { return {net(a[0], b[0]), net(a[1], b[1]), net(a[2], b[2])}; }
Expr net_dot(const Vec3& a, const Vec3& b) { return net({a[0] * b[0], a[1] * b[1], a[2] * b[2]}); }
Vec3 times(const Mat3& R, const Vec3& v) { return {net_dot(R[0], v), net_dot(R[1], v), net_dot(R[2], v)}; }
Mat3 times(const Mat3& a, const Mat3& b) {
  if (a == identity() || b == identity()) return a == identity() ? b : a;
  const Mat3 columns = transpose(b);
  return {times(columns, a[0]), times(columns, a[1]), times(columns, a[2])};
}
/// The part of v across a unit axis.
Vec3 across(const Vec3& v, const Vec3& axis) { return net(v, -(net_dot(v, axis) * axis)); }

/// A rotation whose entries within rounding of 0 or ±1 are just that.
Mat3 squared_up(const Mat3& R) {
  const auto entry = [](Expr e) {
    if (e.op() != Op::real) return e;
    const double whole = std::round(e.literal());
    return std::abs(e.literal() - whole) < rounding ? real(whole + 0.0) : e;
  };
  return each(entry, R);
}

Placement operator*(const Placement& a, const Placement& b) {
  return {squared_up(times(a.R_PF, b.R_PF)), net(a.p_PF, times(a.R_PF, b.p_PF))};
}
Placement inverse(const Placement& X) { return {transpose(X.R_PF), -times(transpose(X.R_PF), X.p_PF)}; }

/// Adds a frame's inertia to its parent's.
void add(RigidInertia& sum, const Placement& X, const RigidInertia& rigid_inertia) {
  const Vec3 h = times(X.R_PF, rigid_inertia.moment), shifted = net(h, rigid_inertia.mass * X.p_PF);
  const Mat3 P = skew(X.p_PF), turned = times(times(X.R_PF, rigid_inertia.rotational), transpose(X.R_PF));
  const Mat3 I = net(sum.rotational, net(turned, net(times(P, skew(-shifted)), times(skew(-h), P))));
  sum.mass += rigid_inertia.mass;
  sum.moment = net(sum.moment, shifted);
  for (int i = 0; i < 9; ++i) sum.rotational[i / 3][i % 3] = I[std::min(i / 3, i % 3)][std::max(i / 3, i % 3)];
}

Mat3 turn(int k, Expr c, Expr s) {
  const int i = (k + 1) % 3, j = (k + 2) % 3;
  Mat3 R = identity();
  R[i][i] = R[j][j] = c;
  R[j][i] = s;
  R[i][j] = -s;
  return squared_up(R);
}

/// A placement in numbers as turns about z, x and z, with the shift where it has the most zeros.
std::vector<Placement> elementary_steps(const Placement& X) {
  const Vec3 z = column(X.R_PF, 2);
  const Expr sine = real(std::copysign(std::hypot(z[0].literal(), z[1].literal()), -z[1].literal()));
  const Mat3 first = sine.is_zero() ? identity() : turn(2, -z[1] / sine, z[0] / sine), second = turn(0, z[2], sine);
  const Mat3 rest = times(transpose(times(first, second)), X.R_PF);
  std::vector<Placement> steps = {{first, {}}, {second, {}}, {turn(2, rest[0][0], rest[1][0]), {}}};
  Vec3 p = X.p_PF, best = p;
  int place = 0;
  for (int i = 0; i < 2; ++i) {
    p = times(transpose(steps[i].R_PF), p);
    if (zeros(p) > zeros(best)) std::tie(best, place) = std::pair(p, i + 1);
  }
  steps.insert(steps.begin() + place, {identity(), best});
  return steps;
}

/// With `SteadyMotion`, this took a UR5 from 1,042 operations to 535, and a Solo-12 on a fixed base from 1,960 to 746.
class Builder {
 public:
  explicit Builder(System& system) : system_(system), computing_(system.resolution.purpose == Purpose::computing) {
    merge_links();
    for (int i = isize(parts_) - 1; i > 0; --i) choose_frame(i);
    for (int i = 1; i < isize(parts_); ++i) move_to_frame(i);
    for (int i = 1; i < isize(parts_); ++i) {
      const int inner = segments[i].parent;
      segments[i].in_gimbal = parts_[i].hinge && is_bare_ring(inner) && is_bare_ring(segments[inner].parent);
    }
    for (int i = isize(parts_) - 1; i > 0; --i) measure(i);
    for (int i = isize(parts_) - 1; i > 0; --i) regroup(i);
    for (int i = 1; i < isize(parts_); ++i) lay_steps(i);
  }

  std::vector<Segment> segments{1};

 private:
  /// What is known of a segment while it is drawn.
  struct Part {
    Placement X_PJ;  ///< of its joint, in its parent
    Link joint;
    std::optional<model::Turn> hinge;  ///< the joint, if that is a turn about an axis given in numbers
    Placement frame;                   ///< the one chosen, in the model's
    bool pinned = false;               ///< whether a child decides where on its axis the origin lies
    int size = 1, largest_child = 0;   ///< how many segments it carries, and the child that carries the most
  };

  [[nodiscard]] std::map<Mat3, model::Turn> hinges() const {
    std::map<Mat3, model::Turn> found;
    const auto resolve = [&](Expr e) { return system_.kinematics.resolve(e); };
    for (const model::Frame& frame : system_.model.frames) {
      for (const model::Turn& given : frame.rotate) {
        if (!computing_ || given.kind != model::Turn::Kind::about_axis) continue;
        const model::Turn hinge = model::turn_about(each(resolve, given.axis), resolve(given.angle));
        if (is_literal(hinge.axis) && !hinge.angle.is_literal()) found.emplace(hinge.R, hinge);
      }
    }
    return found;
  }

  int add_segment(int parent, const Placement& X_PJ, const Link& joint) {
    segments.emplace_back().parent = parent;
    parts_.push_back({X_PJ, joint, {}, {}});
    return isize(parts_) - 1;
  }

  void merge_links() {
    const std::vector<Link>& links = system_.kinematics.links();
    const std::map<Mat3, model::Turn> turns = hinges();
    std::vector<std::pair<int, Placement>> homes(links.size());  // each link's segment, and its place there
    for (int i = 1; i < isize(links); ++i) {
      const Link& link = links[i];
      const auto& [parent, X_PJ] = homes[link.parent];
      if (is_zero(link.relative.linear) && is_zero(link.relative.angular)) {
        homes[i] = {parent, X_PJ * Placement{link.R_PL, link.p_PL}};
        continue;
      }
      homes[i].first = add_segment(parent, X_PJ, link);
      if (const auto found = turns.find(link.R_PL); found != turns.end()) parts_.back().hinge = found->second;
    }
    for (const MassElement& element : system_.elements) {
      const auto& [home, X_PJ] = homes[element.link(system_.kinematics)];
      const Inertia I = Inertia::of(element.M);
      const RigidInertia rigid_inertia{
          I.mass[0][0], {I.coupling[1][2], I.coupling[2][0], I.coupling[0][1]}, I.rotational};
      // An element may also change its shape with time alone.
      if (element.has_own_velocities() || !element.distribution || element.distribution->points.size() == 1) {
        Segment& own = segments[add_segment(home, X_PJ, {})];
        own.element = &element;
        own.rigid_inertia = rigid_inertia;
      } else {
        add(segments[home].rigid_inertia, X_PJ, rigid_inertia);
      }
    }
  }

  /// Takes x towards the next joint, or else towards the centre of mass.
  void choose_frame(int i) {
    Part &part = parts_[i], &parent = parts_[segments[i].parent];
    parent.size += part.size;
    if (parent.largest_child == 0 || part.size >= parts_[parent.largest_child].size) parent.largest_child = i;
    if (!part.hinge) return;
    const Vec3 z = part.hinge->axis;
    Vec3 towards = segments[i].rigid_inertia.moment;
    Mat3 axes = identity();
    if (const Part& largest_child = parts_[part.largest_child];
        part.largest_child != 0 && is_literal(largest_child.X_PJ)) {
      const Placement next = largest_child.X_PJ * largest_child.frame;
      axes = transpose(next.R_PF);
      const Vec3 normal = times(skew(z), axes[2]);
      const bool askew = largest_child.hinge && length(normal) > least_skew;
      towards = askew ? normal : largest_child.hinge ? next.p_PF : Vec3{};
      const Expr along =
          askew ? net_dot(times(skew(next.p_PF), axes[2]), normal) / dot(normal, normal) : net_dot(next.p_PF, z);
      part.pinned = askew || largest_child.pinned || !largest_child.hinge;
      if (part.pinned) part.frame.p_PF = along * z;
    }
    if (!is_literal(towards) || !(length(across(towards, z)) > least_offset * length(towards))) {
      towards = *std::min_element(axes.begin(), axes.end(), [&](const Vec3& a, const Vec3& b) {
        return std::abs(dot(a, z).literal()) < std::abs(dot(b, z).literal());
      });
    }
    const Vec3 x = unit(across(unit(across(towards, z)), z));  // twice, for what the first leaves of z
    part.frame.R_PF = squared_up(transpose({x, times(skew(z), x), z}));
  }

  void move_to_frame(int i) {
    Part& part = parts_[i];
    part.X_PJ = inverse(parts_[segments[i].parent].frame) * part.X_PJ;
    if (!part.hinge) return;
    if (!part.pinned && segments[i].parent != 0 && is_literal(part.X_PJ)) {
      const Vec3 z = part.hinge->axis;
      part.frame.p_PF = net_dot(inverse(part.X_PJ).p_PF, z) * z;
    }
    part.X_PJ = part.X_PJ * part.frame;
    add(segments[i].rigid_inertia, inverse(part.frame), std::exchange(segments[i].rigid_inertia, {}));
  }

  [[nodiscard]] bool is_bare_ring(int i) const {
    const RigidInertia& own = segments[i].rigid_inertia;
    return parts_[i].hinge && own.mass.is_zero() && own.rotational == Mat3{};
  }

  void measure(int i) {
    Segment &segment = segments[i], &parent = segments[segment.parent];
    const Mat3& I = segment.rigid_inertia.rotational;
    const Expr m = segment.carried_mass += segment.rigid_inertia.mass;
    const Expr J = segment.carried_inertia += I[0][0] + I[1][1] + I[2][2];
    const Vec3 p = parts_[i].X_PJ.p_PF + parts_[i].X_PJ.R_PF * parts_[i].joint.p_PL;
    const Expr shifted = 2 * m * dot(p, p);
    parent.carried_mass += m;
    parent.carried_inertia += J + shifted + 2 * sqrt(make(Op::abs, {J * shifted}));
    if (segment.element != nullptr) segment.rigid_inertia = {};
  }

  /// A hinge cannot move what is symmetric about its axis, nor a slide a rotational inertia.
  void regroup(int i) {
    const Part& part = parts_[i];
    RigidInertia &own = segments[i].rigid_inertia, still;
    if (segments[i].in_gimbal) return;
    if (!is_literal(part.X_PJ) || !own.mass.is_literal() || !is_literal(own.moment) || !is_literal(own.rotational))
      return;
    if (part.hinge) {
      still = {own.mass, {0, 0, own.moment[2]}, diagonal({own.rotational[1][1], own.rotational[1][1], 0})};
    } else if (part.joint.R_PL == identity()) {
      still.rotational = own.rotational;
    }
    own = {own.mass - still.mass, own.moment - still.moment, net(own.rotational, Mat3{} - still.rotational)};
    add(segments[segments[i].parent].rigid_inertia, part.X_PJ, still);
  }

  void lay_steps(int i) {
    const Part& part = parts_[i];
    Segment& segment = segments[i];
    const bool in_numbers = computing_ && is_literal(part.X_PJ);
    segment.steps = in_numbers ? elementary_steps(part.X_PJ)
                               : std::vector<Placement>{{identity(), part.X_PJ.p_PF}, {part.X_PJ.R_PF, {}}};
    if (part.hinge) {
      Expr angle = part.hinge->angle;
      if (const Mat3 last = segment.steps.back().R_PF; in_numbers && zeros(last[0]) < 2) {
        angle += real(std::atan2(last[1][0].literal(), last[0][0].literal()));
        segment.steps.pop_back();
      }
      segment.steps.push_back({turn(2, cos(angle), sin(angle)), {}});
      segment.relative.angular[2] = system_.kinematics.rate(part.hinge->angle);
    } else {
      segment.steps.push_back({part.joint.R_PL, part.joint.p_PL});
      segment.relative = part.joint.relative;
    }
    std::erase_if(segment.steps, [](const Placement& step) { return step.R_PF == identity() && is_zero(step.p_PF); });
  }

  System& system_;
  bool computing_;
  std::vector<Part> parts_{1};
};

}  // namespace

std::vector<Segment> skeleton_of(System& system) { return Builder(system).segments; }

}  // namespace appell::mechanics

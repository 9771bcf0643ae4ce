// Walks along whatever a frame's origin is confined to, and then recognizes the figure.
#include <numbers>

#include "api/scene_survey.h"

namespace appell::drawing {
namespace {

constexpr int walk_steps = 24, surface_rays = 12, steps_between_rings = 4, most_corrections = 12, most_halvings = 8;
/// How far a walk goes, over the frame's distance from its parent.
constexpr double curve_reach = 3, surface_reach = 1.5;
/// A point is on its constraints once a correction is below this share of a step.
constexpr double settled_share = 1e-9;

/// A place that is a function of up to three coordinates, which constraints may tie. Their values make a `Point`.
class Manifold {
 public:
  Manifold(const Survey& survey, const Vec3& place, Exprs coordinates, Exprs constraints)
      : start_(survey.start_values),
        place_(place),
        coordinates_(std::move(coordinates)),
        constraints_(std::move(constraints)),
        slopes_(algebra::jacobian({place.begin(), place.end()}, coordinates_)),
        normals_(algebra::jacobian(constraints_, coordinates_)) {}

  /// A change of the coordinates, and the unit shift that it makes.
  struct Tangent {
    Point change, shift;
  };

  [[nodiscard]] Point start() const {
    Point q{};
    std::ranges::transform(coordinates_, q.begin(), start_);
    return q;
  }

  [[nodiscard]] Point place(const Point& q) const {
    algebra::Evaluator value = at(q);
    return {value(place_[0]), value(place_[1]), value(place_[2])};
  }

  /// Their shifts are at right angles.
  [[nodiscard]] std::vector<Tangent> tangents(const Point& q) const {
    algebra::Evaluator value = at(q);
    const Points slopes = {row(value, slopes_[0]), row(value, slopes_[1]), row(value, slopes_[2])};
    const auto shift_of = [&](const Point& d) {
      return Point{dot(slopes[0], d), dot(slopes[1], d), dot(slopes[2], d)};
    };
    const Points barred = normals(value).first;
    std::vector<Tangent> result;
    for (int i = 0; i < isize(coordinates_); ++i) {
      Point change = basis(i);
      for (const Point& normal : barred) change = change - dot(change, normal) * normal;
      for (const Tangent& other : result) change = change - dot(shift_of(change), other.shift) * other.change;
      const double size = length(shift_of(change));
      if (size > exact_share * length(shift_of(basis(i))) && length(change) > exact_share)
        result.push_back({(1 / size) * change, unit(shift_of(change))});
    }
    return result;
  }

  /// The places on a way from the start that is as straight as can be. It ends early where the formulas do.
  [[nodiscard]] Points walk(Point heading, double step) const {
    Point q = start();
    Points way = {place(q)};
    while (isize(way) <= walk_steps) {
      Point change{};
      for (const Tangent& tangent : tangents(q)) change = change + step * dot(heading, tangent.shift) * tangent.change;
      std::optional<Point> next;
      for (int tries = 0; !next && tries < most_halvings; ++tries, change = 0.5 * change) {
        next = settled(q + change, settled_share * length(change));
        if (next && !(length(place(*next) - way.back()) < 2 * step)) next.reset();
      }
      if (!next) break;
      q = *next;
      heading = unit(place(q) - way.back());
      way.push_back(place(q));
    }
    return way;
  }

  /// Of two free coordinates, the lines on which one is constant. An angle goes all the way round.
  [[nodiscard]] std::vector<Points> coordinate_lines(double reach) const {
    const Point q = start();
    algebra::Evaluator value = at(q);
    Point spans{};
    for (int i = 0; i < 2; ++i) {
      const double slope = std::hypot(value(slopes_[0][i]), value(slopes_[1][i]), value(slopes_[2][i]));
      const bool is_angle = length(place(q + 2 * std::numbers::pi * basis(i)) - place(q)) <= exact_share * reach;
      spans[i] = is_angle ? 2 * std::numbers::pi : 2 * reach / slope;
    }
    std::vector<Points> lines;
    for (int i = 0; i < 2; ++i) {
      for (int line = 0; line <= surface_rays; ++line) {
        Points& points = lines.emplace_back();
        for (int k = 0; k <= walk_steps; ++k) {
          const Point p = place(q + spans[i] * (1.0 * line / surface_rays - 0.5) * basis(i) +
                                spans[1 - i] * (1.0 * k / walk_steps - 0.5) * basis(1 - i));
          if (std::isfinite(length(p))) points.push_back(p);
        }
      }
    }
    return lines;
  }

 private:
  [[nodiscard]] algebra::Evaluator at(const Point& q) const {
    return algebra::Evaluator([this, q](Expr symbol) {
      const auto found = std::ranges::find(coordinates_, symbol);
      return found == coordinates_.end() ? start_(symbol) : q[found - coordinates_.begin()];
    });
  }

  static Point row(algebra::Evaluator& value, const Exprs& entries) {
    Point result{};
    std::ranges::transform(entries, result.begin(), std::ref(value));
    return result;
  }

  /// Unit normals of the constraints at right angles, and Newton's correction of the coordinates.
  std::pair<Points, Point> normals(algebra::Evaluator& value) const {
    Points units;
    Point correction{};
    for (int k = 0; k < isize(constraints_); ++k) {
      const Point gradient = row(value, normals_[k]);
      Point fresh = gradient;
      for (const Point& other : units) fresh = fresh - dot(fresh, other) * other;
      if (length(fresh) <= exact_share * length(gradient)) continue;
      correction = correction - (value(constraints_[k]) + dot(gradient, correction)) / length(fresh) * unit(fresh);
      units.push_back(unit(fresh));
    }
    return {units, correction};
  }

  [[nodiscard]] std::optional<Point> settled(Point q, double tolerance) const {
    for (int i = 0; i < most_corrections; ++i) {
      algebra::Evaluator value = at(q);
      const Point correction = normals(value).second;
      q = q + correction;
      if (length(correction) <= tolerance) return q;
    }
    return std::nullopt;
  }

  algebra::Values start_;
  Vec3 place_;
  Exprs coordinates_, constraints_;
  algebra::ExprMatrix slopes_, normals_;
};

/// The rays, and rings that join them.
std::vector<Points> net_of(std::vector<Points> rays) {
  for (int step = steps_between_rings; step <= walk_steps; step += steps_between_rings) {
    Points ring;
    for (int k = 0; k <= surface_rays && step < isize(rays[k % surface_rays]); ++k)
      ring.push_back(rays[k % surface_rays][step]);
    rays.push_back(ring);
  }
  return rays;
}

}  // namespace

std::optional<Scene::Guide> guide_of(Survey& survey, int frame) {
  using enum algebra::Tier;
  constexpr algebra::Tiers moving = algebra::all_tiers & ~algebra::tiers(parameter, bound, branch);
  const Vec3 place = survey.resolve(survey.model.frames[frame].at);
  const Exprs coordinates = algebra::symbols_of(place, moving);
  const auto is_plain = [](Expr e) { return model::role_of(e) == model::Role::coordinate; };
  if (coordinates.size() > 3 || !std::ranges::all_of(coordinates, is_plain)) return std::nullopt;
  Exprs constraints;
  for (const mechanics::Row& row : survey.system.rows) {
    if (row.order > 0 || !algebra::depends_on(row.f, coordinates)) continue;
    const auto is_ours = [&](Expr e) { return algebra::contains(coordinates, e); };
    if (std::ranges::all_of(algebra::symbols_of(row.f, moving), is_ours)) constraints.push_back(row.f);
  }

  const Manifold manifold(survey, place, coordinates, constraints);
  const std::vector<Manifold::Tangent> tangents = manifold.tangents(manifold.start());
  const bool surface = tangents.size() == 2;
  if (tangents.size() != 1 && !surface) return std::nullopt;
  const double distance = length(survey.at_start(place));
  const double step = (surface ? surface_reach : curve_reach) * (distance > 0 ? distance : 1) / walk_steps;
  std::vector<Points> rays(surface ? surface_rays : 2);
  Points all;
  for (int k = 0; k < isize(rays); ++k) {
    const double angle = 2 * std::numbers::pi * k / isize(rays);
    rays[k] = manifold.walk(unit(std::cos(angle) * tangents[0].shift + std::sin(angle) * tangents.back().shift), step);
    algebra::append(all, rays[k]);
  }
  if (isize(all) <= walk_steps) return std::nullopt;
  Scene::Guide guide = figure_through(all, surface).value_or(Scene::Guide{0, 0, Scene::Guide::Kind::lines});
  if (guide.kind == Scene::Guide::Kind::lines)
    guide.lines = !surface                  ? rays
                  : coordinates.size() == 2 ? manifold.coordinate_lines(step * walk_steps / 2)
                                            : net_of(rays);
  guide.frame = survey.model.frames[frame].parent;
  guide.rider = frame;
  return guide;
}

}  // namespace appell::drawing

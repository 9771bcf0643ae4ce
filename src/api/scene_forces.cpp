// The forces that can be drawn: springs, dampers, and the outputs that are forces.
#include "algebra/table.h"
#include "api/scene_survey.h"

namespace appell::drawing {
namespace {

/// A road has so many points along its table, and goes on at each end for so many times that length.
constexpr int road_points = 200;
constexpr double road_margin = 10;
/// One that repeats is drawn for so many periods to each side of the start.
constexpr int road_periods = 10;

/// What is squared in these terms, other than a parameter.
Exprs squared_parts(Survey& survey, const std::vector<model::Quantity>& terms) {
  Exprs parts;
  for (int i = 0; i < isize(terms) && i < most_searched; ++i) {
    for (const Expr node : algebra::nodes_of(terms[i].values)) {
      if (node.op() != algebra::Op::pow || node.arg(1) != Expr(2) || isize(parts) == most_searched) continue;
      if (const Expr part = survey.resolve(node.arg(0)); !survey.is_fixed(part)) parts.push_back(part);
    }
  }
  return parts;
}

/// If the stretch is a body's height less a table of how far it has come, draws that road and the spring on it.
void add_road(Survey& survey, int frame, Expr stretch) {
  if (stretch.op() != algebra::Op::sub) return;
  const int side = stretch.arg(0).op() == algebra::Op::table ? 0 : 1;
  const Expr profile = stretch.arg(side);
  if (profile.op() != algebra::Op::table) return;
  const Vec3 origin = survey.place(frame);
  const auto axis_of = [&](Expr e) {
    return static_cast<int>(std::ranges::find_if(origin, [&](Expr x) { return survey.is_fixed(x - e); }) -
                            origin.begin());
  };
  const int ahead = axis_of(profile.arg(0)), up = axis_of(stretch.arg(1 - side));
  const algebra::Lookup lookup = algebra::Lookup::of(profile.node());
  if (ahead == 3 || up == 3 || ahead == up || lookup.order != 0) return;

  const algebra::Table& table = *lookup.table;
  const double width = table.span() * (table.periodic ? 2 * road_periods : 1),
               margin = table.periodic ? 0 : road_margin;
  const double first = table.periodic ? survey.at_start(profile.arg(0)) - width / 2 : table.knots.front();
  const int points = road_points * (table.periodic ? road_periods : 1);
  const Point start = survey.at_start(origin);
  Points road(points + 2, start);
  for (int k = 0; k < isize(road); ++k) {
    const double share = k == 0 ? -margin : k > points ? 1 + margin : (k - 1.0) / (points - 1);
    road[k][ahead] += first + share * width - survey.at_start(profile.arg(0));
    road[k][up] = table.at(first + share * width);
  }
  survey.scene.guides.push_back({0, frame, Scene::Guide::Kind::lines, {}, {}, 0, {road}});
  Vec3 foot = origin;
  foot[up] = profile;
  const Scene::Frame& body = survey.scene.frames[frame];
  survey.scene.springs.push_back({{0, {}, survey.record(foot)}, {frame, body.has_origin ? Point() : body.com}});
}

/// Draws a spring or a damper between two frames that part along one line, if a square is of that distance or its rate.
void add_coupling(Survey& survey, int from, int to, const Vec3& offset, const Exprs& stretches, const Exprs& rates) {
  const std::vector<Column> columns = survey.sampled(offset);
  const auto sample = [&](int k) { return Point{columns[0][k], columns[1][k], columns[2][k]}; };
  const auto joins = [&](const Scene::Spring& other) {
    return std::minmax(other.from.frame, other.to.frame) == std::minmax(from, to);
  };
  if (sample(0) == sample(1) || !are_parallel(sample(0), sample(1)) || std::ranges::any_of(survey.scene.springs, joins))
    return;
  const auto measure = [&](const Exprs& parts, const std::vector<Column>& by) {
    return std::ranges::any_of(parts, [&](Expr part) { return exact_fit(survey.sampled(part), by).has_value(); });
  };
  const bool elastic = measure(stretches, columns);
  const bool damped = !rates.empty() && measure(rates, survey.sampled(survey.system.kinematics.rates(offset)));
  if (elastic || damped) survey.scene.springs.push_back({{from}, {to}, elastic, damped});
}

/// Where a constraint on one frame acts, and its force, which is −λ times the gradient.
std::optional<std::pair<Vec3, Vec3>> constraint_force(Survey& survey, const model::Constraint& constraint) {
  const Exprs places = members_read(constraint.values, model::Role::origin);
  const Exprs speeds = members_read(constraint.values, model::Role::origin, 1);
  const Exprs& read = speeds.empty() ? places : speeds;
  if (read.empty()) return std::nullopt;
  const int frame = read[0].symbol().tag.index;
  const Exprs slopes = algebra::weighted_gradient(constraint.values, constraint.multipliers, read);
  Vec3 force;
  for (int k = 0; k < isize(read); ++k) {
    if (read[k].symbol().tag.index == frame) force[read[k].symbol().tag.part] = -survey.resolve(slopes[k]);
  }
  for (const Scene::Place& contact : survey.scene.contacts) {
    if (contact.frame == frame && !speeds.empty()) return std::pair(survey.vectors[contact.moving], force);
  }
  // For n·(origin + R r), the slope by R[i][j] is n[i] r[j].
  const Expr row = constraint.values[0];
  const Expr weight = algebra::Derivative(read[0])(row);
  Vec3 arm;
  for (const Expr entry : members_read({&row, 1}, model::Role::axes)) {
    const algebra::Tag tag = entry.symbol().tag;
    if (speeds.empty() && tag.index == frame && tag.part / 3 == read[0].symbol().tag.part)
      arm[tag.part % 3] = survey.resolve(algebra::ratio(algebra::Derivative(entry)(row), weight));
  }
  return std::pair(survey.origin(frame) + survey.axes(frame) * arm, force);
}

/// Where an output acts and its force, if it is a joint's reaction, an applied force or a constraint's multiplier.
std::optional<std::pair<Vec3, Vec3>> force_of(Survey& survey, const Exprs& values) {
  const auto is_up_to_sign = [&](const Exprs& others) {
    return values == others || values == algebra::each([](Expr e) { return -e; }, others);
  };
  for (const model::Constraint& constraint : survey.model.constraints) {
    if (is_up_to_sign(constraint.multipliers)) return constraint_force(survey, constraint);
  }
  if (values.size() != 3) return std::nullopt;
  const Vec3 vector = {values[0], values[1], values[2]};
  const auto is_reaction = [](Expr e) {
    return e.op() == algebra::Op::symbol && model::role_of(e) == model::Role::reaction;
  };
  // That of a joint which closes a loop is the opposite of a frame's.
  for (const Vec3& each : {vector, -vector}) {
    if (std::ranges::all_of(each, is_reaction) && each[0].symbol().tag.part == 0)
      return std::pair(survey.place(each[0].symbol().tag.index), survey.resolve(vector));
  }
  constexpr std::size_t wrench = 6;  // a force, then its moment about the frame's origin
  for (const model::Load& load : survey.model.loads) {
    if (load.efforts.size() < wrench || load.flows[0].op() != algebra::Op::symbol ||
        !std::equal(values.begin(), values.end(), load.efforts.begin()))
      continue;
    const Vec3 force = survey.resolve(vector),
               moment = survey.resolve({load.efforts[3], load.efforts[4], load.efforts[5]});
    // The point of its line that is nearest to the body.
    const int frame = load.flows[0].symbol().tag.index;
    const Vec3 place = survey.place(frame), about_place = moment - cross(place - survey.origin(frame), force);
    return std::pair(place + algebra::ratio(1, dot(force, force)) * cross(force, about_place), force);
  }
  return std::nullopt;
}

}  // namespace

void find_springs(Survey& survey) {
  for (const model::Spring& spring : survey.model.springs)
    survey.scene.springs.push_back({{spring.from}, {spring.to}, spring.elastic || !spring.damped, spring.damped});
  const Exprs stretches = squared_parts(survey, survey.model.potentials);
  const Exprs rates = squared_parts(survey, survey.model.dissipations);
  if (stretches.empty() && rates.empty()) return;
  int before = 0;
  for (const int frame : survey.bodies) {
    for (const Expr stretch : stretches) add_road(survey, frame, stretch);
    if (!survey.scene.frames[frame].has_origin) continue;
    const model::Frame& own = survey.model.frames[frame];
    add_coupling(survey, own.parent, frame, survey.resolve(own.at), stretches, rates);
    if (before != own.parent && own.parent == 0)
      add_coupling(survey, before, frame, survey.origin(frame) - survey.origin(before), stretches, rates);
    before = frame;
  }
}

void find_arrows(Survey& survey) {
  for (const model::Quantity& output : survey.model.outputs) {
    if (isize(survey.scene.arrows) == most_searched) return;
    if (const auto found = force_of(survey, output.values))
      survey.scene.arrows.push_back({output.name, {0, {}, survey.record(found->first)}, survey.record(found->second)});
  }
}

}  // namespace appell::drawing

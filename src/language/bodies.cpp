#include "language/bodies.h"

#include <fmt/core.h>

#include <algorithm>

#include "algebra/evaluate.h"
#include "language/frozen.h"

namespace appell::language {

using namespace algebra;

namespace {

// What the theory neglects is about 5% at these: a cantilever whose tip has turned so far sags 4% less than it says.
constexpr double max_turn = 0.3, max_strain = 0.05;

int declare_frame(const Statement& statement, const Keys& keys, const std::string& name, Scope& scope,
                  model::Model& model) {
  model::Frame frame = read_frame(keys, name, statement.span);
  model.frames.push_back(std::move(frame));
  scope.declare(name, Reference{Reference::Kind::frame, isize(model.frames) - 1}, statement.name.value().span);
  return isize(model.frames) - 1;
}

}  // namespace

Body::Body(const Statement& statement, const Keys& keys, Scope& scope, model::Model& model,
           std::set<std::string>& frozen)
    : name(scope.full_name(statement.name.value())),
      span(statement.span),
      frame(declare_frame(statement, keys, name, scope, model)),
      index(isize(model.flexibles)),
      scope_(scope),
      model_(model),
      damping_(keys.has("damping") ? positive(keys, "damping", true) : 0),
      frozen_(frozen) {
  model.flexibles.emplace_back().frame = frame;
  const Vec3 com = deferred_vector("com", [this] { return model_.flexibles[index].points[0].position; });
  model.flexibles[index].points = {{0, com, {}}};
}

void Body::finish(const Loaded& loaded) {
  reduce(loaded);
  is_reduced_ = true;
  for (const auto& [first, values] : waiting_) std::ranges::copy(values(), model_.deferred.begin() + first);
}

Matrix Body::inertia() {
  const Exprs entries = deferred("inertia", 9, [this] {
    const model::Flexible& body = model_.flexibles[index];
    Mat3 sum = body.inertia;
    for (const model::Flexible::Point& point : std::span(body.points).subspan(1))
      sum = sum - point.weight * (skew(point.position) * skew(point.position));
    Exprs all;
    for (const Vec3& row : sum) append(all, row);
    return all;
  });
  Mat3 matrix;
  for (int i = 0; i < isize(entries); ++i) matrix[i / 3][i % 3] = entries[i];
  return Matrix::of(matrix);
}

std::optional<Value> Body::member(const Syntax& use) {
  if (use.kind == Syntax::Kind::member && use.text == "inertia") return inertia();
  if (use.kind == Syntax::Kind::member && use.text == "mass")
    return deferred("mass", 1, [this] { return Exprs{model_.flexibles[index].points[0].weight}; })[0];
  if (use.text != "eta[]" && use.text != "eta") {
    std::vector<std::string> known = frame_member_names();
    if (std::count(known.begin(), known.end(), use.text) > 0) return std::nullopt;
    if (std::optional<Value> own = own_member(use)) return own;
    const std::vector<std::string> more = own_names();
    if (std::count(more.begin(), more.end(), use.text) > 0)
      throw Error(fmt::format("'{}' is not a function", use.text), "leave out the brackets");
    append(known, more);
    throw Error(fmt::format("'{}' has no member '{}'", name, use.text),
                text::suggestion(use.text, known, "besides those of a frame it has eta, " + text::listed(more)));
  }
  const long k = use.text == "eta" ? 0 : scope_.evaluate(use.args[1], as_whole, "an index");
  if (k >= 1 && k <= isize(eta_)) return eta_[k - 1];
  throw Error(fmt::format("'{}' has no such coordinate", name),
              eta_.empty() ? "it is rigid" : fmt::format("write {0}.eta[1] to {0}.eta[{1}]", name, eta_.size()));
}

Expr Body::positive(const Keys& keys, const std::string& key, bool or_zero) {
  const Expr value = keys.get(key, as_scalar);
  const bool stiffness = key == "EA" || key == "EIy" || key == "EIz" || key == "GJ";
  model_.bounds.push_back({keys.syntax(key).span, fmt::format("the '{}' of '{}'", key, name), value, value, !or_zero,
                           or_zero     ? "give a finite number, 0 or more"
                           : stiffness ? "give a finite number above 0, or leave it out to make the beam rigid that way"
                                       : "give a finite number above 0"});
  if (!value.reads(all_tiers & ~tiers(Tier::parameter, Tier::branch))) return value;
  throw model_.sources.error(keys.syntax(key).span, fmt::format("the '{}' of '{}' may not vary", key, name),
                             "write it in parameters alone");
}

int Body::count(const Keys& keys, const std::string& key, int usual, int least, int most) {
  const long given = keys.has(key) ? keys.get(key, as_whole) : usual;
  if (given >= least && given <= most) return static_cast<int>(given);
  throw model_.sources.error(keys.syntax(key).span,
                             given > most ? fmt::format("'{}' is past the limit of {} {}", name, most, key)
                                          : fmt::format("'{}' cannot have {} {}", name, given, key),
                             fmt::format("give from {} to {}", least, most));
}

void Body::add_coordinates(int count) {
  while (isize(eta_) < count)
    eta_.push_back(add_coordinate(model_, fmt::format("{}.eta[{}]", name, eta_.size() + 1), span));
}

const Syntax& Body::argument(const Syntax& use, const std::string& example) const {
  if (use.kind == Syntax::Kind::method && use.args.size() == 2) return use.args[1];
  throw Error(fmt::format("'{}' takes one argument", use.text),
              fmt::format("write {}.{}({})", name, use.text, example));
}

std::optional<double> Body::frozen_value(Expr e) {
  return frozen_number(e, model_, fmt::format("the shapes of '{}'", name), frozen_);
}

Exprs Body::deferred(const std::string& member, int count, const std::function<Exprs()>& values) {
  if (is_reduced_) return values();
  const int first = isize(model_.deferred);
  model_.deferred.resize(first + count);
  waiting_[first] = values;
  Exprs symbols;
  for (int i = first; i < first + count; ++i) {
    deferred_.push_back(i);
    symbols.push_back(scope_.members().waiting(model::Role::deferred, i, 0, name + "." + member));
  }
  return symbols;
}

Vec3 Body::deferred_vector(const std::string& member, const std::function<Vec3()>& value) {
  const Exprs symbols = deferred(member, 3, [value] {
    const Vec3 vector = value();
    return Exprs(vector.begin(), vector.end());
  });
  return {symbols[0], symbols[1], symbols[2]};
}

bool Body::has_loaded_member(const Loaded& loaded) const {
  return std::ranges::any_of(deferred_, [&](int place) { return loaded.deferred.contains(place); });
}

Vec3 Body::apparent_gravity() {
  Members& members = scope_.members();
  Vec3 field = -each([this](Expr e) { return scope_.rate(e); }, members.velocity(frame));
  for (const model::Quantity& g : model_.gravity) field = field + Vec3{g.values[0], g.values[1], g.values[2]};
  return transpose(members.axes(frame)) * field;
}

Reference Body::add_frame(const std::string& member, const Vec3& undeformed, text::Span at) {
  model_.frames.push_back({name + "." + member, at, frame, undeformed, {}});
  return {Reference::Kind::frame, isize(model_.frames) - 1};
}

void Body::place(int member, const flexible::Placement& placement) {
  model_.frames[member].at = placement.position;
  model_.frames[member].rotate = flexible::rotation_by(placement.turn, [this](Expr e) { return scope_.rate(e); });
}

void Body::add_limit(const Exprs& values, double bound, std::string cause, std::string cure) {
  if (std::ranges::all_of(values, [](Expr value) { return value.is_zero(); })) return;
  Expr greatest = values[0];
  for (const Expr value : std::span(values).subspan(1)) greatest = make(Op::max, {greatest, value});
  model_.limits.push_back({span, 1 - greatest / real(bound), std::move(cause), std::move(cure)});
}

void Body::limit_deformation(const Exprs& turns, const Exprs& strains, const std::string& cure) {
  const std::string theory = "the theory of flexible bodies holds only for small deformations: ";
  add_limit(turns, max_turn * max_turn,
            fmt::format("a part of '{}' turns by more than {} rad against its root", name, max_turn), theory + cure);
  add_limit(strains, max_strain * max_strain,
            fmt::format("'{}' is strained by more than {:g}%", name, 100 * max_strain),
            theory + "check its stiffness and the loads");
}

void Body::add_body(model::Flexible body, const Exprs& masses, const Exprs& stiffnesses) {
  body.frame = frame;
  for (int k = 0; k < isize(stiffnesses); ++k) body.modes[k].stiffness = stiffnesses[k];
  model_.flexibles[index] = std::move(body);
  Expr energy, loss;
  for (int k = 0; k < isize(stiffnesses); ++k) {
    energy += stiffnesses[k] * pow(eta_[k], 2) / 2;
    loss += damping_ * sqrt(stiffnesses[k] * masses[k]) * pow(prime(eta_[k]), 2);
  }
  model_.potentials.push_back({"", span, {energy}});
  if (!loss.is_zero()) model_.dissipations.push_back({"", span, {loss}});
}

}  // namespace appell::language

#include "language/sites.h"

#include <algorithm>

#include "algebra/evaluate.h"

namespace appell::language {
namespace {

using namespace algebra;
using model::Role;

/// With those that `diff` has put inside a symbol.
Exprs waiting_symbols(std::span<const Expr> values) {
  Exprs symbols = symbols_of(values, tiers(Tier::waiting));
  for (std::size_t k = 0; k < symbols.size(); ++k) {
    if (model::role_of(symbols[k]) == Role::partial)
      append(symbols, symbols_of(Expr::from_id(symbols[k].symbol().tag.index), tiers(Tier::waiting)));
  }
  return symbols;
}

Exprs placement_of(const model::Frame& frame) {
  Exprs values(frame.at.begin(), frame.at.end());
  for (const model::Turn& turn : frame.rotate) {
    for (const Vec3& row : turn.R) append(values, row);
  }
  return values;
}

/// The expressions whose variation does work.
Exprs working_values(const model::Model& model) {
  Exprs values;
  for (const model::Load& load : model.loads) {
    for (std::size_t k = 0; k < load.flows.size(); ++k) {
      if (!load.efforts[k].is_zero()) values.push_back(load.flows[k]);
    }
  }
  for (const model::Blow& blow : model.blows) {
    for (std::size_t k = 0; k < blow.flows.size(); ++k) {
      if (!blow.efforts[k].is_zero()) values.push_back(blow.flows[k]);
    }
  }
  for (const model::Operation& operation : model.operations) values.push_back(operation.f);
  for (const auto* list : {&model.kinetic, &model.potentials, &model.dissipations}) {
    for (const model::Quantity& quantity : *list) append(values, quantity.values);
  }
  for (const model::Constraint& constraint : model.constraints) append(values, constraint.values);
  for (const model::Contact& contact : model.contacts) {
    for (const model::Contact::Point& point : contact.points) {
      values.push_back(point.gap);
      append(values, point.slip);
    }
  }
  for (const model::Continuum& continuum : model.continua) append(values, continuum.at);
  for (const model::Variable& speed : model.speeds) values.push_back(speed.value.value_or(0));
  return values;
}

bool reads_only(std::span<const Expr> values, Tiers allowed) {
  return std::ranges::none_of(values, [&](Expr e) { return e.reads(all_tiers & ~(allowed | tiers(Tier::branch))); });
}

/// Writes the poses of the frames after `base` in those of the frames before them, with no body deformed.
class UndeformedPoses {
 public:
  UndeformedPoses(const model::Model& model, Members& members, int base, std::map<Expr, Expr> at_rest)
      : known_(std::move(at_rest)), rewrite_([this](Expr e) { return replacement(e); }) {
    for (int index = base + 1; index < isize(model.frames); ++index) {
      const model::Frame& frame = model.frames[index];
      const Mat3 R_WP = (*this)(members.axes(frame.parent));
      set(members.origin(index), (*this)(members.origin(frame.parent)) + R_WP * (*this)(frame.at));
      const Mat3 R_WF = R_WP * (*this)(model::matrix_of(frame.rotate));
      for (int row = 0; row < 3; ++row) set(members.axes(index)[row], R_WF[row]);
    }
  }
  UndeformedPoses(const UndeformedPoses&) = delete;
  UndeformedPoses& operator=(const UndeformedPoses&) = delete;
  ~UndeformedPoses() = default;

  template <class Container>
  Container operator()(const Container& values) {
    return each(rewrite_, values);
  }

 private:
  void set(const Vec3& symbols, const Vec3& values) {
    for (int i = 0; i < 3; ++i) known_[symbols[i]] = values[i];
  }

  [[nodiscard]] Expr replacement(Expr e) const {
    if (const auto found = known_.find(e); found != known_.end()) return found->second;
    return e.op() == Op::symbol && model::role_of(e) == Role::deferred ? 0 : e;
  }

  std::map<Expr, Expr> known_;
  Rewriter rewrite_;
};

/// The same vector in symbols of these tiers alone, if the others do not change it.
std::optional<Vec3> written_in(const Vec3& vector, Tiers kept) {
  const Values any = generic_values(0);
  std::map<Expr, Expr> numbers;
  for (const Expr symbol : symbols_of(vector, all_tiers & ~kept)) {
    if (!symbol.reads(kept)) numbers[symbol] = real(any(symbol));
  }
  Vec3 result = each(Rewriter(numbers), vector);
  ZeroTest vanishes;
  for (int i = 0; i < 3; ++i) {
    if (vanishes(vector[i])) {
      result[i] = 0;
    } else if (!vanishes(vector[i] - result[i])) {
      return std::nullopt;
    }
  }
  return result;
}

}  // namespace

std::set<int> frames_read(std::span<const Expr> values) {
  std::set<int> frames;
  for (const Expr symbol : waiting_symbols(values)) {
    const Role role = model::role_of(symbol);
    if (role == Role::origin || role == Role::axes || role == Role::omega) frames.insert(symbol.symbol().tag.index);
  }
  return frames;
}

Loaded::Loaded(const model::Model& model) : frames(model.frames.size()) {
  const auto mark = [this](const Exprs& values) {
    for (const int frame : frames_read(values)) frames[frame] = true;
    for (const Expr symbol : waiting_symbols(values)) {
      if (model::role_of(symbol) == Role::deferred) deferred.insert(symbol.symbol().tag.index);
    }
  };
  mark(working_values(model));
  for (const model::Body& body : model.bodies) {
    frames[body.frame] = true;
    mark({body.com.begin(), body.com.end()});
  }
  for (const model::Flexible& body : model.flexibles) frames[body.frame] = true;
  for (const model::Continuum& continuum : model.continua) frames[continuum.parent] = true;
  for (int frame = isize(frames) - 1; frame > 0; --frame) {
    if (!frames[frame]) continue;
    frames[model.frames[frame].parent] = true;
    mark(placement_of(model.frames[frame]));
  }
}

bool stands_still(const model::Model& model, int frame) {
  for (; frame != 0; frame = model.frames[frame].parent) {
    if (!reads_only(placement_of(model.frames[frame]), tiers(Tier::parameter))) return false;
  }
  return true;
}

std::optional<Vec3> undeformed_place(const model::Model& model, Members& members, int frame, const Vec3& point,
                                     const std::map<Expr, Expr>& at_rest) {
  constexpr Tiers fixed = tiers(Tier::parameter), prescribed = tiers(Tier::parameter, Tier::time);
  const Vec3 origin = members.origin(frame);
  const Mat3 R_WB = members.axes(frame);

  // A point that is given by way of the frame has its place spelled out, which keeps it simple and exact.
  const Vec3 given = UndeformedPoses(model, members, frame, at_rest)(point);
  std::map<Expr, Expr> at_home;
  for (int i = 0; i < 3; ++i) {
    at_home[origin[i]] = 0;
    for (int j = 0; j < 3; ++j) at_home[R_WB[i][j]] = i == j ? 1 : 0;
  }
  const Vec3 spelled = each(Rewriter(at_home), given), miss = given - origin - R_WB * spelled;
  if (reads_only(spelled, prescribed) && std::ranges::all_of(miss, [](Expr e) { return ZeroTest()(e); }))
    return spelled;

  const Vec3 place = UndeformedPoses(model, members, 0, at_rest)(transpose(R_WB) * (point - origin));
  const std::optional<Vec3> constant = written_in(place, fixed);
  return constant ? constant : written_in(place, prescribed);
}

}  // namespace appell::language

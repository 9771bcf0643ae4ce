#include "runtime/scales.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace appell::runtime {
namespace {

using namespace algebra;
using Spans = std::map<Expr, double>;

/// A coordinate that moves no frame shares the model's length, unless its own extent differs by more than this.
constexpr double other_kind = 1e3;
/// A decimal of at least so many digits, and at most so many, may be a rounded one.
constexpr int least_rounded_digits = 6, most_rounded_digits = 15;
/// The greatest share of a coordinate's extent that such rounding may be.
constexpr double most_slack = 1e-5;

double found_in(const Spans& spans, Expr symbol) {
  const auto found = spans.find(symbol);
  return found == spans.end() ? 0 : found->second;
}

/// The formulas of a system that say something of its lengths.
class Survey {
 public:
  Survey(mechanics::System& system, Workspace& workspace, Exprs equations)
      : system_(system), sizes_(workspace.reader()), equations_(std::move(equations)) {
    Exprs shifts;
    for (const mechanics::Row& row : system.rows) {
      if (row.order == 0) constraints_.push_back(row.f);
    }
    geometry_ = constraints_;
    for (const mechanics::Link& link : system.kinematics.links()) {
      append(shifts, link.p_PL);
      for (const Vec3& row : link.R_PL) append(geometry_, row);
    }
    append(geometry_, shifts);
    loads_ = equations_;
    loads_.push_back(system.potential);
    for (const model::Load& load : system.loads) append(loads_, load.efforts);
    for (const mechanics::Row& row : system.rows) append(loads_, row.A.entries);
    for (const mechanics::MassElement& element : system.elements) {
      if (element.has_own_velocities()) loads_.push_back(element.T);
    }
    per_length = sizes_.spans(shifts, Vector(shifts.size(), 1), Sizes::Limits::slopes);
    angles = sizes_.spans(geometry_, {}, Sizes::Limits::angles);
    for (const auto& [symbol, span] : sizes_.spans(loads_, {}, Sizes::Limits::angles)) {
      if (!per_length.contains(symbol)) angles.emplace(symbol, span);
    }
    for (const model::Attitude& attitude : system.model.attitudes) {
      for (const Expr part : attitude.q) angles[part] = 0.5;
      for (const Expr part : attitude.w) angles[part] = 1;
    }
    // A mode's amplitude is a length, however little it shifts or turns any one frame.
    for (const model::Flexible& flexible : system.model.flexibles) {
      if (flexible.is_rod) continue;
      for (const model::Flexible::Mode& mode : flexible.modes) {
        angles.erase(mode.eta);
        per_length[mode.eta] = 1;
        amplitudes.insert(mode.eta);
      }
    }
  }

  Spans angles;               ///< what turns by a radian
  Spans per_length;           ///< what shifts a frame by a unit of length
  std::set<Expr> amplitudes;  ///< of the flexible bodies' modes

  Spans by_constraints() {
    Vector changes;
    for (const Expr f : constraints_) changes.push_back(sizes_.amplitude(f));
    return sizes_.spans(geometry_, changes, Sizes::Limits::functions);
  }

  /// What a row ties to a radian, as rolling ties a radius to it.
  Spans by_coupling() {
    Spans result;
    const auto position = [&](int j) {
      const Expr v = system_.velocities[j];
      return model::role_of(v) == model::Role::turn ? v : v.symbol().lower;
    };
    for (const mechanics::Row& row : system_.rows) {
      double turned = 0;
      for (const int j : row.A.columns)
        turned = std::max(turned, significant(row.A[j]) * found_in(angles, position(j)));
      for (const int j : row.A.columns) {
        const double span = turned / significant(row.A[j]);
        if (turned == 0 || !std::isfinite(span)) continue;
        double& least = result.try_emplace(position(j), span).first->second;
        least = std::min(least, span);
      }
    }
    return result;
  }

  Spans by_loads() { return sizes_.spans(loads_, {}, Sizes::Limits::functions); }

  /// The longest arm on a moving frame, or radius of gyration.
  Spans by_bodies() {
    double length = 0;
    const auto take = [&length](double size) { length = std::isfinite(size) ? std::max(length, size) : length; };
    const std::vector<mechanics::Link>& links = system_.kinematics.links();
    for (const mechanics::Link& link : links) {
      const bool turns = std::ranges::any_of(links[link.parent].velocity.angular, [](Expr w) { return !w.is_zero(); });
      for (const Expr part : link.p_PL) {
        if (turns || part.reads(tiers(Tier::position))) take(sizes_.amplitude(part));
      }
    }
    for (const mechanics::MassElement& element : system_.elements) {
      for (int i = 3; i < std::min(mechanics::MassElement::rigid, isize(element.w)); ++i) {
        if (!element.w[i].is_zero()) take(std::sqrt(sizes_.value(element.M[i][i]) / sizes_.value(element.mass)));
      }
    }
    Spans result;
    for (const auto& [symbol, unit] : per_length) {
      if (length > 0) result[symbol] = length * unit;
    }
    return result;
  }

  /// How far a variable must move to change an equation by its present terms, or has moved from its guess.
  Spans by_misses() {
    Exprs roots = constraints_;
    append(roots, equations_);
    Vector changes;
    for (const Expr e : roots) changes.push_back(significant(e));
    Spans result = sizes_.spans(roots, changes, Sizes::Limits::functions);
    for (const auto& [symbol, start] : system_.model.starts) {
      if (!symbol.reads(tiers(Tier::position, Tier::state)) || start.held) continue;
      const double way = significant(symbol - system_.kinematics.resolve(start.value));
      if (way > found_in(result, symbol)) result[symbol] = way;
    }
    return result;
  }

 private:
  double significant(Expr e) { return sizes_.terms(e) > rounding_margin * sizes_.rounding(e) ? sizes_.terms(e) : 0; }

  mechanics::System& system_;
  Sizes sizes_;
  Exprs equations_, constraints_, geometry_, loads_;
};

}  // namespace

Scales::Scales(mechanics::System& system, Workspace& workspace, const Exprs& equations) : model_(system.model) {
  Survey survey(system, workspace, equations);
  Exprs open;  // the positions that are no angles
  for (const Expr q : model_.positions) {
    if (!survey.angles.contains(q)) open.push_back(q);
  }
  extents_ = survey.angles;
  const auto per_length = [&](Expr q) { return survey.per_length.contains(q) ? survey.per_length.at(q) : 1; };
  const bool all_shift = std::ranges::all_of(open, [&](Expr q) { return survey.per_length.contains(q); });

  double length = 0;
  Spans own;
  for (const auto source :
       {&Survey::by_constraints, &Survey::by_coupling, &Survey::by_loads, &Survey::by_bodies, &Survey::by_misses}) {
    if ((length > 0 || open.empty()) && all_shift && model_.states.empty()) break;
    const Spans spans = (survey.*source)();
    // A miss may be small by chance, so only the greatest counts.
    const bool by_chance = source == &Survey::by_misses;
    Vector lengths;
    for (const Expr q : open) {
      if (!spans.contains(q) || (survey.amplitudes.contains(q) && source != &Survey::by_bodies)) continue;
      lengths.push_back(spans.at(q) / per_length(q));
      if (!by_chance) own.emplace(q, spans.at(q));
    }
    std::ranges::sort(lengths);
    if (length == 0 && !lengths.empty()) length = by_chance ? lengths.back() : lengths[lengths.size() / 2];
    for (const model::Variable& state : model_.states) {
      if (spans.contains(state.symbol)) extents_.emplace(state.symbol, spans.at(state.symbol));
    }
  }
  for (const Expr q : open) {
    const bool apart = !survey.per_length.contains(q) && own.contains(q) &&
                       std::abs(std::log(own.at(q) / length)) > std::log(other_kind);
    extents_[q] = apart ? own.at(q) : length * per_length(q);
  }
}

double Scales::extent(Expr symbol) const {
  while (symbol.symbol().primes > 0) symbol = symbol.symbol().lower;
  return found_in(extents_, symbol);
}

double Scales::unit(Expr symbol) const {
  const double size = extent(symbol);
  return size == 0 && model::role_of(symbol) == model::Role::coordinate ? 1 : size;
}

double Scales::slack(Expr symbol) const {
  const auto start = model_.starts.find(symbol);
  if (start == model_.starts.end() || !start->second.held || !is_constant(start->second.value)) return 0;
  const double value = std::abs(constant_value(start->second.value));
  if (!(value > std::floor(value))) return 0;
  const std::string shortest = fmt::format("{}", value), mantissa = shortest.substr(0, shortest.find('e'));
  const auto digits = static_cast<int>(
      std::ranges::count_if(mantissa.substr(mantissa.find_first_not_of("0.")), [](char c) { return c != '.'; }));
  if (digits < least_rounded_digits || digits > most_rounded_digits) return 0;
  const double last_place = std::pow(10.0, std::floor(std::log10(value)) + 1 - digits);
  // A miss is no measure of itself.
  return std::min(last_place / 2, most_slack * (extent(symbol) > last_place ? extent(symbol) : value));
}

std::string Scales::text(Expr symbol, double value) const {
  const double extents = derivative_order(symbol) == 0 && extent(symbol) > 0 ? std::abs(value) / extent(symbol) : 0;
  const int more = extents > other_kind && std::isfinite(extents) ? static_cast<int>(std::log10(extents)) : 0;
  return fmt::format("{:.{}g}", value, std::min(least_rounded_digits + more, most_rounded_digits));
}

SparseMatrix terms_of(const SparseRows& entries, int columns, Sizes& sizes) {
  return numbers_of(entries, columns, [&](Expr e) { return std::isfinite(sizes.terms(e)) ? sizes.terms(e) : 0; });
}

Vector row_sizes(const SparseMatrix& terms, const Vector& units) {
  Vector sizes(terms.rows());
  for (int i = 0; i < terms.rows(); ++i) {
    for (int k = terms.starts[i]; k < terms.starts[i + 1] && terms.columns[k] < isize(units); ++k) {
      if (std::isfinite(terms.values[k]))
        sizes[i] = std::max(sizes[i], std::abs(terms.values[k]) * units[terms.columns[k]]);
    }
  }
  return sizes;
}

void complete_units(const SparseMatrix& terms, Vector& units) {
  const SparseMatrix by_columns = terms.transposed();
  for (auto open = std::ranges::find(units, 0); open != units.end(); open = std::find(open, units.end(), 0)) {
    if (by_columns.is_empty(static_cast<int>(open - units.begin()))) {
      *open = 1;
      continue;
    }
    const Vector sizes = row_sizes(terms, units);
    bool gained = false;
    for (int j = 0; j < isize(units); ++j) {
      double least = INFINITY;
      for (int k = by_columns.starts[j]; k < by_columns.starts[j + 1] && units[j] == 0; ++k) {
        if (const double size = sizes[by_columns.columns[k]]; size > 0)
          least = std::min(least, size / std::abs(by_columns.values[k]));
      }
      if (!(least > 0 && std::isfinite(least))) continue;
      units[j] = least;
      gained = true;
    }
    if (!gained) *open = 1;
  }
}

int derivative_order(Expr symbol) {
  const model::Role role = model::role_of(symbol);
  return symbol.symbol().primes + (role == model::Role::turn || role == model::Role::speed ? 1 : 0);
}

double relative_miss(Sizes& sizes, Expr equation, double floor, double slack) {
  const double value = std::abs(sizes.value(equation));
  if (!std::isfinite(value)) return INFINITY;
  const double miss = value - rounding_margin * sizes.rounding(equation) - slack;
  return miss > 0 ? miss / std::max({sizes.terms(equation), floor, value}) : 0;
}

}  // namespace appell::runtime

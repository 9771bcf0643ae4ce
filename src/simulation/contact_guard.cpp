#include "simulation/contact_guard.h"

#include <cmath>

namespace appell::simulation {

std::vector<int> ContactGuard::suspects(const DenseOutput& dense, double end) {
  std::vector<int> points;
  const Contacts& contacts = compiled_->contacts;
  if (contacts.is_empty()) return points;
  ranges_.look_at(dense);
  const std::vector<tape::Interval>& gaps = ranges_(compiled_->dynamics.contacts().rows.gaps().tape(), dense.t, end);
  for (int i = 0; i < isize(gaps); ++i) {
    if (contacts.is_idle(i) ? !(gaps[i].high < 0) : !(gaps[i].low > 0) && contacts.level(i)) points.push_back(i);
  }
  return points;
}

bool ContactGuard::is_clear(const DenseOutput& dense) {
  return !compiled_->contacts.has_margins() && !compiled_->dynamics.sliding().acts() &&
         suspects(dense, dense.t + dense.h).empty();
}

std::optional<double> ContactGuard::first_closing(int point, const DenseOutput& dense, double end) {
  Workspace& workspace = compiled_->workspace;
  jit::Routine& gap = gaps_[point];
  if (!gap.is_built()) gap = workspace.compile_lazily({compiled_->dynamics.contacts().rows.points[point].distance});
  const Signal signal{[&](double t) {
                        dense.at(t, point_);
                        workspace.load(t, point_);
                        return *gap(workspace.values.data());
                      },
                      [&](double from, double to) { return ranges_(gap.tape(), from, to)[0]; }};
  const std::optional<double> level = compiled_->contacts.level(point);
  return first_fall(level ? signal : signal.negated(), level.value_or(0), dense.t, end);
}

/// The margins take a solve, so they are judged by samples. One solve gives them all.
std::optional<ContactGuard::Found> ContactGuard::first_exhausted(const DenseOutput& dense, double end) {
  std::map<double, Vector> samples;
  std::vector<int> owners;
  const auto margins_at = [&](double t) -> const Vector& {
    const auto [entry, is_new] = samples.try_emplace(t);
    if (!is_new) return entry->second;
    dense.at(t, point_);
    Vector rates(point_.size());
    const bool is_solved = compiled_->dynamics.rates(t, point_, rates);
    owners.clear();
    compiled_->contacts.add_margins(entry->second, owners);
    compiled_->dynamics.sliding().add_margins(entry->second);
    if (!is_solved) std::ranges::fill(entry->second, NAN);
    return entry->second;
  };
  std::optional<Found> found;
  for (int k = 0, count = isize(margins_at(dense.t)); k < count; ++k) {
    const Signal margin{[&](double t) { return margins_at(t)[k]; }, nullptr};
    // Each looks over the whole step, at the times that the others have sampled.
    const std::optional<double> t = first_fall(margin, 0, dense.t, end, found ? found->t : end);
    if (t && (!found || *t < found->t)) found = {*t, k < isize(owners) ? std::optional(owners[k]) : std::nullopt};
  }
  return found;
}

std::optional<ContactGuard::Found> ContactGuard::first(const DenseOutput& dense, double end) {
  std::optional<Found> found;
  for (const int point : suspects(dense, end)) {
    if (const std::optional<double> t = first_closing(point, dense, found ? found->t : end)) found = {*t, point};
  }
  if (!compiled_->contacts.has_margins() && !compiled_->dynamics.sliding().acts()) return found;
  const std::optional<Found> exhausted = first_exhausted(dense, found ? found->t : end);
  return exhausted ? exhausted : found;
}

}  // namespace appell::simulation

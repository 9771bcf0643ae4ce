#include "mechanics/structure_guard.h"

#include <algorithm>

#include "mechanics/servo.h"
#include "mechanics/span.h"

namespace appell::mechanics {
namespace {

using namespace algebra;

constexpr int guard_seed = 1;

bool reads_varied(Expr e) { return e.reads(tiers(Tier::parameter)); }

int generic_rank(const ExprMatrix& rows, const Values& values) {
  LinearSpan span(values, guard_seed);
  return static_cast<int>(std::ranges::count_if(rows, [&](const Exprs& row) { return span.add(row); }));
}

}  // namespace

StructureGuard::StructureGuard(System& system) {
  if (system.resolution.varied == 0) return;
  const bool has_varied_rows =
      std::ranges::any_of(system.rows, [](const Row& row) { return std::ranges::any_of(row.A.entries, reads_varied); });
  for (const Row& row : system.rows) {
    if (row.order > 0 && std::ranges::any_of(row.A.entries, reads_varied)) leading_.push_back(row.A.entries);
    if (has_varied_rows && !row.f.is_zero()) rows_.push_back(row.A.dense());
  }
  for (const ServoRow& servo : system.servos)
    std::ranges::copy_if(servo.dropped, std::back_inserter(dropped_), reads_varied);
  if (!system.servos.empty()) rows_ = slopes_by_unknowns(make_residual(system, nullptr, false));
  if (std::ranges::none_of(rows_, [](const Exprs& row) { return std::ranges::any_of(row, reads_varied); }))
    rows_.clear();
  rank_ = generic_rank(rows_, generic_values(guard_seed));

  Exprs all = dropped_;
  for (const ExprMatrix* matrix : {&leading_, &rows_}) {
    for (const Exprs& row : *matrix) append(all, row);
  }
  read_ = symbols_of(all, tiers(Tier::parameter));
}

bool StructureGuard::holds(std::span<const double> varied) {
  const auto value_of = [varied](Expr parameter) { return varied[parameter.symbol().tag.index]; };
  if (std::ranges::equal(read_, last_, {}, value_of)) return held_;
  last_.resize(read_.size());
  std::ranges::transform(read_, last_.begin(), value_of);
  return held_ = judge([value_of, other = generic_values(guard_seed)](Expr symbol) {
           return reads_varied(symbol) ? value_of(symbol) : other(symbol);
         });
}

bool StructureGuard::judge(const Values& values) const {
  Probe probe(values, guard_seed, true);
  const auto all_vanish = [&](const Exprs& list) {
    return std::ranges::all_of(list, [&](Expr e) { return probe.vanishes(e); });
  };
  return all_vanish(dropped_) && std::ranges::none_of(leading_, all_vanish) && generic_rank(rows_, values) == rank_;
}

}  // namespace appell::mechanics

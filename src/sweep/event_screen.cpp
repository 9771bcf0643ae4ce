#include "sweep/event_screen.h"

#include "tape/lower.h"

namespace appell::sweep {

using namespace algebra;

EventScreen::EventScreen(runtime::Workspace& workspace, const Exprs& events)
    : workspace_(&workspace), ranges_(workspace) {
  Exprs watched;
  for (const runtime::Branch& branch : workspace.branches()) watched.push_back(branch.gap);
  append(watched, events);
  tape_ = tape::lower(watched, [&](Expr symbol) { return workspace.place(symbol); });
}

bool EventScreen::is_clear(const numerics::DenseOutput& step) {
  ranges_.look_at(step);
  constexpr int most_halvings = 3;
  return is_clear(step.t, step.t + step.h, most_halvings);
}

bool EventScreen::is_clear(double from, double to, int depth) {
  const std::vector<tape::Interval>& ranges = ranges_(tape_, from, to);
  const std::vector<runtime::Branch>& branches = workspace_->branches();
  bool clear = true;
  for (int i = 0; i < isize(ranges) && clear; ++i) {
    const auto [low, high] = ranges[i];
    if (i < isize(branches)) {
      const double held = workspace_->values[branches[i].place];
      clear = branches[i].flag(low) == held && branches[i].flag(high) == held;
    } else {
      clear = low > 0 || high < 0;  // one that began below zero waits until it has risen
    }
  }
  const double middle = (from + to) / 2;
  return clear || (depth > 0 && is_clear(from, middle, depth - 1) && is_clear(middle, to, depth - 1));
}

}  // namespace appell::sweep

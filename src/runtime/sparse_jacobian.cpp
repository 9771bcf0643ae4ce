#include "runtime/sparse_jacobian.h"

#include <algorithm>

namespace appell::runtime {
namespace {

using namespace algebra;

/// A gradient with more entries is cut.
constexpr int widest_gradient = 16;

/// A gradient's place in the array of all, and that of its columns in the list of those.
struct GradientPlace {
  int values = 0, columns = 0, count = 0;
};

/// What a node reads, each with the node's slope by it.
std::vector<std::pair<Expr, Expr>> local_slopes(Expr e, const Columns& variables) {
  const Node node = e.node();
  const Exprs operands =
      node.op == Op::integral ? variables.read_by({e}) : Exprs(node.args.begin(), node.args.begin() + node.arity);
  std::vector<std::pair<Expr, Expr>> slopes;
  for (auto operand = operands.begin(); operand != operands.end(); ++operand) {
    if (std::find(operands.begin(), operand, *operand) != operand || operand->is_literal()) continue;
    const Expr slope = node.op == Op::integral ? Derivative(*operand)(e) : slope_by_argument(e, *operand);
    if (!slope.is_zero()) slopes.emplace_back(*operand, slope);
  }
  return slopes;
}

}  // namespace

SparseJacobian::SparseJacobian(Workspace& workspace, const Exprs& results, const Exprs& variables)
    : workspace_(&workspace) {
  Plan plan;
  const Columns numbered(variables);
  std::vector<int> columns = indices(0, isize(variables)), merged;
  std::vector<GradientPlace> rows_of_cuts;
  Memo<GradientPlace> gradients;
  for (int j = 0; j < isize(variables); ++j) gradients.set(variables[j], {0, j, 1});
  Exprs slopes;
  Memo<int> numbers;  // of the slopes
  const auto columns_of = [&](const GradientPlace& gradient) {
    return std::span(columns).subspan(gradient.columns, gradient.count);
  };

  for (const Expr e : nodes_of(results, Reach::of(variables))) {
    if (e.op() == Op::symbol || (e.reads(tiers(Tier::bound)) && !symbols_of(e, tiers(Tier::bound)).empty())) continue;
    std::vector<std::pair<Expr, Expr>> parts = local_slopes(e, numbered);
    std::erase_if(parts, [&](const auto& part) { return !gradients.has(part.first); });
    if (parts.empty()) continue;
    merged.clear();
    for (const auto& [operand, slope] : parts) append(merged, columns_of(gradients[operand]));
    std::ranges::sort(merged);
    merged.erase(std::unique(merged.begin(), merged.end()), merged.end());
    GradientPlace own{plan.size, gradients[parts[0].first].columns, isize(merged)};
    plan.size += own.count;
    for (const auto& [operand, slope] : parts) {
      if (!numbers.has(slope)) {
        numbers.set(slope, isize(slopes));
        slopes.push_back(slope);
      }
      plan.updates.push_back({numbers[slope], gradients[operand].values, gradients[operand].count});
      for (const int column : columns_of(gradients[operand]))
        plan.targets.push_back(own.values +
                               static_cast<int>(std::ranges::lower_bound(merged, column) - merged.begin()));
    }
    if (own.count > gradients[parts[0].first].count) {
      own.columns = isize(columns);
      append(columns, merged);
    }
    if (own.count > widest_gradient) {
      rows_of_cuts.push_back(own);
      own = {0, isize(columns), 1};
      columns.push_back(isize(variables) + isize(rows_of_cuts) - 1);
    }
    gradients.set(e, own);
  }

  jacobian_.cuts = isize(rows_of_cuts);
  jacobian_.matrix.cols = isize(variables) + jacobian_.cuts;
  const auto add_entries = [&](const GradientPlace& gradient) {
    for (int k = 0; k < gradient.count; ++k) {
      jacobian_.matrix.add(columns[gradient.columns + k], 0);
      plan.sources.push_back(gradient.values + k);
    }
  };
  for (const Expr result : results) {
    if (gradients.has(result)) add_entries(gradients[result]);
    jacobian_.matrix.end_row();
  }
  for (int k = 0; k < jacobian_.cuts; ++k) {
    add_entries(rows_of_cuts[k]);
    jacobian_.matrix.add(isize(variables) + k, 0);
    plan.sources.push_back(1);
    jacobian_.matrix.end_row();
  }
  slopes_ = workspace.compile(slopes);
  plan_ = std::make_shared<const Plan>(std::move(plan));
}

const CutJacobian& SparseJacobian::operator()() {
  const double* slopes = slopes_(workspace_->values.data());
  gradients_.assign(plan_->size, 0);
  gradients_[0] = 1;
  gradients_[1] = -1;
  const int* target = plan_->targets.data();
  for (const auto& [number, from, count] : plan_->updates) {
    // A slope of 0 hides whatever lies behind it, as the branch that is not taken does.
    for (int k = 0; k < count && slopes[number] != 0; ++k)
      gradients_[target[k]] += slopes[number] * gradients_[from + k];
    target += count;
  }
  std::ranges::transform(plan_->sources, jacobian_.matrix.values.begin(),
                         [&](int source) { return gradients_[source]; });
  return jacobian_;
}

}  // namespace appell::runtime

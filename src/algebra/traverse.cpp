#include "algebra/traverse.h"

#include <algorithm>

namespace appell::algebra {

Reach Reach::of(std::span<const Expr> symbols) {
  Reach reach{0, 0};
  for (const Expr symbol : symbols) {
    reach.tiers |= symbol.node().tiers;
    reach.mask |= symbol.node().mask;
  }
  return reach;
}

Exprs nodes_of(std::span<const Expr> roots, Reach reach) {
  Memo<bool> seen;
  Exprs nodes;
  const auto meet = [&](Expr e) {
    if (seen.has(e) || !reach.covers(e)) return;
    seen.set(e, true);
    nodes.push_back(e);
  };
  for (const Expr root : roots) meet(root);
  for (std::size_t next = 0; next < nodes.size();) {
    const Node node = nodes[next++].node();
    for (int i = 0; i < node.arity; ++i) meet(node.args[i]);
  }
  std::sort(nodes.begin(), nodes.end());
  return nodes;
}

Exprs symbols_of(std::span<const Expr> roots, Tiers tiers) {
  Exprs symbols;
  for (const Expr e : nodes_of(roots, {tiers})) {
    if (e.op() == Op::symbol) symbols.push_back(e);
    if (e.op() == Op::integral) std::erase(symbols, e.arg(0));
  }
  return symbols;
}

bool depends_on(Expr e, Expr symbol) {
  const Exprs nodes = nodes_of({&e, 1}, Reach::of({&symbol, 1}));
  return std::binary_search(nodes.begin(), nodes.end(), symbol);
}

bool depends_on(Expr e, const Exprs& symbols) {
  const Exprs nodes = nodes_of({&e, 1}, Reach::of(symbols));
  return std::ranges::any_of(symbols, [&](Expr symbol) { return std::ranges::binary_search(nodes, symbol); });
}

Exprs tables_along(Expr s, Expr integrand) {
  const Exprs free = symbols_of(integrand, tiers(Tier::bound));
  Exprs found;
  for (const Expr e : nodes_of({&integrand, 1}, {tiers(Tier::branch)})) {
    if (e.op() != Op::table || !depends_on(e.arg(0), s)) continue;
    const Exprs read = symbols_of(e.arg(0), tiers(Tier::bound));
    const auto is_twin = [e](Expr other) { return other.arg(0) == e.arg(0) && other.arg(2) == e.arg(2); };
    if (std::includes(free.begin(), free.end(), read.begin(), read.end()) &&
        std::none_of(found.begin(), found.end(), is_twin))
      found.push_back(e);
  }
  return found;
}

Rewriter::Rewriter(const std::map<Expr, Expr>& replacements) : rule_([](Expr e) { return e; }) {
  Exprs symbols;
  for (const auto& [symbol, value] : replacements) {
    symbols.push_back(symbol);
    memo_.set(symbol, value);
  }
  reach_ = Reach::of(symbols);
}

Expr Rewriter::operator()(Expr root) {
  const auto result = [&](Expr e) { return memo_.has(e) ? memo_[e] : e; };
  walk(
      root, [&](Expr e) { return memo_.has(e) || !reach_.covers(e); },
      [&](Expr e, const Node& node) {
        std::array<Expr, 4> args = node.args;
        for (int i = 0; i < node.arity; ++i) args[i] = result(args[i]);
        memo_.set(e, rule_(args == node.args ? e : make(node.op, args)));
      });
  return result(root);
}

Rewriter replacing(const Exprs& symbols, const Exprs& values) {
  std::map<Expr, Expr> replacements;
  for (int i = 0; i < isize(symbols); ++i) replacements[symbols[i]] = values[i];
  return Rewriter(replacements);
}

Rewriter zeroing(const Exprs& symbols) { return replacing(symbols, Exprs(symbols.size())); }

}  // namespace appell::algebra

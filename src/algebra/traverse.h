// Passes over the graph. Each visits a node once, and none recurses.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <span>

#include "algebra/expr.h"

namespace appell::algebra {

/// A value for some of the nodes. It is paged, so a small pass over a large graph stays small.
template <class T>
class Memo {
 public:
  [[nodiscard]] bool has(Expr e) const {
    const std::size_t page = e.id() / page_size;
    return page < pages_.size() && pages_[page] && pages_[page]->known[e.id() % page_size];
  }
  const T& operator[](Expr e) const { return pages_[e.id() / page_size]->values[e.id() % page_size]; }
  void set(Expr e, T value) {
    const std::size_t page = e.id() / page_size;
    if (page >= pages_.size()) pages_.resize(page + 1);
    if (!pages_[page]) pages_[page] = std::make_unique<Page>();
    pages_[page]->known[e.id() % page_size] = true;
    pages_[page]->values[e.id() % page_size] = std::move(value);
  }

 private:
  static constexpr std::size_t page_size = 256;
  struct Page {
    std::array<T, page_size> values{};
    std::array<bool, page_size> known{};
  };
  std::vector<std::unique_ptr<Page>> pages_;
};

/// Calls `visit(e, node)` on `root` and all beneath it, arguments first, stopping wherever `done(e)`.
/// A visit must make `done` true of its node. It may start another walk.
template <class Done, class Visit>
void walk(Expr root, Done done, Visit visit) {
  if (done(root)) return;
  Exprs stack{root};
  while (!stack.empty()) {
    const Expr e = stack.back();
    if (done(e)) {
      stack.pop_back();
      continue;
    }
    const Node node = e.node();
    const std::size_t depth = stack.size();
    for (int i = node.arity - 1; i >= 0; --i) {
      if (!done(node.args[i])) stack.push_back(node.args[i]);
    }
    if (stack.size() == depth) {
      stack.pop_back();
      visit(e, node);
    }
  }
}

/// The nodes that a pass may change: those above a symbol of these tiers and this mask. The default is all nodes.
struct Reach {
  Tiers tiers = all_tiers;
  std::uint64_t mask = ~std::uint64_t{0};

  static Reach of(std::span<const Expr> symbols);
  [[nodiscard]] bool covers(Expr e) const {
    const Node node = e.node();
    return tiers == all_tiers || ((node.tiers & tiers) != 0 && (node.mask & mask) != 0);
  }
};

/// The nodes within reach beneath the roots, in order of creation, which puts arguments first.
Exprs nodes_of(std::span<const Expr> roots, Reach reach = {});
/// The symbols of the given tiers that the roots read, less the variables of their integrals.
Exprs symbols_of(std::span<const Expr> roots, Tiers tiers = all_tiers);
inline Exprs symbols_of(Expr root, Tiers tiers = all_tiers) { return symbols_of({&root, 1}, tiers); }
bool depends_on(Expr e, Expr symbol);
bool depends_on(Expr e, const Exprs& symbols);
inline bool contains(const Exprs& list, Expr e) { return std::ranges::find(list, e) != list.end(); }
/// The tables' nodes in an integrand whose argument moves with s, and with no variable of an integral within.
Exprs tables_along(Expr s, Expr integrand);

/// Rebuilds expressions from the leaves up, and remembers what it has done.
class Rewriter {
 public:
  /// Gets each node within reach, already rebuilt on its new arguments, and returns what replaces it.
  /// A node may fold into an earlier result, so a rule must leave its own results alone.
  using Rule = std::function<Expr(Expr)>;

  explicit Rewriter(Rule rule, Reach reach = {}) : rule_(std::move(rule)), reach_(reach) {}
  /// Replaces symbols, all at once.
  explicit Rewriter(const std::map<Expr, Expr>& replacements);
  Expr operator()(Expr root);

 private:
  Rule rule_;
  Reach reach_;
  Memo<Expr> memo_;
};

/// Puts each value in for its symbol, all at once.
Rewriter replacing(const Exprs& symbols, const Exprs& values);
/// Sets these symbols to 0.
Rewriter zeroing(const Exprs& symbols);

/// Applies a pass to each entry of a vector, or of a vector of vectors.
template <class Pass, class Container>
Container each(Pass&& pass, Container values) {
  for (auto& value : values) {
    if constexpr (std::is_same_v<std::decay_t<decltype(value)>, Expr>) {
      value = pass(value);
    } else {
      value = each(pass, value);
    }
  }
  return values;
}

template <class T, class More>
void append(std::vector<T>& list, const More& more) {
  list.insert(list.end(), more.begin(), more.end());
}

}  // namespace appell::algebra

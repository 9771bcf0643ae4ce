#include "algebra/graph.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "appell/error.h"

namespace appell::algebra {
namespace {

constexpr std::size_t max_nodes = 20'000'000;

std::size_t hash(const Node& node) {
  auto h = static_cast<std::uint64_t>(node.op);
  for (const Expr arg : node.args) h = (h ^ arg.id() ^ (h >> 29)) * 0x9e3779b97f4a7c15ULL;
  return h >> 24;
}

/// The first slot on a node's path through the table that is free, or whose node `matches`. The path starts beside
/// the slots of the youngest argument, which are likely in the cache, and only then scatters.
template <class Matches>
std::uint32_t& slot_of(std::vector<std::uint32_t>& table, const Node& node, Matches matches) {
  constexpr std::size_t near = 4;
  const std::size_t last = table.size() - 1;
  const auto ends = [&](std::size_t at) { return table[at & last] == 0 || matches(table[at & last]); };
  if (node.arity > 0) {
    const std::size_t first = 2 * std::size_t{std::max_element(node.args.begin(), node.args.end())->id()};
    for (std::size_t at = first; at < first + near; ++at) {
      if (ends(at)) return table[at & last];
    }
  }
  std::size_t at = hash(node);
  const std::size_t stride = (at >> 16) | 1;
  while (!ends(at)) at += stride;
  return table[at & last];
}

/// A function that stays by name counts as a parameter, so that no call of it is taken for a number.
Tiers own_tiers(Op op) {
  if (op == Op::call) return tiers(Tier::parameter);
  return is_switch(op) || op == Op::floor || op == Op::table ? tiers(Tier::branch) : 0;
}

Tier tier_of_rate(Tier tier) {
  switch (tier) {
    case Tier::position: return Tier::velocity;
    case Tier::velocity: return Tier::acceleration;
    case Tier::acceleration: return Tier::higher;
    case Tier::state: return Tier::waiting;
    default: return tier;
  }
}

}  // namespace

double Expr::literal() const {
  const Node n = node();
  if (n.op == Op::number) return Graph::current().number_values_[n.args[0].id()];
  return std::bit_cast<double>(std::uint64_t{n.args[0].id()} << 32 | n.args[1].id());
}

Graph::Graph() : table_(4096) {
  number(0);
  number(1);
}

Expr Graph::append(const Node& node) {
  if (nodes_.size() >= max_nodes) {
    throw Error("the model is past the limit of 20,000,000 expression nodes",
                "make it smaller, or leave out --method: the default needs the fewest");
  }
  nodes_.push_back(node);
  return Expr::from_id(nodes_.size() - 1);
}

void Graph::grow_table() {
  table_.assign(4 * table_.size(), 0);
  for (std::uint32_t id = 0; id < nodes_.size(); ++id) {
    const Node& node = nodes_[id];
    if (node.op != Op::number && node.op != Op::symbol) slot_of(table_, node, [](std::uint32_t) { return false; }) = id;
  }
}

Expr Graph::find_or_append(const Node& node) {
  if (2 * nodes_.size() > table_.size()) grow_table();
  std::uint32_t& slot =
      slot_of(table_, node, [&](std::uint32_t id) { return nodes_[id].op == node.op && nodes_[id].args == node.args; });
  if (slot == 0) slot = append(node).id();
  return Expr::from_id(slot);
}

Expr Graph::number(const Rational& value) {
  if (const auto found = number_nodes_.find(value); found != number_nodes_.end()) return found->second;
  value.check_size();
  Node node;
  node.args[0] = Expr::from_id(numbers_.size());
  const Expr added = append(node);
  numbers_.push_back(value);
  number_values_.push_back(value.to_double());
  number_nodes_.emplace(value, added);
  return added;
}

Expr Graph::real(double value) {
  if (value == 0 || value == 1 || value == -1) return number(static_cast<long>(value));
  const auto bits = std::bit_cast<std::uint64_t>(value);
  Node node;
  node.op = Op::real;
  node.args = {Expr::from_id(bits >> 32), Expr::from_id(bits & 0xffffffff)};
  return find_or_append(node);
}

Expr Graph::symbol(std::string name, Tier tier, Tag tag) {
  Node node;
  node.op = Op::symbol;
  node.tiers = tiers(tier);
  node.args[0] = Expr::from_id(symbols_.size());
  node.mask = std::uint64_t{1} << (symbols_.size() % 64);
  const Expr added = append(node);
  symbols_.push_back({std::move(name), tier, tag, 0, {}, {}});
  return added;
}

Expr Graph::prime(Expr symbol) {
  Symbol& lower = symbols_[symbol.arg(0).id()];
  if (lower.higher.is_zero()) {
    lower.higher = this->symbol(lower.name, tier_of_rate(lower.tier), lower.tag);
    symbols_.back().primes = lower.primes + 1;
    symbols_.back().lower = symbol;
  }
  return lower.higher;
}

int Graph::add_table(std::shared_ptr<const Table> table) {
  tables_.push_back(std::move(table));
  return isize(tables_) - 1;
}

int Graph::add_callee(Callee callee) {
  callees_.push_back(std::move(callee));
  return isize(callees_) - 1;
}

void Graph::recast(const std::vector<std::tuple<Expr, Tier, Tag>>& changes) {
  for (const auto& [symbol, tier, tag] : changes) {
    Symbol& about = symbols_[symbol.arg(0).id()];
    about.tier = tier;
    about.tag = tag;
    nodes_[symbol.id()].tiers = tiers(tier);
  }
  for (Node& node : nodes_) {
    if (node.arity > 0) node.tiers = own_tiers(node.op);
    for (int i = 0; i < node.arity; ++i) node.tiers |= nodes_[node.args[i].id()].tiers;
  }
}

Expr Graph::intern(Op op, std::initializer_list<Expr> args) {
  Node node;
  node.op = op;
  node.arity = args.size();
  node.tiers = own_tiers(op);
  std::copy(args.begin(), args.end(), node.args.begin());
  for (const Expr arg : args) {
    node.tiers |= nodes_[arg.id()].tiers;
    node.mask |= nodes_[arg.id()].mask;
  }
  return find_or_append(node);
}

}  // namespace appell::algebra

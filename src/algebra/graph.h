// The expression graph: immutable nodes, each stored once, behind four-byte handles.
//
// A handle means something only in its graph. `Graph::Use` makes a graph the current one of its thread, so that
// formulas can be written with plain operators (expr.h).
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <deque>
#include <initializer_list>
#include <memory>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "algebra/rational.h"

namespace appell::algebra {

template <class Container>
int isize(const Container& container) {
  return static_cast<int>(container.size());
}

// clang-format off
enum class Op : std::uint8_t {
  number, real, pi, symbol,
  neg, add, sub, mul, div, pow,
  ratio,  ///< a/b, and 0 where b is 0: the derivative of a norm
  sqrt,
  norm,   ///< a square root whose derivative at 0 is 0
  sin, cos, tan, asin, acos, atan, atan2, sinh, cosh, tanh, exp, log,
  floor,  ///< it jumps at each whole number, and so is no switch of two sides
  abs, sign, min, max,
  if_less, if_at_most,  ///< (a, b, x, y): x where a < b or a <= b, else y
  integral,             ///< (s, a, b, f)
  table,                ///< (x, stretch, which table, order of derivative); see `Lookup`
  call,                 ///< (arguments, which callee), of a function that stays by name; see callee.h
  pair,                 ///< (an argument of a call, the rest)
};

/// What a symbol stands for, in the order in which the factors of a product are printed.
/// Each node knows the tiers that occur beneath it, so "does this read a rate?" takes one test.
enum class Tier : std::uint8_t {
  parameter, time, position, bound, state, input, velocity, acceleration, higher, multiplier,
  waiting,  ///< a placeholder that a later stage replaces
  datum,    ///< a number that a solver supplies
  branch,   ///< of no symbol: marks an `if`, `abs`, `sign`, `min`, `max`, `floor` or table
};
// clang-format on

constexpr bool is_switch(Op op) { return op >= Op::abs && op <= Op::if_at_most; }

/// Whether its value may jump where its arguments do not. A table's derivatives may as well.
constexpr bool may_jump(Op op) {
  return op == Op::floor || op == Op::sign || op == Op::if_less || op == Op::if_at_most;
}

using Tiers = std::uint16_t;
constexpr Tiers all_tiers = 0xffff;

template <class... Each>
constexpr Tiers tiers(Each... each) {
  return static_cast<Tiers>(((1U << static_cast<unsigned>(each)) | ...));
}

struct Node;
struct Symbol;
struct Table;

/// A handle to an expression of the current graph. Equal handles mean equal structure. The default is 0.
class Expr {
 public:
  Expr() = default;
  Expr(int value);  // NOLINT(google-explicit-constructor): so that `2 * x` reads as in a book
  Expr(double) = delete;
  static Expr from_id(std::uint32_t id) {
    Expr e;
    e.id_ = id;
    return e;
  }

  [[nodiscard]] std::uint32_t id() const { return id_; }
  [[nodiscard]] bool is_zero() const { return id_ == 0; }
  [[nodiscard]] bool is_one() const { return id_ == 1; }
  [[nodiscard]] Node node() const;
  [[nodiscard]] Op op() const;
  [[nodiscard]] Expr arg(int index) const;
  [[nodiscard]] bool reads(Tiers any) const;
  /// An exact or inexact number, as opposed to a constant such as sin(1).
  [[nodiscard]] bool is_literal() const { return op() <= Op::real; }
  [[nodiscard]] const Rational& number() const;
  [[nodiscard]] double literal() const;
  [[nodiscard]] const Symbol& symbol() const;

  friend bool operator==(const Expr&, const Expr&) = default;
  friend std::strong_ordering operator<=>(Expr a, Expr b) { return a.id_ <=> b.id_; }

 private:
  std::uint32_t id_ = 0;
};

using Exprs = std::vector<Expr>;
using ExprMatrix = std::vector<Exprs>;  ///< a list of rows

struct Node {
  Op op = Op::number;
  std::uint8_t arity = 0;
  Tiers tiers = 0;
  std::array<Expr, 4> args;  ///< a leaf keeps its payload here
  std::uint64_t mask = 0;    ///< a Bloom filter of the symbols beneath: passes skip what cannot matter
};

/// What a symbol means to the layer that made it. The algebra only carries it.
struct Tag {
  int role = 0, index = 0, part = 0;
};

struct Symbol {
  std::string name;  ///< without primes
  Tier tier = Tier::parameter;
  Tag tag;
  int primes = 0;
  Expr lower, higher;  ///< the symbols with one prime less and one more, where they exist

  [[nodiscard]] std::string text() const { return name + std::string(primes, '\''); }
};

/// A function that stays by name, or one of its partial derivatives.
struct Callee {
  std::string name;
  Exprs variables;
  std::vector<int> orders;  ///< of the derivative by each variable
  bool is_defined = false;
  Expr definition;  ///< in the variables; the stand-in, if it has none
  Expr stand_in;    ///< an arbitrary smooth function, for testing what must hold whatever the definition is
};

class Graph {
 public:
  Graph();

  /// Makes a graph the current one, for this scope and thread.
  class Use {
   public:
    explicit Use(Graph& graph) : previous_(current_) { current_ = &graph; }
    Use(const Use&) = delete;
    Use& operator=(const Use&) = delete;
    ~Use() { current_ = previous_; }

   private:
    Graph* previous_;
  };

  static Graph& current() { return *current_; }

  Expr number(const Rational& value);
  Expr real(double value);
  /// A new symbol, distinct from every other whatever its name.
  Expr symbol(std::string name, Tier tier, Tag tag = {});
  /// The symbol with one more prime: a position's is a velocity, and so on.
  Expr prime(Expr symbol);
  /// The node itself, with no simplification.
  Expr intern(Op op, std::initializer_list<Expr> args);

  /// Declares that the squares of four symbols sum to 1. Simplification and zero tests use it.
  void add_unit_quaternion(const std::array<Expr, 4>& symbols) { quaternions_.push_back(symbols); }
  [[nodiscard]] const std::vector<std::array<Expr, 4>>& unit_quaternions() const { return quaternions_; }
  /// Returns the table's number.
  int add_table(std::shared_ptr<const Table> table);
  [[nodiscard]] const std::shared_ptr<const Table>& table(int which) const { return tables_[which]; }
  [[nodiscard]] const std::vector<std::shared_ptr<const Table>>& tables() const { return tables_; }
  /// Returns the callee's number.
  int add_callee(Callee callee);
  [[nodiscard]] const std::deque<Callee>& callees() const { return callees_; }

  /// Gives symbols other tiers and tags, as if they had been made so. Passes made before must not be used again.
  void recast(const std::vector<std::tuple<Expr, Tier, Tag>>& changes);

  [[nodiscard]] int size() const { return isize(nodes_); }

  /// Whether the model's formulas hold numbers such as 0.35. If not, 7/20 is printed as a fraction.
  bool has_decimals = false;

 private:
  friend class Expr;
  struct HashRational {
    std::size_t operator()(const Rational& x) const { return x.hash(); }
  };

  Expr append(const Node& node);
  Expr find_or_append(const Node& node);
  void grow_table();

  static inline thread_local Graph* current_ = nullptr;
  std::vector<Node> nodes_;
  std::vector<std::uint32_t> table_;  // open addressing; 0 is free
  std::deque<Rational> numbers_;
  std::vector<double> number_values_;
  std::unordered_map<Rational, Expr, HashRational> number_nodes_;
  std::deque<Symbol> symbols_;
  std::vector<std::array<Expr, 4>> quaternions_;
  std::vector<std::shared_ptr<const Table>> tables_;
  std::deque<Callee> callees_;
};

inline Expr::Expr(int value) : id_(value == 0 || value == 1 ? value : Graph::current().number(value).id()) {}
inline Node Expr::node() const { return Graph::current().nodes_[id_]; }
inline Op Expr::op() const { return Graph::current().nodes_[id_].op; }
inline Expr Expr::arg(int index) const { return Graph::current().nodes_[id_].args[index]; }
inline bool Expr::reads(Tiers any) const { return (Graph::current().nodes_[id_].tiers & any) != 0; }
inline const Rational& Expr::number() const { return Graph::current().numbers_[arg(0).id()]; }
inline const Symbol& Expr::symbol() const { return Graph::current().symbols_[arg(0).id()]; }

}  // namespace appell::algebra

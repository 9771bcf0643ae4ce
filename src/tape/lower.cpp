#include "tape/lower.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <unordered_map>

#include "algebra/evaluate.h"
#include "algebra/integrand.h"
#include "tape/kernels.h"

namespace appell::tape {
namespace {

using namespace algebra;

/// While a tape is built, a cell is numbered within its kind.
enum Kind { input, fixed, temporary };
constexpr int cell(Kind kind, int index) { return 3 * index + kind; }

bool is_wave(Op op) { return op == Op::sin || op == Op::cos; }

class Lowering {
 public:
  Lowering(const Exprs& results, const std::function<int(Expr)>& place) : place_(place) {
    survey(results);
    tape_.results.resize(results.size());
    for (int i = 0; i < isize(results); ++i) {
      if (is_constant(results[i])) {
        tape_.results[i] = constants_(results[i]);
      } else {
        outputs_.emplace(results[i], i);
      }
    }
    for (const Exprs& waves : rounds_) take_sines(waves);
    for (const Expr e : nodes_) emit(e);
    renumber();
  }

  Tape take() { return std::move(tape_); }

 private:
  struct Info {
    int uses = 0, round = 0, cell = -1;
    bool fused = false;
  };

  Info& info(Expr e) { return infos_[index_[e]]; }

  /// What a node needs as cells. An integral needs its ends and the fixed parts of its integrand.
  static Exprs operands(Expr e) {
    const Node node = e.node();
    if (is_constant(e)) return {};
    if (node.op == Op::table) return {node.args[0], node.args[1]};
    if (node.op != Op::integral) return {node.args.begin(), node.args.begin() + node.arity};
    Exprs needed{node.args[1], node.args[2]};
    append(needed, fixed_parts(node));
    return needed;
  }

  void survey(const Exprs& results) {
    const auto use = [&](Expr e) {
      if (!index_.has(e)) {
        index_.set(e, isize(infos_));
        infos_.emplace_back();
        nodes_.push_back(e);
      }
      ++info(e).uses;
    };
    for (const Expr e : results) use(e);
    for (std::size_t next = 0; next < nodes_.size();) {
      for (const Expr operand : operands(nodes_[next++])) use(operand);
    }
    std::sort(nodes_.begin(), nodes_.end());
    for (const Expr e : nodes_) {
      const Exprs args = operands(e);
      for (const Expr arg : args) info(e).round = std::max(info(e).round, info(arg).round);
      if (args.empty()) continue;
      if (is_wave(e.op())) {
        rounds_.resize(std::max(isize(rounds_), ++info(e).round));
        rounds_[info(e).round - 1].push_back(e);
      }
      if (fuses() && (e.op() == Op::add || e.op() == Op::sub)) {
        // The older product is the likelier to be ready first, so the younger is fused.
        for (const Expr arg : {std::max(args[0], args[1]), std::min(args[0], args[1])}) {
          if (arg.op() != Op::mul || info(arg).uses > 1 || is_constant(arg)) continue;
          info(arg).fused = true;
          break;
        }
      }
    }
  }

  int reserve(int count) {
    tape_.image.resize(tape_.image.size() + count);
    return isize(tape_.image) - count;
  }

  int constant(double value) {
    const auto [entry, fresh] = constant_cells_.try_emplace(std::bit_cast<std::uint64_t>(value), isize(tape_.image));
    if (fresh) tape_.image.push_back(value);
    return cell(fixed, entry->second);
  }

  int push(Code code, int a, int b = 0, int c = 0) {
    tape_.code.push_back({code, cell(temporary, temporaries_), a, b, c});
    return cell(temporary, temporaries_++);
  }

  void settle(Expr e, int at) {
    info(e).cell = at;
    const auto [first, last] = outputs_.equal_range(e);
    for (auto output = first; output != last; ++output) tape_.code.push_back({Code::output, output->second, at});
  }

  void take_sines(const Exprs& waves) {
    std::map<Expr, int> angles;
    for (const Expr wave : waves) angles.emplace(wave.arg(0), isize(angles));
    const int width = padded(isize(angles)), first = reserve(3 * width);
    for (const auto& [angle, i] : angles) {
      Exprs needed;
      Memo<bool> seen;
      for (Exprs stack{angle}; !stack.empty();) {
        const Expr e = stack.back();
        stack.pop_back();
        if (seen.has(e) || info(e).cell >= 0) continue;
        seen.set(e, true);
        needed.push_back(e);
        append(stack, operands(e));
      }
      std::sort(needed.begin(), needed.end());
      for (const Expr e : needed) emit(e);
      tape_.code.push_back({Code::pass, cell(fixed, first + i), info(angle).cell});
    }
    tape_.code.push_back({Code::sines, cell(fixed, first + width), cell(fixed, first), isize(angles)});
    for (const Expr wave : waves) {
      settle(wave, cell(fixed, first + (wave.op() == Op::sin ? 1 : 2) * width + angles[wave.arg(0)]));
    }
  }

  int sum(const Node& node) {
    const Expr a = node.args[0], b = node.args[1];
    if (!info(a).fused && !info(b).fused) {
      return push(node.op == Op::add ? Code::add : Code::subtract, info(a).cell, info(b).cell);
    }
    const Expr product = info(a).fused ? a : b, other = info(a).fused ? b : a;
    const Code code = node.op == Op::add ? Code::multiply_add
                      : product == a     ? Code::multiply_subtract
                                         : Code::subtract_product;
    return push(code, info(product.arg(0)).cell, info(product.arg(1)).cell, info(other).cell);
  }

  int power(int base, long n) {
    if (n == 1) return base;
    const int half = power(base, n / 2), square = push(Code::multiply, half, half);
    return n % 2 == 0 ? square : push(Code::multiply, square, base);
  }

  /// x where the comparison holds, y where not, and NaN where it compares a NaN.
  int choose(Code comparison, int a, int b, int x, int y) {
    const int chosen = push(Code::select, push(comparison, a, b), x, y);
    return push(Code::select, push(Code::ordered, a, b), chosen, constant(std::numeric_limits<double>::quiet_NaN()));
  }

  int integral(Expr e) {
    const Expr s = e.arg(0);
    const Exprs given = operands(e);
    const int first = reserve(1 + isize(given));
    for (int i = 0; i < isize(given); ++i)
      tape_.code.push_back({Code::pass, cell(fixed, first + 1 + i), info(given[i]).cell});
    const Separated integrand(e.node());
    Exprs arguments = {s, half_width(s), 0};
    append(arguments, integrand.symbols);
    const auto place = [&](Expr symbol) {
      return static_cast<int>(std::ranges::find(arguments, symbol) - arguments.begin());
    };
    Exprs results{integrand.f};
    const Exprs tables = tables_along(s, integrand.f), tests = resolution_tests(s, integrand.f);
    for (const Expr table : tables) results.push_back(table.arg(0));
    tape_.integrands.push_back(lower(results, place));
    if (!tests.empty()) tape_.integrands.back().tests = std::make_shared<const Tape>(lower(tests, place));
    for (const Expr table : tables) tape_.integrands.back().cutters.push_back(Lookup::of(table.node()).table);
    return push(Code::integrate, cell(fixed, first), isize(tape_.integrands) - 1);
  }

  int compute(Expr e) {
    if (is_constant(e)) return constant(constants_(e));
    const Node node = e.node();
    if (node.op == Op::symbol) {
      tape_.inputs.push_back(place_(e));
      return cell(input, isize(tape_.inputs) - 1);
    }
    if (node.op == Op::integral) return integral(e);
    if (node.op == Op::table) {
      tape_.lookups.push_back(Lookup::of(node));
      return push(Code::table, info(node.args[0]).cell, info(node.args[1]).cell, isize(tape_.lookups) - 1);
    }
    std::array<int, 4> cells{};
    for (int i = 0; i < node.arity; ++i) cells[i] = info(node.args[i]).cell;
    const auto [a, b, x, y] = cells;
    switch (node.op) {
      case Op::neg: return push(Code::negate, a);
      case Op::add:
      case Op::sub: return sum(node);
      case Op::mul: return push(Code::multiply, a, b);
      case Op::div: return push(Code::divide, a, b);
      case Op::ratio: {
        const int quotient = push(Code::divide, a, b);
        return push(Code::select, push(Code::differs, b, constant(0)), quotient, constant(0));
      }
      case Op::sqrt:
      case Op::norm: return push(Code::sqrt, a);
      case Op::abs: return push(Code::abs, a);
      case Op::min: return choose(Code::less, a, b, a, b);
      case Op::max: return choose(Code::less, a, b, b, a);
      case Op::if_less: return choose(Code::less, a, b, x, y);
      case Op::if_at_most: return choose(Code::at_most, a, b, x, y);
      case Op::pow:
        if (const auto n = as_integer(node.args[1]); n && *n <= 64) return power(a, *n);
        [[fallthrough]];
      default: return push(Code::call, a, node.arity > 1 ? b : a, static_cast<int>(node.op));
    }
  }

  void emit(Expr e) {
    if (info(e).cell < 0 && !info(e).fused) settle(e, compute(e));
  }

  void renumber() {
    tape_.image.insert(tape_.image.begin(), tape_.inputs.size(), 0);
    tape_.cells = isize(tape_.image) + temporaries_;
    const std::array<int, 3> first = {0, isize(tape_.inputs), isize(tape_.image)};
    for (Instruction& step : tape_.code) {
      const std::array<int*, 3> cells = {&step.a, &step.b, &step.c};
      const auto renumber = [&](int& at) { at = first[at % 3] + at / 3; };
      for (int i = 0; i < std::max(1, operand_count(step.code)); ++i) renumber(*cells[i]);
      if (step.code != Code::output) renumber(step.to);
    }
  }

  const std::function<int(Expr)>& place_;
  Tape tape_;
  Exprs nodes_;
  Memo<int> index_;
  std::vector<Info> infos_;
  std::vector<Exprs> rounds_;  // the sines and cosines that can be taken together
  std::multimap<Expr, int> outputs_;
  std::unordered_map<std::uint64_t, int> constant_cells_;
  Evaluator constants_{[](Expr) { return 0.0; }};
  int temporaries_ = 0;
};

}  // namespace

Tape lower(const Exprs& results, const std::function<int(Expr)>& place) { return Lowering(results, place).take(); }

}  // namespace appell::tape

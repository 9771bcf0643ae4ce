// One suite for the interpreter and for machine code, on one lane and on many.
// The oracle is the graph, evaluated node by node.
#include <bit>
#include <cmath>
#include <fstream>
#include <numbers>
#include <utility>

#include "algebra/evaluate.h"
#include "algebra/table.h"
#include "jit/encode.h"
#include "jit/routine.h"
#include "random_expressions.h"
#include "support.h"
#include "tape/interval.h"
#include "tape/lower.h"

namespace appell::test {
namespace {

using namespace algebra;

using Numbers = std::vector<double>;

struct Runner {
  Backend backend = Backend::interpreter;
  int vectors = 0;  ///< with none, scalar code
};

std::vector<Runner> runners() {
  std::vector<Runner> all = {{Backend::interpreter, 0}, {Backend::interpreter, 1}};
  for (const int vectors : {0, 1, 2, 4}) {
    if (has_jit()) all.push_back({Backend::jit, vectors});
  }
  return all;
}

bool same_bits(double a, double b) {
  return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b) || (std::isnan(a) && std::isnan(b));
}

class Tapes : public testing::TestWithParam<Runner> {
 protected:
  Tapes() {
    for (int i = 0; i < 40; ++i) {
      symbols.push_back(graph.symbol("x", Tier::position, {0, i, 0}));
      values.push_back(std::sin(3.0 * i + 1));
    }
  }
  static tape::Tape lower(const Exprs& results) {
    return tape::lower(results, [](Expr symbol) { return symbol.symbol().tag.index; });
  }
  static jit::LaneRoutine compile(const tape::Tape& tape) {
    const auto [backend, vectors] = GetParam();
    jit::LaneRoutine routine(tape, backend == Backend::jit, std::max(1, vectors * jit::lane_width()));
    EXPECT_EQ(routine.is_machine_code(), backend == Backend::jit);
    return routine;
  }

  /// The results at `values`, which go into another lane each time. One of the other lanes has only NaN, and the rest
  /// have values of their own. Every lane must give the bits that the interpreter gives for it alone.
  std::vector<double> run(const Exprs& results) {
    const tape::Tape tape = lower(results);
    jit::Routine reference(tape, false);
    jit::LaneRoutine routine = compile(tape);
    const int lanes = routine.lanes(), ours = runs++ % lanes;
    std::vector<Numbers> states(lanes, values);
    Numbers arguments = {0};  // so that they are not aligned
    for (int i = 0; i < isize(values); ++i) {
      for (int lane = 0; lane < lanes; ++lane) {
        if (lane != ours) states[lane][i] = lane == (ours + 1) % lanes ? NAN : std::cos(7.0 * lane + i);
        arguments.push_back(states[lane][i]);
      }
    }
    routine(Numbers(arguments.size(), 0.5).data());  // an earlier call must leave nothing behind
    jit::LaneRoutine copy = std::exchange(routine, {});
    const double* all = copy(arguments.data() + 1);
    Numbers found;
    for (int lane = 0; lane < lanes; ++lane) {
      const double* expected = reference(states[lane].data());
      for (int i = 0; i < isize(results); ++i) {
        EXPECT_PRED2(same_bits, all[i * lanes + lane], expected[i]) << "lane " << lane << ", result " << i;
        if (lane == ours) found.push_back(all[i * lanes + lane]);
      }
    }
    return found;
  }

  int runs = 0;
  Graph graph;
  Graph::Use use{graph};
  Exprs symbols;
  std::vector<double> values;
};

TEST_P(Tapes, RandomProgramsMatchTheGraphAndGiveTheSameBits) {
  for (unsigned seed = 0; seed < 24; ++seed) {
    // Few symbols make operands repeat, and many live values make registers spill.
    const Exprs all = random_expressions({symbols.begin(), symbols.begin() + (seed % 2 == 0 ? 2 : 40)}, 400, seed);
    const Exprs results(all.end() - 150, all.end());
    Evaluator expected([&](Expr symbol) { return values[symbol.symbol().tag.index]; });
    const std::vector<double> found = run(results);
    for (int i = 0; i < isize(results); ++i) {
      ASSERT_NEAR(found[i], expected(results[i]), 1e-9 * (1 + std::abs(found[i]))) << seed;
    }
  }
}

TEST_P(Tapes, ANanIsPassedOnUnlessItsBranchIsNotTaken) {
  const Expr x = symbols[0], root = sqrt(-x);
  const std::vector<double> found = run({make(Op::max, {0, root}), if_less(root, 1, 2, 3), if_less(0, x, 5, root),
                                         ratio(1, x - symbols[1] * symbols[2]), x, 7});
  EXPECT_TRUE(std::isnan(found[0]));
  EXPECT_TRUE(std::isnan(found[1]));
  EXPECT_EQ(found[2], 5);
  EXPECT_NEAR(found[3], 1 / (values[0] - values[1] * values[2]), 1e-14);
  EXPECT_EQ(found[4], values[0]);
  EXPECT_EQ(found[5], 7);
}

TEST_P(Tapes, AnIntegralIsAKernel) {
  const Expr s = graph.symbol("s", Tier::bound), x = symbols[0], y = symbols[1];
  const double found = run({y * make(Op::integral, {s, 0, x, 1 / (1 + y * y * s * s)})})[0];
  EXPECT_NEAR(found, std::atan(values[0] * values[1]), 1e-13);
}

TEST_P(Tapes, ATableIsAKernel) {
  const int which =
      graph.add_table(std::make_shared<const Table>(Table::through("f", Table::Kind::spline, {-2, 0, 2}, {4, 0, 4})));
  const Numbers found = run({make(Op::table, {symbols[0], 0, which, 0}), make(Op::table, {symbols[1], 0, which, 1})});
  EXPECT_NEAR(found[0], values[0] * values[0], 1e-14);  // the spline through three points is the parabola
  EXPECT_NEAR(found[1], 2 * values[1], 1e-14);
}

TEST_P(Tapes, SinesMatchTheCLibraryAtEverySize) {
  Exprs results;
  for (int i = 0; i < 39; ++i) append(results, Exprs{sin(symbols[i]), cos(symbols[i])});
  for (int power = -30; power < 70; ++power) {
    std::mt19937 random(power);
    for (double& x : values) x = std::ldexp(std::uniform_real_distribution<>(-1, 1)(random), power);
    values[0] = power * std::numbers::pi / 2;
    const Numbers found = run(results);
    for (int i = 0; i < isize(found); ++i) {
      const double x = values[i / 2], expected = i % 2 == 0 ? std::sin(x) : std::cos(x);
      ASSERT_NEAR(found[i], expected, 0x1p-51 * std::abs(expected) + 1e-32 * std::min(std::abs(x), 0x1p40)) << x;
    }
  }
}

TEST_P(Tapes, ANanDoesNotHideALargeAngle) {
  values = {NAN, 1e22, NAN, NAN, NAN, NAN};
  Exprs results;
  for (int i = 0; i < 6; ++i) results.push_back(sin(symbols[i]));
  EXPECT_NEAR(run(results)[1], std::sin(1e22), 1e-15);
  values[1] = INFINITY;
  EXPECT_TRUE(std::isnan(run(results)[1]));
}

TEST_P(Tapes, ALongSumOfProductsOutlivesTheRegisters) {
  Exprs products;
  Expr forward = 0, backward = 0;
  double expected = 0;
  for (int i = 0; i < 780; ++i) {
    const int a = i % 39, b = (a + 1 + i / 39) % 40;
    products.push_back(symbols[a] * (symbols[b] + i));
    forward = forward + products.back();
    expected += values[a] * (values[b] + i);
  }
  for (int i = 779; i >= 0; --i) backward = backward + products[i];
  for (const double found : run({forward, backward})) EXPECT_NEAR(found, expected, 1e-8);
}

TEST_P(Tapes, RangesHoldEveryValueWithinThem) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    const Exprs results = random_expressions({symbols.begin(), symbols.begin() + 3}, 40, seed);
    std::vector<tape::Interval> ranges, bounds, cells;
    for (const double value : values) ranges.push_back({value - 0.02 * seed, value + 0.3});
    enclose(lower(results), ranges, bounds, cells);
    const std::vector<double> found = run(results);
    for (int i = 0; i < isize(found); ++i)
      EXPECT_TRUE(bounds[i].low - 1e-14 <= found[i] && found[i] <= bounds[i].high + 1e-14) << seed;
  }
}

INSTANTIATE_TEST_SUITE_P(On, Tapes, testing::ValuesIn(runners()), [](const auto& each) {
  return (each.param.backend == Backend::jit ? "jit_" : "interpreter_") + std::to_string(each.param.vectors);
});

// Where the processor has AVX-512, the suite above runs it. Elsewhere the assembler can still check every operand.
TEST(MachineCode, EveryStepHasAnEncodingInAvx512) {
  if (!has_jit()) GTEST_SKIP();
  Graph graph;
  const Graph::Use use(graph);
  Exprs symbols;
  for (int i = 0; i < 40; ++i) symbols.push_back(graph.symbol("x", Tier::position, {0, i, 0}));
  Exprs results = random_expressions(symbols, 600, 1);
  append(results, Exprs{ratio(results[0], symbols[1]), make(Op::if_at_most, {symbols[0], symbols[1], 1, 2})});
  const tape::Tape tape = tape::lower(results, [](Expr symbol) { return symbol.symbol().tag.index; });
  jit::Plan plan = jit::expand(tape, jit::target_of_width(8), 16);
  schedule(plan);
  interleave(plan);
  allocate(plan);
  EXPECT_GT(encode(plan, {}).size(), 6 * tape.code.size());  // no instruction is shorter
}

TEST(MachineCode, IsNeverWritableAndExecutableAtOnce) {
  if (!has_jit()) GTEST_SKIP() << "this build has no machine code";
  int generated = 0;
  const auto look = [&](const std::vector<std::string>&) {
    std::ifstream file("/proc/self/maps");
    for (std::string line; std::getline(file, line);) {
      EXPECT_EQ(line.find(" rwx"), std::string::npos) << line;
      if (line.find(" r-x") != std::string::npos && line.find_first_of("/[") == std::string::npos) ++generated;
    }
  };
  EXPECT_EQ(example("chain").simulate({0.01}, {look, nullptr}).backend, Backend::jit);
  EXPECT_GT(generated, 0);
}

TEST(Operations, TheChainCostsTheSameForEachLink) {
  const Stats ten = example("chain").stats(), hundred = example("chain", {"n=100"}).stats();
  EXPECT_EQ(ten.backend, has_jit() ? Backend::jit : Backend::interpreter);
  EXPECT_LE(ten.operations, 700);
  EXPECT_LE(hundred.operations, 7300);
  EXPECT_EQ(ten.lanes % jit::lane_width(), has_jit() ? 0 : 1);
}

}  // namespace
}  // namespace appell::test

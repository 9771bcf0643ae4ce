#include "flexible/solid.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <list>
#include <numbers>

#include "flexible/assembly.h"
#include "flexible/cache.h"
#include "flexible/factor.h"
#include "flexible/support.h"
#include "support.h"

namespace appell::test {
namespace {

using flexible::Matrix;
using flexible::Point;
using std::numbers::pi;
using Place = std::array<int, 3>;  // on a grid of half cells

/// A box from 0 along x, and centred in y and z, as an Abaqus file with the sets root, tip, top, edge and skin.
struct Box {
  [[nodiscard]] int tag(const Place& p) const {
    return 1 + p[0] + (2 * cells[0] + 1) * (p[1] + (2 * cells[1] + 1) * p[2]);
  }

  /// The elements that fill one brick.
  [[nodiscard]] std::vector<std::vector<Place>> patterns() const {
    const std::vector<Place> brick = {{0, 0, 0}, {2, 0, 0}, {2, 2, 0}, {0, 2, 0},
                                      {0, 0, 2}, {2, 0, 2}, {2, 2, 2}, {0, 2, 2}};
    std::vector<std::vector<Place>> pieces = {brick};
    if (nodes == 4 || nodes == 10) {
      pieces.clear();
      const std::array<int, 7> ring = {1, 2, 3, 7, 4, 5, 1};
      for (int k = 0; k < 6; ++k) pieces.push_back({brick[0], brick[ring[k]], brick[ring[k + 1]], brick[6]});
    }
    const std::string edges = nodes == 10 ? "011220031323" : nodes == 20 ? "011223304556677404152637" : "";
    for (std::vector<Place>& piece : pieces) {
      for (std::size_t k = 0; k < edges.size(); k += 2) {
        const Place a = piece[edges[k] - '0'], b = piece[edges[k + 1] - '0'];
        piece.push_back({(a[0] + b[0]) / 2, (a[1] + b[1]) / 2, (a[2] + b[2]) / 2});
      }
    }
    return pieces;
  }

  [[nodiscard]] Point position(const Place& p) const {
    Point x{};
    for (int i = 0; i < 3; ++i) {
      const double share = 0.5 * p[i] / cells[i],
                   wave = std::sin(pi * share) * std::cos(1 + i + 0.6 * p[(i + 1) % 3] + 0.4 * p[(i + 2) % 3]);
      x[i] = size[i] * (share + distortion * wave - (i == 0 ? 0 : 0.5));
    }
    return x;
  }

  [[nodiscard]] std::string text() const {
    std::string elements = fmt::format("*ELEMENT, TYPE=C3D{}\n", nodes), all = "*NODE\n";
    std::map<int, Place> used;
    const auto pieces = patterns();
    for (int brick = 0, count = 0; brick < cells[0] * cells[1] * cells[2]; ++brick) {
      for (const std::vector<Place>& piece : pieces) {
        elements += std::to_string(++count);
        for (const Place& p : piece) {
          const Place at = {p[0] + 2 * (brick % cells[0]), p[1] + 2 * (brick / cells[0] % cells[1]),
                            p[2] + 2 * (brick / cells[0] / cells[1])};
          used[tag(at)] = at;
          elements += fmt::format(",\n{}", tag(at));
        }
        elements += "\n";
      }
    }
    std::map<std::string, std::string> sets;
    for (const auto& [number, p] : used) {
      all += fmt::format("{}, {}\n", number, fmt::join(position(p), ", "));
      const std::string line = fmt::format("{}\n", number);
      if (p[0] == 0) sets["root"] += line;
      if (p[0] == 0 && p[1] == 0) sets["edge"] += line;
      if (p[0] == 2 * cells[0]) sets["tip"] += line;
      if (p[2] == 2 * cells[2]) sets["top"] += line;
      if (p[0] % (2 * cells[0]) == 0 || p[1] % (2 * cells[1]) == 0 || p[2] % (2 * cells[2]) == 0) sets["skin"] += line;
    }
    all += elements;
    for (const auto& [name, lines] : sets) all += fmt::format("*NSET, NSET={}\n{}", name, lines);
    return all;
  }

  [[nodiscard]] flexible::Mesh mesh() const {
    return flexible::read_mesh({"box.inp", text()}, 1, [](const std::string&) {});
  }

  /// A model in which BOX stands for the keys that name this mesh.
  [[nodiscard]] Model in(std::string model, const std::function<void(const std::string&)>& notify = nullptr) const {
    static std::list<Scratch> folders;  // a model may read its mesh again
    const Scratch& scratch = folders.emplace_back();
    scratch.write("box.inp", text());
    for (std::size_t at = model.find("BOX"); at != std::string::npos; at = model.find("BOX"))
      model.replace(at, 3, R"(mesh = "box.inp", root = "root")");
    scratch.write("box.mech", model);
    return Model::load(scratch.path / "box.mech", {{}, notify});
  }

  int nodes;  ///< of an element
  Place cells;
  Point size = {1, 1, 1};
  double distortion = 0;
};

flexible::ReducedSolid reduced(const flexible::Mesh& mesh, int modes, const std::vector<std::string>& faces = {}) {
  return flexible::reduce(mesh, {0, "root", modes, faces, {}, {}}, [](const std::string&) {});
}

double frequency(const flexible::ReducedSolid& solid, int k) {
  return std::sqrt(solid.stiffnesses.at(k) / solid.inertia.masses.at(k));
}

std::vector<double> frequencies(Model model) {
  std::vector<double> result;
  for (const Mode& mode : model.linearize().modes) result.push_back(mode.frequency);
  return result;
}

class SolidElement : public testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(Nodes, SolidElement, testing::Values(4, 10, 8, 20), testing::PrintToStringParamName());

// Oracle: Hooke's law, with λ = μ = 0.4. A uniform stress leaves no force on an inner node.
TEST_P(SolidElement, PassesThePatchTestOnDistortedCells) {
  const flexible::Mesh mesh = Box{GetParam(), {3, 2, 2}, {1, 0.7, 0.5}, 0.08}.mesh();
  const std::array<Point, 3> gradient = {{{1, 2, 3}, {-4, 5, 6}, {7, 8, -2}}};
  const std::array<double, 6> hooke = {2.4, 5.6, 0, -0.8, 5.6, 4};
  Matrix field(3 * static_cast<int>(mesh.nodes.size()), 1);
  for (int row = 0; row < field.rows(); ++row)
    field(row, 0) = flexible::scalar_product(gradient[row % 3], mesh.nodes[row / 3]);
  const flexible::Assembly assembly(mesh, 0.25);
  const Matrix forces = product(assembly.stiffness(), field), stresses = assembly.nodal_stresses(field);
  const std::vector<int> inner = interior_nodes(mesh, {0, "skin", 0, {}, {}, {}});
  ASSERT_FALSE(inner.empty());
  for (const int node : inner)
    EXPECT_LT(std::hypot(forces(3 * node, 0), forces(3 * node + 1, 0), forces(3 * node + 2, 0)), 1e-13);
  for (int row = 0; row < stresses.rows(); ++row) ASSERT_NEAR(stresses(row, 0), hooke[row % 6], 1e-11) << row;
}

// Oracles: a uniform stress under a traction; and the resultant of a pressure, and its moment about the root.
TEST_P(SolidElement, CarriesSurfaceLoads) {
  const Box box{GetParam(), {3, 2, 2}, {1, 0.7, 0.5}, 0.08};
  std::string notes;
  const Evaluation pulled = box.in(R"(solid B(BOX, density = 1, young = 1e7, poisson = 0, modes = 2)
    traction(on = B, face = "tip", value = [3, 0, 0])
    output u = B.displacement([0.6, 0.35, 0.1]), s = B.stress([0.2, 0, 0.1]), peak = B.max_stress)",
                                   [&](const std::string& note) { notes += note; })
                                .equilibrium()
                                .values;
  EXPECT_NEAR(pulled["u.x"], 1.8e-7, 1e-12);  // the strain of 3e-7 bounds the terms of second order
  EXPECT_NEAR(pulled["s"], 3, 1e-5);
  EXPECT_NEAR(pulled["peak"], 3, 1e-5);
  EXPECT_EQ(notes, "");
  const Evaluation pressed = box.in(R"(solid B(BOX, density = 1, young = 1e9, poisson = 0.3, modes = 0)
    pressure(on = B, face = "top", value = 2)
    output R = B.reaction, N = B.reaction_torque)")
                                 .eval();
  EXPECT_NEAR(pressed["R.z"], 1.4, 1e-12);
  EXPECT_NEAR(pressed["N.y"], -0.7, 1e-12);
}

// Oracle: with a Poisson's ratio of 0, a cube's fourth mode is a bar's quarter wave. Its error goes as h^(2 × degree).
TEST_P(SolidElement, ConvergesAtItsOrder) {
  const int degree = GetParam() < 10 ? 1 : 2, coarse = degree == 1 ? 4 : 2;
  const auto error = [](int n) { return frequency(reduced(Box{GetParam(), {n, n, n}}.mesh(), 4), 3) - pi / 2; };
  EXPECT_NEAR(std::log2(error(coarse) / error(2 * coarse)), 2 * degree, 0.3);
}

TEST_P(SolidElement, NamesACellThatIsInvertedOrFlat) {
  for (const double depth : {-1, 0}) {
    flexible::Mesh mesh = Box{GetParam(), {1, 1, 1}}.mesh();
    mesh.cell_tags[0] = 71;
    for (Point& node : mesh.nodes) node[0] *= depth;
    EXPECT_TRUE(
        mentions(error_of([&] { reduced(mesh, 1); }), {"element 71", "box.inp", depth < 0 ? "inverted" : "flat"}));
  }
}

// Oracle: Euler and Bernoulli's 3.516 √(EI/(ρA L⁴)), which shear lowers by less than 1e-3 here.
TEST(Solid, BendsWithOneLayerOfBricksAndKeepsTwinsTogether) {
  for (const Box& box : {Box{8, {24, 1, 1}, {1, 0.02, 0.02}}, Box{20, {30, 1, 1}, {1, 0.02, 0.02}}}) {
    const flexible::ReducedSolid solid = reduced(box.mesh(), 3);
    ASSERT_EQ(solid.stiffnesses.size(), 4);
    EXPECT_NEAR(frequency(solid, 0) / (0.02 / std::sqrt(12)), 3.516, 0.005);
    EXPECT_NEAR(frequency(solid, 1) / frequency(solid, 0), 1, 1e-8);
    EXPECT_NEAR(frequency(solid, 3) / frequency(solid, 2), 1, 1e-8);
    // Each keeps to its own plane, where a first mode with a peak of 1 moves the centre of mass by 0.3915.
    EXPECT_NEAR(solid.com[1].linear[0], 0.3915, 1e-3);
    EXPECT_NEAR(solid.com[2].linear[1], 0.3915, 1e-3);
  }
}

// The dense solver, which takes over when so many are asked for, is the oracle for Lanczos's.
TEST(Solid, MissesNoMode) {
  const flexible::Mesh mesh = Box{8, {6, 2, 2}}.mesh();
  const flexible::ReducedSolid all = reduced(mesh, 200);
  EXPECT_EQ(all.stiffnesses.size(), 162);
  for (const int count : {1, 2, 5, 6, 9, 14}) {
    const flexible::ReducedSolid some = reduced(mesh, count);
    const int found = static_cast<int>(some.stiffnesses.size());
    for (int k = 0; k < found; ++k) EXPECT_NEAR(frequency(some, k), frequency(all, k), 1e-10) << count;
    EXPECT_GT(frequency(all, found), 1.001 * frequency(all, found - 1)) << count;
  }
}

TEST(Solid, EachFactorizationSolves) {
  const flexible::Mesh mesh = Box{10, {3, 2, 2}, {1, 1, 1}, 0.08}.mesh();
  const flexible::Sparse K =
      flexible::Assembly(mesh, 0.3).stiffness().part(interior_nodes(mesh, {0, "root", 0, {}, {}, {}}));
  Matrix fields(K.rows(), 2);
  for (int k = 0; k < 2 * K.rows(); ++k) fields.data()[k] = std::sin(k);
  flexible::Triangle triangle(K);
  const auto expect_solves = [&](const std::unique_ptr<flexible::Factor>& factor) {
    ASSERT_NE(factor, nullptr);
    const Matrix solved = factor->solve(product(K, fields));
    for (int k = 0; k < 2 * K.rows(); ++k) ASSERT_NEAR(solved.data()[k], fields.data()[k], 1e-10);
  };
  ASSERT_GT(K.rows(), 100);
  expect_solves(simplicial_factor(triangle));
  if (!APPELL_HAS_CHOLMOD) GTEST_SKIP() << "this build has no CHOLMOD";
  expect_solves(supernodal_factor(triangle));
}

// Oracles, for EI = ρA = L = 1: the classical flapping frequency of 7.3604 at Ω = 6; and, spun about its own axis, a
// whirl that the turning frame sees at ω ∓ Ω. The tolerances allow for the bar's depth and for the few modes.
TEST(Solid, StiffensAndWhirlsAsABeamDoes) {
  const std::string bar = ", BOX, density = 1e4, young = 12e8, poisson = 0, modes = 8)";
  for (const Box& box : {Box{8, {30, 1, 1}, {1, 0.01, 0.01}}, Box{20, {30, 1, 1}, {1, 0.01, 0.01}}}) {
    const std::vector<double> spun = frequencies(box.in("solid B(rotate = rotz(6*t)" + bar));
    EXPECT_NEAR(spun[0], std::sqrt(7.3604 * 7.3604 - 36), 0.01);
    EXPECT_NEAR(spun[1], 7.3604, 0.005);
    const std::vector<double> whirling = frequencies(box.in("solid B(rotate = rotx(2*t)" + bar));
    EXPECT_NEAR(whirling[0], 3.516 - 2, 0.003);
    EXPECT_NEAR(whirling[1], 3.516 + 2, 0.003);
  }
}

// Oracles, for EI = L = 1: the tip moves by F/3, turns by F/2 and draws in by 3/5 of its deflection squared; Euler's
// load.
TEST(Solid, BendsAndBucklesUnderALoadOnAFace) {
  const Box box{20, {30, 1, 1}, {1, 0.02, 0.01}};
  const std::string column = R"(
    solid B(BOX, density = 5e3, young = 6e8, poisson = 0, modes = 2)
    force(on = B.face("tip"), value = [-P, 0, F])
    output r = B.face("tip").origin, n = B.face("tip").x)";
  const Evaluation rest = box.in("param P = 0, F = 0.003" + column).equilibrium().values;
  EXPECT_NEAR(rest["r.z"], 1e-3, 1e-6);
  EXPECT_NEAR(rest["n.z"], 1.5e-3, 1e-6);
  EXPECT_NEAR(rest["r.x"] - 1, -6e-7, 2e-9);
  EXPECT_NEAR(box.in("param P = 0, F = 0" + column).root_locus({"P", 1, 4, 2}, {true}).changes.at(0).value, pi * pi / 4,
              0.005);
}

// Oracle, for EI = L = 1: F/3, to which shear adds 0.1%.
TEST(Solid, FourNodeTetrahedraBendAsTenDo) {
  const std::string bar = R"(solid B(BOX, density = 1, young = 12/0.05^4, poisson = 0, modes = 2)
    force(on = B.face("tip"), value = [0, 3e-3, 0])
    output y = B.face("tip").origin.y)";
  EXPECT_NEAR((Box{4, {20, 1, 1}, {1, 0.05, 0.05}}.in(bar).equilibrium().values["y"]), 1e-3, 5e-6);
}

// Oracle, for EI = L = 1: a force at a bends the tip by F a²(3 − a)/6, and has the moment F a about the root.
TEST(Solid, AForceAtAPointActsOnTheMatterThere) {
  const Box box{20, {20, 1, 1}, {1, 0.02, 0.02}};
  const auto loaded = [&](const std::string& at) {
    return box.in(fmt::format(R"(solid B(at = [7, 0, 0], BOX, density = 1, young = 12/0.02^4, poisson = 0, modes = 2)
      force(on = B, {} value = [0, 1e-3, 0])
      output u = B.displacement([1, 0, 0]).y, N = B.reaction_torque.z)",
                              at));
  };
  for (const auto& [at, a] : {std::pair{"at = B.point([0.2, 0, 0]),", 0.2},
                              {"at = [8, 0, 0],", 1.0},
                              {"", 0.5},
                              {R"(at = B.face("tip").origin,)", 1.0}}) {
    const Evaluation rest = loaded(at).equilibrium().values;
    EXPECT_NEAR(rest["u"] / (1e-3 * a * a * (3 - a) / 6), 1, 5e-3) << at;
    EXPECT_NEAR(rest["N"], -1e-3 * a, 1e-8) << at;
  }
  EXPECT_TRUE(mentions(error_of([&] { loaded("at = B.point([0.5, 1, 0]),"); }), {"[0.5, 1, 0]", "no matter"}));
}

// The oracle is the same mesh with several times the modes.
TEST(Solid, ListsOnlyFrequenciesThatAreRight) {
  const Box box{8, {10, 1, 1}, {1, 0.1, 0.06}};
  for (const char* form : {"solid B(BOX, {})\nparticle end(parent = B.face(\"tip\"), mass = 0.001)",
                           "coord x, y, z\nattitude e\nsolid B(at = [x, y, z], rotate = e, BOX, {})"}) {
    const auto linear = [&](int modes) {
      const std::string keys = fmt::format("density = 1, young = 1, poisson = 0.3, modes = {}", modes);
      return box.in(fmt::format(fmt::runtime(form), keys)).linearize();
    };
    const std::vector<Mode> right = linear(40).modes;
    const Linearization reduced = linear(6);
    EXPECT_GE(reduced.modes.size(), 2) << form;
    EXPECT_LT(reduced.modes.size(), reduced.states.size() / 2 - (form[0] == 'c' ? 6 : 0)) << form;
    for (const Mode& mode : reduced.modes) {
      const auto agrees = [&](const Mode& other) { return std::abs(mode.frequency / other.frequency - 1) < 0.01; };
      EXPECT_TRUE(std::ranges::any_of(right, agrees)) << form << " " << mode.frequency;
    }
  }
}

// A slender bar twists by T L/(G J), with J = 0.1406 a⁴, though no point of it moves far; and it stretches by σ/E.
TEST(Solid, FailsPastItsTheory) {
  const std::string bar = R"(param twist = 0, strain = 0
    solid B(BOX, density = 1, young = 2, poisson = 0, modes = 2)
    torque(on = B.face("tip"), value = [twist*0.1406*0.05^4, 0, 0])
    force(on = B.face("tip"), value = [2*strain*0.05^2, 0, 0]))";
  const auto rest = [&](const std::string& old, const std::string& fresh) {
    Box{20, {8, 2, 2}, {1, 0.05, 0.05}}.in(replaced(bar, old, fresh)).equilibrium();
  };
  rest("twist = 0", "twist = 0.25");
  rest("strain = 0", "strain = 0.045");
  EXPECT_TRUE(mentions(error_of([&] { rest("twist = 0", "twist = 0.35"); }, Error::Kind::computation), {"0.3 rad"}));
  EXPECT_TRUE(mentions(error_of([&] { rest("strain = 0", "strain = 0.055"); }, Error::Kind::computation), {"5%"}));
}

TEST(Solid, ATumblingChainConservesEnergyAndMomentum) {
  Model chain = Box{8, {3, 1, 1}, {1, 0.3, 0.2}, 0.05}.in(R"(coord x, y, z, q = 1
    attitude a
    initial x' = 1, a.w1 = 0.5, a.w2 = 1, a.w3 = 2, q' = -1.5
    solid A(at = [x, y, z], rotate = a, BOX, density = 10, young = 2e4, poisson = 0.3, modes = 0)
    solid B(parent = A.face("tip"), rotate = rotz(q), BOX, density = 7, young = 1e4, poisson = 0.3, modes = 2)
    output energy = system.energy, p = system.momentum, H = system.angular_momentum)");
  const Trajectory run = chain.simulate({.until = 0.3, .every = 0.02, .tolerance = 1e-10});
  for (const char* name : {"energy", "p.x", "p.y", "p.z", "H.x", "H.y", "H.z"})
    EXPECT_LT(drift(run[name]), 1e-7) << name;
  EXPECT_GT(drift(run["B.eta[1]"]), 1e-3);
}

TEST(Solid, RefusesRootsAndFacesThatCannotBe) {
  const flexible::Mesh mesh = Box{10, {2, 1, 1}}.mesh();
  EXPECT_TRUE(mentions(error_of([&] { reduced(mesh, 1, {"top"}); }), {"'top'", "root 'root'"}));
  EXPECT_TRUE(mentions(error_of([&] { reduced(mesh, 1, {"tip", "tip"}); }), {"shares nodes with the face 'tip'"}));
  EXPECT_TRUE(mentions(error_of([&] {
                         interior_nodes(mesh, {0, "edge", 1, {}, {}, {}});
                       }),
                       {"'edge'", "does not hold"}));
  EXPECT_FALSE(flexible::locate(mesh, {1.01, 0, 0}));
  // One brick between a root and a face has no inner node. Its stretching has the mass 1/3 and the stiffness 1.
  const flexible::ReducedSolid brick = reduced(Box{8, {1, 1, 1}}.mesh(), 0, {"tip"});
  EXPECT_NEAR(frequency(brick, 3), std::sqrt(3), 1e-12);
}

TEST(SolidCache, KeysOnAllThatMatters) {
  flexible::Mesh mesh = Box{8, {2, 1, 1}}.mesh();
  const flexible::SolidTask task = {0.3, "root", 2, {}, {"tip"}, {}};
  const std::string key = cache_key(mesh, task);
  mesh.path = "moved.inp";
  EXPECT_EQ(cache_key(mesh, task), key);
  EXPECT_NE(cache_key(mesh, {0.31, "root", 2, {}, {"tip"}, {}}), key);
  EXPECT_NE(cache_key(mesh, {0.3, "root", 2, {}, {}, {"tip"}}), key);
  flexible::Mesh other = mesh;
  other.sets["tip"] = other.sets["top"];
  EXPECT_NE(cache_key(other, task), key);
  mesh.nodes[5][1] += 1e-15;
  EXPECT_NE(cache_key(mesh, task), key);
}

TEST(SolidCache, ChangesNoResultWhenUsedDamagedOrUnwritable) {
  const Scratch scratch;
  scratch.write("box.inp", Box{10, {2, 1, 1}, {1, 1, 1}, 0.05}.text());
  scratch.write("box.mech",
                R"(solid B(mesh = "box.inp", root = "root", density = 1, young = 1e3, poisson = 0.3, modes = 1)
    pressure(on = B, face = "top", value = 1)
    traction(on = B, face = "top", value = [1, 0, 0])
    output r = B.face("tip").origin, peak = B.max_stress)");
  const auto run = [&](const std::string& before, const std::string& folder = "cache") {
    return scratch.run(
        fmt::format("{}; XDG_CACHE_HOME=$PWD/{} appell equilibrium box.mech --format json", before, folder));
  };
  const Scratch::Result first = run("true");
  ASSERT_EQ(first.status, 0) << first.err;
  const std::filesystem::path file = std::filesystem::directory_iterator(scratch.path / "cache/appell")->path();
  const std::string sound = contents(file);
  EXPECT_EQ(run("ln cache/appell/* link").out, first.out);
  EXPECT_EQ(std::filesystem::hard_link_count(file), 2) << "it was written again";
  std::string flipped = sound;
  flipped[sound.size() / 3] ^= 1;
  for (const std::string& damaged : {flipped, sound.substr(0, sound.size() / 2), std::string()}) {
    std::ofstream(file, std::ios::binary) << damaged;
    EXPECT_EQ(run("true").out, first.out);
    EXPECT_TRUE(contents(file) == sound);
  }
  EXPECT_EQ(run("touch plain", "plain").out, first.out);
}

TEST(SolidCache, DropsWhatHasLainUnusedLongest) {
  const Scratch scratch;
  const flexible::ReducedSolid solid = reduced(Box{8, {2, 1, 1}}.mesh(), 2);
  flexible::Cache cache{scratch.path};
  scratch.write("other.txt", "not ours");
  for (const char* key : {"a", "b"}) cache.store(key, solid);
  ASSERT_EQ(scratch.run("touch -t 200001010000 a.solid other.txt; touch -t 200101010000 b.solid").status, 0);
  EXPECT_TRUE(cache.load("a"));
  cache.max_bytes = 2 * std::filesystem::file_size(scratch.path / "a.solid");
  cache.store("c", solid);
  EXPECT_EQ(scratch.run("ls").out, "a.solid\nc.solid\nother.txt\n");
}

}  // namespace
}  // namespace appell::test

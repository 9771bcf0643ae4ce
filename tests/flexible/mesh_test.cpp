// Reading meshes, and writing them for ParaView.
#include "flexible/mesh.h"

#include <fmt/core.h>

#include <cmath>
#include <cstring>

#include "appell/scene.h"
#include "support.h"

namespace appell::test {
namespace {

using flexible::Mesh;
using flexible::Point;

Mesh read(const std::string& bytes, const appell::text::Notify& warn = nullptr) {
  return flexible::read_mesh({"m", bytes}, 1, warn);
}
const flexible::Set& set_of(const Mesh& mesh, const std::string& name) { return mesh.sets.at(set_named(mesh, name)); }
/// By the divergence theorem: it is right only if the boundary is closed and faces outward.
double volume_of(const Mesh& mesh) {
  double sum = 0;
  for (const flexible::Facet& facet : mesh.boundary) {
    for (int i = 1; i < (facet.size() % 3 == 0 ? 2 : 3); ++i) {
      const Point a = mesh.nodes[facet[0]], b = mesh.nodes[facet[i]], c = mesh.nodes[facet[i + 1]];
      for (int k = 0; k < 3; ++k) sum += a[k] * (b[(k + 1) % 3] * c[(k + 2) % 3] - b[(k + 2) % 3] * c[(k + 1) % 3]) / 6;
    }
  }
  return sum;
}

// Two unit bricks along x.
constexpr const char* bricks = R"(*Heading
two bricks
*Node, nset=all
10, 0, 0, 0
11, 0, 1, 0
12, 0., 1., 1.
13, 0, , 1
** a comment amid the data
20, 1, 0, 0
21, 1, 1, 0
22, 1, 1, 1
23, 1, 0, 1
30, 2, 0, 0
31, +2, 1, 0
32, 0.2D1, 1, 1
33, 2, 0, 1
99, 7, 7, 7
*ELEMENT,
  TYPE=c3d8r, ELSET=Body
1, 10, 20, 21, 11,
   13, 23, 22, 12
5, 20, 30, 31, 21, 23, 33, 32, 22,
*nset, nset=Left, generate
10, 13
*Nset, nset="both ends"
left, 30, 31, 32, 33
*Elset, elset=far, generate
2, 4000000000000
*Surface, name=Right
FAR, s4
)";

TEST(Mesh, AbaqusCardsNameFacesAndNodes) {
  const Mesh mesh = read(bricks);
  EXPECT_EQ(mesh.nodes.size(), 12U);
  EXPECT_EQ(mesh.cell_tags, (std::vector<long>{1, 5}));
  EXPECT_NEAR(volume_of(mesh), 2, 1e-14);
  EXPECT_EQ(set_of(mesh, "LEFT").facets.size(), 1U);
  EXPECT_EQ(set_of(mesh, "both ends").facets.size(), 2U);
  EXPECT_EQ(set_of(mesh, "body").facets.size(), 10U);
  EXPECT_TRUE(mentions(error_of([&] { set_named(mesh, "Lefft"); }), {"Lefft", "did you mean 'Left'", "Right"}));

  // The faces S1 to S6 of the second brick, as an axis and the place along it.
  int side = 0;
  for (const auto& [axis, place] : {std::pair(2, 0), {2, 1}, {1, 0}, {0, 2}, {1, 1}, {0, 1}}) {
    const Mesh other = read(replaced(bricks, "s4", fmt::format("S{}", ++side)));
    EXPECT_EQ(set_of(other, "right").nodes.size(), 4U);
    for (const int node : set_of(other, "right").nodes) EXPECT_EQ(other.nodes[node][axis], place) << side;
  }
}

TEST(Mesh, TextMayBeSavedAnyWay) {
  std::string windows = "\xef\xbb\xbf", wide = "\xff\xfe";
  for (const char c : std::string_view(bricks)) windows += c == '\n' ? std::string("\r\n") : std::string(1, c);
  for (const char c : std::string_view(bricks)) wide += {c, '\0'};
  EXPECT_EQ(read(windows).nodes, read(bricks).nodes);
  EXPECT_EQ(read(wide).nodes, read(bricks).nodes);
}

TEST(Mesh, AnInstanceOfAnIncludedPartIsShiftedAndThenTurned) {
  const Scratch here;
  here.write("part.inp", bricks);
  const std::string text = R"(*Part, name=P
*Include, input=part.inp
*End Part
*Assembly, name=A
*Instance, name=P-1, part=P
1, 0, 0
0, 0, 0, 0, 0, 5, 90
*End Instance
*Node
10, 9, 9, 9
*Nset, nset=Left, instance=P-1
30
*Surface, name=top
P-1.Body, S2
*End Assembly
)";
  const Mesh mesh = flexible::read_mesh({here.path / "m.inp", text}, 2, nullptr);
  const Point corner = mesh.nodes[set_of(mesh, "left").nodes.at(0)];
  EXPECT_NEAR(corner[0], 0, 1e-14);
  EXPECT_NEAR(corner[1], 6, 1e-14);
  EXPECT_EQ(set_of(mesh, "P-1.Left").nodes.size(), 4U);
  EXPECT_EQ(set_of(mesh, "top").facets.size(), 2U);
  here.write("part.inp", "*include, input=part.inp\n");
  EXPECT_TRUE(mentions(error_of([&] {
                         flexible::read_mesh({here.path / "m.inp", text}, 1, nullptr);
                       }),
                       {"includes itself"}));
}

TEST(Mesh, MistakesAreNamedWithTheirLines) {
  const auto error = [](const std::string& old, const std::string& fresh) {
    return error_of([&] { read(replaced(bricks, old, fresh)); });
  };
  EXPECT_TRUE(mentions(error("c3d8r", "C3D6"), {"m:18:", "C3D6"}));
  EXPECT_TRUE(mentions(error("5, 20, 30", "5, 20, 77"), {"m:22:", "element 5", "node 77"}));
  EXPECT_TRUE(mentions(error("5, 20, 30", "5, 99, 30"), {"m:22:", "element 5", "loose"}));
  EXPECT_TRUE(mentions(error("5, 20, 30", "5, 30, 30"), {"node 30 twice"}));
  EXPECT_TRUE(mentions(error("left, 30", "lift, 30"), {"m:26:", "lift", "Left"}));
  EXPECT_TRUE(mentions(error("+2, 1", "nan, 1"), {"m:14:", "nan"}));
  EXPECT_TRUE(mentions(error("s4", "S7"), {"m:30:", "S7"}));
  EXPECT_TRUE(mentions(error_of([] { read({bricks, std::strstr(bricks, "33, 32, 22")}); }), {"m:22:", "cut off"}));
  EXPECT_TRUE(
      mentions(error_of([] { read(bricks + std::string("*nset, nset=end\n30, 31, 32, 3")); }), {"m:32:", "cut off"}));
  EXPECT_TRUE(mentions(error("ELSET=Body", "ELSET=Body, OFFSET=100"), {"m:18:", "OFFSET"}));
  EXPECT_TRUE(mentions(error_of([] { read("solid part\nfacet normal 0 0 1\n"); }), {"neither"}));

  std::string mixed = "*node\n";
  for (int node = 1; node <= 11; ++node) mixed += fmt::format("{0}, {0}, 0, 0\n", node);
  mixed += "*element, type=C3D10\n1, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10\n*element, type=C3D4\n2, 1, 3, 2, 11\n";
  EXPECT_TRUE(mentions(error_of([&] { read(mixed); }), {"m:16:", "conform"}));

  const Mesh stale = read(std::string(bricks) + "*nset, nset=old\n10, 55\n");  // only its use is an error
  EXPECT_TRUE(mentions(error_of([&] { set_named(stale, "old"); }), {"m:32:", "node 55"}));
}

TEST(Mesh, WhatWouldBeLeftOutOfADeckIsAnError) {
  const std::string steel = "*Material, name=steel\n*Elastic\n210e9, 0.3\n*Solid Section, elset=body, material=steel\n";
  const std::vector<std::pair<std::string, Settings>> cases = {
      {"*Tie, name=glue\nleft, right\n", {"m:31:", "glue"}},
      {"*EQUAT\n2\n30, 1, 1., 31, 1, -1.\n", {"m:31:", "*EQUAT"}},
      {"*MPC\nBEAM, 30, 31\n", {"m:31:", "*MPC"}},
      {"*Rigid Body, nset=left\n", {"m:31:", "Rigid Body"}},
      {"*Coupling, constraint name=hub, ref node=99, surface=right\n*Kinematic\n", {"m:31:", "hub"}},
      {"*Element, type=MASS, elset=weight\n7, 30\n*Mass, elset=weight\n2.\n", {"m:33:", "weight"}},
      {"*Element, type=SPRINGA, elset=coil\n7, 30, 99\n*Spring, elset=coil\n\n2.\n", {"m:33:", "coil"}},
      {"*Element, type=T3D2, elset=brace\n7, 10, 32\n*Solid Sect, elset=BRACE, material=a\n", {"m:33:", "BRACE"}},
      {"*Element, type=S4, elset=skin\n7, 30, 31, 32, 33\n*Shell Section, elset=skin\n0.1\n", {"m:33:", "skin"}},
      {steel + "*Solid Section, elset=far, material=rubber\n", {"m:35:", "far", "rubber", "steel"}},
      {steel + "*Material, name=lead\n*Elastic\n16e9, 0.3\n*Solid Section, elset=far, material=lead\n", {"lead"}}};
  for (const auto& each : cases) EXPECT_TRUE(mentions(error_of([&] { read(bricks + each.first); }), each.second));
}

TEST(Mesh, SoundDecksGetNoMessage) {
  const std::string whole =
      std::string("*Part, name=\"My part\"\n") + bricks + R"(*Solid Section, elset=body, material=a
,
*Elset, elset=second
5
*Solid Section, elset=second, material=b
*Nset, nset=right
20
*Surface, name=inner
body, INTERIOR
*Element, type=S4R5, elset=skin
8, 30, 31, 32, 33
*Element, type=DS4, elset=skin
9, 10, 11, 12, 13
*End Part
*Assembly, name=A
*Instance, name="My part-1", part="My part"
*End Instance
*Nset, nset=foot,
 unsorted, internal
"My part-1"."both ends"
*End Assembly
*Material, name=a
*Density
7850.,
*Material, name=b
*Density
7.85e3
*Step
*Static
*Boundary
foot, 1, 3
*Node Print, nset=foot
*El File
*End Step
)";
  for (const auto& [old, fresh] : {std::pair{"c3d8r", "C3D8P"},
                                   {"21, 11,\n", "21, 11\n"},
                                   {"+2, 1", "0.02+2, 10.-1"},
                                   {"*Node, nset=all\n", "*Node, nset=all\n31, 5, 5, 5\n"}}) {
    const Mesh mesh = read(replaced(whole, old, fresh), [](const std::string& text) { ADD_FAILURE() << text; });
    EXPECT_NEAR(volume_of(mesh), 2, 1e-14) << fresh;
    EXPECT_EQ(set_of(mesh, "foot").nodes.size(), 8U);
    EXPECT_EQ(set_of(mesh, "skin").facets.size(), 2U);
    EXPECT_TRUE(mentions(error_of([&] { set_named(mesh, "right"); }), {"both faces and other nodes"}));
    EXPECT_TRUE(mentions(error_of([&] { set_named(mesh, "inner"); }), {"inside"}));
  }
}

TEST(Mesh, ADistributingCouplingAddsNothing) {
  for (const char* more : {"*Element, type=DCOUP3D, elset=ref\n7, 99\n*Distributing coupling, elset=ref\nleft, 1.\n",
                           "*Coupling, ref node=99, surface=right\n*Distributing\n1, 3\n"}) {
    std::string said;
    EXPECT_NEAR(volume_of(read(std::string(bricks) + more, [&](const std::string& text) { said += text; })), 2, 1e-14);
    EXPECT_TRUE(mentions(said, {"coupling is ignored"}));
  }
}

// Oracle: the end of a bar under the stress σ moves by σ L/E. The mesh is in millimetres, far from its origin, and
// turned so that its axis is [0.6, 0.8, 0].
TEST(Mesh, APlaneOrABoxChoosesNodes) {
  const Scratch here;
  std::string deck = "*Node\n";
  for (int node = 0; node < 12; ++node) {
    const int along = node / 4, across = node % 4 == 1 || node % 4 == 2, up = node % 4 / 2;
    deck += fmt::format("{}, {}, {}, {}\n", node + 1, 1e6 + 600 * along - 800 * across, 800 * along + 600 * across,
                        1000 * up);
  }
  here.write("bar.inp", deck + "*Element, type=C3D8\n1, 1, 5, 6, 2, 4, 8, 7, 3\n2, 5, 9, 10, 6, 8, 12, 11, 7\n");
  const auto bar = [&](const std::string& root, const std::string& more = "") {
    return Model::parse(
        "solid B(mesh = \"bar.inp\", scale = 1e-3, density = 1, young = 100, poisson = 0, modes = 1, "
        "root = " +
            root + ")\n" + more,
        here.path / "m.mech");
  };
  const std::string foot = "plane([1000, 0, 0], [3, 4, 0])";
  const Evaluation rest = bar(foot, R"(param L = 2
let end = [1000, 0, 0] + L*[0.6, 0.8, 0]
pressure(on = B, face = plane(end, [-0.6, -0.8, 0]), value = -1)
output moved = norm(B.displacement(end)))")
                              .equilibrium()
                              .values;
  EXPECT_NEAR(rest["moved"], 0.02, 1e-9);
  // The box holds only the nodes of the end face, two of which miss it by rounding.
  const Evaluation start = bar(foot, "output p = B.face(box([1001.1999, 3, 1], [1000.4001, 1.6, 0])).origin").eval();
  EXPECT_NEAR(start["p.x"], 1000.8, 1e-9);
  EXPECT_NEAR(start["p.y"], 1.9, 1e-9);
  EXPECT_NEAR(start["p.z"], 0.5, 1e-9);

  const std::vector<std::pair<std::string, Settings>> cases = {
      {"plane([0, 0, 0], [1, 0, 0])", {"m.mech:1:", "no node", "[999.2, 0, 0]", "scale"}},
      {"plane([1000, 0, 0.5], [0, 0, 1])", {"cuts through element 1"}},
      {"plane([1000, 0, 0], [0, 0, 0])", {"normal"}},
      {"plane([1000, 0, 0], [0, 1, 0])", {"can turn about it"}},
      {"box(1, 2, 3)", {"opposite corner"}},
      {"\"foot\"", {"plane("}}};
  for (const auto& each : cases) EXPECT_TRUE(mentions(error_of([&] { bar(each.first); }), each.second));
}

/// One quadratic cell in two groups, and a face of it, in any of Gmsh's four formats.
class GmshFile {
 public:
  GmshFile(bool brick, bool blocks, bool binary) : blocks_(blocks), binary_(binary) {
    std::vector<Point> nodes = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    if (brick) nodes = {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 1}, {1, 1, 1}, {0, 1, 1}};
    // The edges in the order of the manual's section "Node ordering".
    const std::string edges = brick ? "010304121523263745475667" : "011220303231";
    for (std::size_t at = 0; at < edges.size(); at += 2) {
      const Point a = nodes[edges[at] - '0'], b = nodes[edges[at + 1] - '0'];
      nodes.push_back({(a[0] + b[0]) / 2, (a[1] + b[1]) / 2, (a[2] + b[2]) / 2});
    }
    bytes = fmt::format("$MeshFormat\n{} {:d} 8\n", blocks ? "4.1" : "2.2", binary);
    if (binary) put<int>({1});
    bytes += "\n$EndMeshFormat\n$PhysicalNames\n1\n2 4 \"the base\"\n$EndPhysicalNames\n";
    if (blocks) put_entities();
    put_nodes(nodes);
    bytes += blocks ? "$Elements\n" : "$Elements\n3\n";
    if (blocks) put<long>({2, 2, 1, 2});
    put_element(2, brick ? 16 : 9, 4, brick ? std::vector{0, 1, 2, 3, 8, 11, 13, 9} : std::vector{0, 1, 2, 4, 5, 6});
    std::vector<int> all(nodes.size());
    for (int i = 0; i < std::ssize(all); ++i) all[i] = i;
    put_element(3, brick ? 17 : 11, 1, all);
    if (!blocks) put_element(3, brick ? 17 : 11, 2, all);
    bytes += "\n$EndElements";
  }

  std::string bytes;

 private:
  template <class Number>
  void put(const std::vector<Number>& numbers) {
    for (const Number number : numbers)
      bytes +=
          binary_ ? std::string(reinterpret_cast<const char*>(&number), sizeof number) : fmt::format("{} ", number);
  }
  void put_tag(int node) { blocks_ ? put<long>({100 + 7 * node}) : put<int>({100 + 7 * node}); }

  void put_entities() {
    bytes += "$Entities\n";
    put<long>({0, 0, 1, 1});
    for (const std::vector<int>& groups : {std::vector{-4}, std::vector{1, 2}}) {
      put<int>({1});
      put<double>({0, 0, 0, 1, 1, 1});
      put<long>({std::ssize(groups)});
      put(groups);
      put<long>({0});
    }
    bytes += "\n$EndEntities\n";
  }

  void put_nodes(const std::vector<Point>& nodes) {
    const long count = std::ssize(nodes);
    bytes += blocks_ ? "$Nodes\n" : fmt::format("$Nodes\n{}\n", count);
    if (blocks_) {
      put<long>({1, count, 100, 93 + 7 * count});
      put<int>({3, 1, 0});
      put<long>({count});
      for (int node = 0; node < count; ++node) put_tag(node);
    }
    for (int node = 0; node < count; ++node) {
      if (!blocks_) put_tag(node);
      put<double>({nodes[node].begin(), nodes[node].end()});
    }
    bytes += "\n$EndNodes\n";
  }

  void put_element(int dimension, int type, int group, const std::vector<int>& nodes) {
    if (blocks_) {
      put<int>({dimension, 1, type});
      put<long>({1, group});
    } else {
      put(binary_ ? std::vector{type, 1, 2, group, group, 1} : std::vector{group, type, 2, group, 1});
    }
    for (const int node : nodes) put_tag(node);
  }

  bool blocks_, binary_;
};

TEST(Mesh, GmshsFormatsGiveCellsInAbaqussOrder) {
  for (int form = 0; form < 8; ++form) {
    SCOPED_TRACE(form);
    const bool brick = form % 2 == 1;
    const std::string bytes = GmshFile(brick, form / 2 % 2 == 1, form >= 4).bytes;
    const Mesh mesh = read(bytes);
    ASSERT_EQ(mesh.cells.size(), 1U);
    EXPECT_NEAR(volume_of(mesh), brick ? 1 : 1.0 / 6, 1e-15);
    const std::string edges = brick ? "011223304556677404152637" : "011220031323";
    const auto at = [&](int place) { return mesh.nodes[mesh.cells[0].nodes.at(place)]; };
    for (int edge = 0; 2 * edge < std::ssize(edges); ++edge) {
      for (int k = 0; k < 3; ++k)
        EXPECT_EQ(2 * at((brick ? 8 : 4) + edge)[k], at(edges[2 * edge] - '0')[k] + at(edges[2 * edge + 1] - '0')[k]);
    }
    EXPECT_EQ(set_of(mesh, "the base").nodes.size(), brick ? 8U : 6U);
    for (const int node : mesh.boundary[set_of(mesh, "the base").facets.at(0)]) EXPECT_EQ(mesh.nodes[node][2], 0);
    EXPECT_EQ(set_of(mesh, "volume 2").nodes.size(), mesh.nodes.size());

    for (std::size_t size = bytes.find("$Nodes") + 6; size < bytes.size(); size += 3)
      EXPECT_TRUE(mentions(error_of([&] { read(bytes.substr(0, size)); }), {"cut off"})) << size;
    // A damaged byte, in a count too, gives a mesh or an error of ours.
    for (std::size_t place = 0; place < bytes.size(); ++place) {
      try {
        EXPECT_EQ(read(std::string(bytes).replace(place, 1, "9")).nodes.size(), mesh.nodes.size());
      } catch (const Error& error) {
        EXPECT_TRUE(error.place().starts_with("m"));
      }
    }
  }
}

/// An array of a .vtu file.
template <class Number>
std::vector<Number> array_in(const std::string& vtu, const std::string& name) {
  const std::size_t offset = std::stoul(vtu.substr(vtu.find("offset=\"", vtu.find("Name=\"" + name + "\"")) + 8, 12));
  const char* data = vtu.data() + vtu.find("\n_") + 2 + offset;
  std::uint64_t size = 0;
  std::memcpy(&size, data, sizeof size);
  std::vector<Number> values(size / sizeof(Number));
  std::memcpy(values.data(), data + sizeof size, size);
  return values;
}

// Oracle: a bar in uniform tension σ along the unit vector n has the stress σ n nᵀ, and the strain σ/E.
TEST(ParaView, ShowsATurnedBarInTension) {
  const Scratch here;
  here.write("bar.inp", bricks);
  here.write("bar.mech",
             R"(solid B(at = [0, 0, t], rotate = rotz(atan(4/3)), mesh = "bar.inp", root = "left", density = 1,
        young = 1e4, poisson = 0, modes = 1, damping = 1)
traction(on = B, face = "right", value = [6, 8, 0])
beam C(length = 2, density = 1, EIz = 100, modes = 1)
output limit = sqrt(10.5 - t))");
  const Scratch::Result failed = here.run("appell simulate bar.mech --until 20 --every 1 --tol 1e-9 -o 'a&b.pvd'");
  EXPECT_EQ(failed.status, 1) << failed.err;
  EXPECT_TRUE(mentions(contents(here.path / "a&b.pvd"),
                       {R"(timestep="10" part="1")", "a&amp;b_vtu/part1_B_00010.vtu", "</VTKFile>"}));

  const std::string vtu = contents(here.path / "a&b_vtu/part1_B_00010.vtu");
  const std::vector<double> points = array_in<double>(vtu, "points");
  const std::vector<float> u = array_in<float>(vtu, "displacement"), stress = array_in<float>(vtu, "stress");
  const std::size_t node = 8;  // at [2, 0, 0]
  const std::array<double, 6> n = {0.6, 0.8, 0}, expected = {3.6, 6.4, 0, 4.8, 0, 0};
  for (int k = 0; k < 3; ++k) EXPECT_NEAR(points.at(3 * node + k), 2.002 * n[k] + (k == 2 ? 10 : 0), 1e-8);
  for (int k = 0; k < 3; ++k) EXPECT_NEAR(u.at(3 * node + k), 0.002 * n[k], 1e-8);
  for (int k = 0; k < 6; ++k) EXPECT_NEAR(stress.at(6 * node + k), expected[k], 1e-4);
  EXPECT_NEAR(array_in<float>(vtu, "von_mises").at(node), 10, 1e-4);

  // A shorter run leaves none of the earlier rows, and spares what is not its own.
  here.write("a&b_vtu/notes.vtu", "mine");
  EXPECT_EQ(here.run("appell simulate bar.mech --until 1 --every 1 -o 'a&b.pvd'").status, 0);
  EXPECT_EQ(here.run("LC_ALL=C ls 'a&b_vtu'").out,
            "notes.vtu\npart1_B_00000.vtu\npart1_B_00001.vtu\npart2_C_00000.vtu\npart2_C_00001.vtu\n");
  here.write("rigid.mech", "coord x\nparticle P(at = [x, 0], mass = 1)");
  EXPECT_TRUE(mentions(here.run("appell simulate rigid.mech --until 1 -o r.pvd").err, {"no solid"}));
  EXPECT_FALSE(std::filesystem::exists(here.path / "r_vtu"));
}

TEST(Scene, FollowsFramesContinuaAndBeams) {
  Scene scene;
  Snapshot last;
  model(R"(body hub(at = [t, 0], rotate = rotz(t), mass = 3, shape = box(1, 2, 3))
continuum C(over = s, from = 0, to = 2, density = 1, parent = hub, at = [s, s*t])
beam B(length = 2, density = 1, EIz = 1000, modes = 2, damping = 1)
force(on = B.tip, value = [0, 3]))")
      .simulate({2}, {}, {[&](const Scene& given) { scene = given; }, [&](const Snapshot& given) { last = given; }});
  EXPECT_EQ(scene.frames.at(1).name, "hub");
  EXPECT_EQ(scene.frames[1].mass, 3);
  EXPECT_EQ(scene.shapes.at(0).sizes, (Point{1, 2, 3}));
  EXPECT_NEAR(last.poses.at(1).point({1, 0, 0})[0], 2 + std::cos(2), 1e-14);
  EXPECT_NEAR(last.poses[1].point({1, 0, 0})[1], std::sin(2), 1e-14);
  EXPECT_NEAR(last.curves.at(0).back()[1], 4, 1e-8);
  EXPECT_EQ(scene.curves.at(1).rest.back(), (Point{2, 0, 0}));
  EXPECT_NEAR(last.curves.at(1).back()[1], 3 * 8 / 3e3, 1e-6);  // F L³/3EI
}

}  // namespace
}  // namespace appell::test

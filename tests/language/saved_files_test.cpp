// Files as people save, paste and type them. The oracle is the clean file, or the numbers that it shows.
#include <fmt/core.h>

#include "flexible/mesh.h"
#include "support.h"
#include "text/csv.h"

namespace appell::test {
namespace {

using Numbers = std::vector<double>;

struct Notes {
  std::string said;
  appell::text::Notify take = [this](const std::string& note) { said += note + "\n"; };
};

double typed(const std::string& expression) {
  return model("param m = 3, g = 2, θ = 5, μ = 1\noutput value = " + expression).eval()["value"];
}

TEST(SavedModels, AFormulaFromWordReadsAsItLooks) {
  EXPECT_EQ(typed("½\u2062𝑚\u2062𝑔² − 𝜃"), 1);
  EXPECT_EQ(typed("𝑐𝑜𝑠\u2061(𝜋)"), -1);
  EXPECT_EQ(typed("2\u20623"), 6);
  EXPECT_EQ(typed("if（m》g，1，0）"), 1);
  EXPECT_EQ(model("param π = 3\noutput value = π").eval()["value"], 3);
  EXPECT_EQ(model("# a remark\u2028output value = 4").eval()["value"], 4);
  std::string wide("\xff\xfe\0\0", 4);
  for (const char c : std::string("output value = 4")) wide += {c, 0, 0, 0};
  EXPECT_EQ(model(wide).eval()["value"], 4);
}

TEST(SavedModels, WhatMayMeanTwoThingsIsNamed) {
  EXPECT_TRUE(mentions(error_of([] { typed("\u00adg"); }), {":2:16:", "soft hyphen"}));
  EXPECT_TRUE(mentions(error_of([] { typed("m——1"); }), {":2:17:", "'_'"}));
  EXPECT_TRUE(mentions(error_of([] { typed("√g"); }), {"sqrt(x)"}));
  EXPECT_TRUE(mentions(error_of([] { typed("\u00b5"); }), {"'\u03bc'", "other characters"}));
  EXPECT_TRUE(mentions(error_of([] { model("{\\rtf1\\ansi param m = 1}"); }), {"plain text"}));
}

std::vector<Numbers> table(const std::string& bytes, const std::string& y = "F") {
  return text::read_columns({"f.csv", bytes}, {"t", y}, nullptr).numbers;
}

TEST(SavedTables, TitlesTabsAndKeyboardsChangeNoNumber) {
  const std::vector<Numbers> wanted = {{0, 1.5}, {-2, 1234.5}};
  for (const char* text : {"F, t\n\nt,F\n0,-2\n1.5,1234.5", "t,F\n# F,t\n0,-2\n1.5,1234.5", "#t F\n0\t-2\n1.5 \t1234.5",
                           "t\t\tF\tG\n0\t-2\t7\n1.5\t\t1234.5\t\t7", "t\t\tF\tnote\n0\t7\t-2\t\n1.5\t7\t1234.5\t",
                           "t，F\n0，－2\n1。5，1234.5", "t;F\n0;\2262\n1,5;1\240234,5"}) {
    EXPECT_EQ(table(text), wanted) << text;
  }
  EXPECT_EQ(table("t;x\x92\n0;-2\n1,5;1234,5", "x'"), wanted);
}

TEST(SavedTables, ACellThatMayHaveSlippedIsAnError) {
  EXPECT_TRUE(mentions(error_of([] { table("t,F,\n0,3,5\n"); }), {"line 2", "semicolons"}));
  EXPECT_TRUE(mentions(error_of([] { table("t,F,G\n0，1,2\n"); }), {"line 2", "0，1"}));
  EXPECT_TRUE(mentions(error_of([] { table("t,F\n0," + std::string(400, '1') + "e-1\n"); }), {"line 2"}));
  EXPECT_TRUE(mentions(error_of([] { table("t,\xc1\xa6\n0,1\n", "力"); }), {"UTF-8"}));
}

TEST(SavedRuns, HeadingsMayHaveAnyCaseAndRemarksAreLeftOut) {
  const Scratch here;
  here.write("m.mech", "param mass = 1, k = 1, K = 2\ncoord x\nkinetic mass*x'^2\noutput sum = mass + k + 10*K");
  const auto sweep = [&](const std::string& runs) {
    here.write("runs.csv", runs);
    return here.run("appell sweep m.mech --until 1 --runs runs.csv");
  };
  const Scratch::Result clean = sweep("mass,K,x'\n2,3,4\n"), odd = sweep("Case;SET.Mass;K;X′\nlight;2;3;4\n");
  EXPECT_TRUE(mentions(clean.out, {"set.mass", ",33,"}));
  EXPECT_EQ(odd.out, clean.out);
  EXPECT_TRUE(mentions(odd.err, {"'Case'", "left out"}));
  EXPECT_TRUE(mentions(sweep("K,Mass\n1,heavy\n").err, {"line 2", "'heavy'"}));
  EXPECT_TRUE(mentions(sweep("K,mas\n1,2\n").err, {"did you mean 'mass'"}));
}

// A point mass at y = −0.5 on a hinge about x.
constexpr const char* pendulum = R"(<robot name="r"><link name="o"/><!-- it's “odd” -->
<link name="A"><inertial><origin xyz="0 -0.5 0"/><mass value="2"/><inertia ixx="0" iyy="0" izz="0"/></inertial></link>
<joint name="Q" type="revolute"><parent link="o"/><child link="A"/><origin rpy="0 0 0"/></joint></robot>)";

double swing(const std::string& old, const std::string& fresh, const appell::text::Notify& notify = nullptr) {
  return Model::parse(replaced(pendulum, old, fresh), "r.urdf", {{}, notify}).eval()["Q''"];
}

TEST(SavedRobots, MarkupMayComeFromAWordProcessor) {
  for (const auto& [old, fresh] : {std::pair{"inertial", "Inertial"},
                                   {"xyz", "XYZ"},
                                   {" xyz=", "\u00a0xyz＝"},
                                   {"\"0 -0.5 0\"", "“0 \u22120.5 0”"},
                                   {"\"2\"", "‘2’"},
                                   {"\"r\"", "\"“r” <’>\""},
                                   {"<robot", "\u00a0<robot"},
                                   {"-0.5", "\2260.5"}}) {
    EXPECT_NEAR(swing(old, fresh), 9.81 / 0.5, 1e-13) << fresh;
  }
}

TEST(SavedRobots, AQuaternionHasItsScalarLast) {
  // Turned about x by the angle whose half has the tangent 1/2, and whose cosine is therefore 3/5.
  EXPECT_NEAR(swing("rpy=\"0 0 0\"", "quat_xyzw='1 0 0 2'"), 0.6 * 9.81 / 0.5, 1e-13);
  // A third of a turn about [1, 1, 1] takes y to z, so the mass hangs straight down; the other way, the hinge is
  // upright.
  EXPECT_NEAR(Model::parse(replaced(pendulum, "rpy=\"0 0 0\"", "quat_xyzw='.5 .5 .5 .5'"), "r.urdf", {{"Q=pi/6"}})
                  .eval()["Q''"],
              -0.5 * 9.81 / 0.5, 1e-13);
  EXPECT_TRUE(mentions(error_of([] { swing("rpy=", "quat_xyzw='0 0 0 1' rpy="); }), {"r.urdf:3:", "both"}));
  EXPECT_TRUE(mentions(error_of([] { swing("rpy=\"0 0 0\"", "quat_xyzw='0 0 0 0'"); }), {"zero"}));
}

TEST(SavedRobots, TheWaysOfOtherFormatsAreNotPassedOverInSilence) {
  for (const char* axis : {"<axis>0 0 1</axis>", "<axis><xyz>0 0 1</xyz></axis>"})
    EXPECT_TRUE(mentions(error_of([&] { swing("<origin rpy=\"0 0 0\"/>", axis); }), {"r.urdf:3:", "<axis xyz="}));
  EXPECT_TRUE(mentions(error_of([] { swing("<link name=\"o\"/>", "<link name='o'><inertial mass='1'/></link>"); }),
                       {"no <mass>"}));
  Notes notes;
  swing("rpy=", "euler=", notes.take);
  EXPECT_TRUE(mentions(notes.said, {"'euler'"}));
}

constexpr const char* deck = R"(*Node
1, 0, 0, 0
2, -1.5, 0, 0
3, 0, -1, 0
4, 0, 0, 1
*Element, type=C3D4
1, 1, 2, 3, 4
*Nset, nset=base, generate
1, 3
)";

void expect_tetrahedron(const std::string& bytes, const std::string& set = "base") {
  SCOPED_TRACE(bytes);
  Notes notes;
  const flexible::Mesh mesh = flexible::read_mesh({"m", bytes}, 1, notes.take);
  EXPECT_EQ(mesh.nodes, (std::vector<flexible::Point>{{0, 0, 0}, {-1.5, 0, 0}, {0, -1, 0}, {0, 0, 1}}));
  EXPECT_EQ(mesh.sets.at(set_named(mesh, set)).nodes, (std::vector<int>{0, 1, 2}));
  EXPECT_EQ(notes.said, "");
}

TEST(SavedMeshes, AbaqusWordsMayBeCutShort) {
  for (const auto& [old, fresh] : {std::pair{"generate", "GEN"},
                                   {", generate", ",\n gener"},
                                   {"*Element, type", "*ELEM, TY"},
                                   {"C3D4", "DC3D4"},
                                   {"-1.5, 0, 0", "-1.5, 0, 0, 0, 0.6, 0.8"},
                                   {",", "，"},
                                   {" -", "\u00a0\u2212"}}) {
    expect_tetrahedron(replaced(deck, old, fresh));
  }
  expect_tetrahedron(replaced(std::string("A title\n") + deck, "\n", "\r"));
  expect_tetrahedron(replaced(deck, "base", "底（1）–a"), "底（1）–a");
}

TEST(SavedMeshes, AnAbaqusSlipIsNamed) {
  Notes notes;
  const auto read = [&](const std::string& old, const std::string& fresh) {
    flexible::read_mesh({"m", replaced(deck, old, fresh)}, 1, notes.take);
  };
  EXPECT_TRUE(mentions(error_of([&] { read("*Nset, ", "*Nset "); }), {"m:8:", "comma"}));
  EXPECT_TRUE(mentions(error_of([&] { read("-1.5, 0, 0", "-1,5, 0,0, 0,0"); }), {"m:3:", "decimal"}));
  EXPECT_TRUE(mentions(error_of([&] { read("*Node", "*Node, sys=C"); }), {"m:1:", "x, y and z"}));
  EXPECT_TRUE(mentions(error_of([&] { read("generate", "genrate"); }), {"m:8:", "did you mean 'GENERATE'"}));
  EXPECT_TRUE(mentions(error_of([&] { read("*Nset", "*Elemnt, type=C3D4\n*Nset"); }), {"did you mean 'ELEMENT'"}));
  EXPECT_TRUE(mentions(error_of([&] { read("generate", "generate, colour=red"); }), {"m:8:", "'COLOUR'"}));
}

TEST(SavedMeshes, GmshTextMayHaveDecimalCommasAndPastedSigns) {
  const std::string clean =
      "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$PhysicalNames\n1\n2 1 \"base\"\n$EndPhysicalNames\n$Nodes\n4\n1 0 0 0\n"
      "2 -1.5 0 0\n3 0 -1 0\n4 0 0 1\n$EndNodes\n$Elements\n2\n1 2 2 1 1 1 2 3\n2 4 2 2 1 1 2 3 4\n$EndElements\n";
  for (const auto& [old, fresh] : {std::pair{".", ","}, {" -", "\u00a0\u2212"}, {"\"base\"", "“base”"}})
    expect_tetrahedron(replaced(clean, old, fresh));
}

TEST(SavedMeshes, AnIncludedFileIsAnInputToo) {
  const Scratch here;
  here.write("part.inp", deck);
  here.write("all.inp", "*include, input=part.inp\n");
  here.write("m.mech", R"(solid B(mesh = "all.inp", root = "base", density = 1, young = 1, poisson = 0, modes = 1))");
  EXPECT_EQ(here.run("appell eval m.mech -o part.inp").status, 2);
  EXPECT_EQ(contents(here.path / "part.inp"), deck);
  EXPECT_EQ(here.run("appell eval m.mech -o other.txt").status, 0);
}

}  // namespace
}  // namespace appell::test

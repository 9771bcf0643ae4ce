// Mass from STL and OBJ files. The oracle is the sum of two boxes, which make an angle iron.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "support.h"
#include "text/surface.h"

namespace appell::test {
namespace {

using Facets = std::vector<text::Triangle>;

std::string bracket_obj() { return contents(root() / "examples/bracket.obj"); }
Facets bracket_facets() { return text::read_surface("b.obj", bracket_obj()); }

/// Each corner goes to `factor` × itself + `shift`, so a negative factor turns the faces inward.
Facets resized(Facets facets, double factor, const text::Corner& shift = {}) {
  for (text::Triangle& triangle : facets) {
    for (text::Corner& corner : triangle) {
      for (int i = 0; i < 3; ++i) corner[i] = factor * corner[i] + shift[i];
    }
  }
  return facets;
}

Facets inside_out(Facets facets) {
  for (text::Triangle& triangle : facets) std::swap(triangle[0], triangle[1]);
  return facets;
}

std::string text_stl(const Facets& facets) {
  std::string text = "solid my part\n";
  for (const text::Triangle& triangle : facets) {
    text += " facet normal nan 0 0\n  outer loop\n";
    for (const text::Corner& p : triangle) text += fmt::format("   vertex {} {} {}\n", p[0], p[1], p[2]);
    text += "  endloop\n endfacet\n";
  }
  return text + "endsolid my part\n";
}

std::string binary_stl(const Facets& facets, std::string title, std::uint32_t count) {
  title.resize(80, ' ');
  const auto add = [&](std::uint32_t word) {
    for (int i = 0; i < 4; ++i) title += static_cast<char>(word >> (8 * i));
  };
  add(count);
  for (const text::Triangle& triangle : facets) {
    title.append(12, '\0');
    for (const text::Corner& corner : triangle) {
      for (const double x : corner) add(std::bit_cast<std::uint32_t>(static_cast<float>(x)));
    }
    title.append(2, '\0');
  }
  return title;
}

Evaluation weighed(const std::string& name, const std::string& bytes, const std::string& keys = "density = 2") {
  const Scratch folder;
  folder.write(name, bytes);
  folder.write("m.mech", fmt::format("coord x\nbody B(at = [x, 0], {}, shape = mesh(\"{}\", 1/10))\n", keys, name) +
                             "output m = B.mass, c = B.com, Ix = B.inertia*[1, 0, 0], Iz = B.inertia*[0, 0, 1]");
  return Model::load(folder.path / "m.mech").eval();
}

/// At a scale of 1/10 the boxes are 8 by 2 by 3 about (4, 1), and 2 by 3 by 3 about (1, 3.5).
void expect_bracket(const Evaluation& got, double shift = 0) {
  const double a = 2 * 48, b = 2 * 18, reduced = a * b / (a + b), tolerance = 1e-9;
  EXPECT_NEAR(got["m"], a + b, tolerance);
  EXPECT_NEAR(got["c.x"] - shift, (4 * a + b) / (a + b), tolerance);
  EXPECT_NEAR(got["c.y"], (a + 3.5 * b) / (a + b), tolerance);
  EXPECT_NEAR(got["Ix.x"], a * 13 / 12 + b * 18 / 12 + reduced * 2.5 * 2.5, tolerance);
  EXPECT_NEAR(got["Ix.y"], reduced * 3 * 2.5, tolerance);
  EXPECT_EQ(got["Ix.z"], 0);
  EXPECT_NEAR(got["Iz.z"], a * 68 / 12 + b * 13 / 12 + reduced * (9 + 2.5 * 2.5), tolerance);
}

TEST(Surfaces, EveryFormOfAnStlGivesTheSameBody) {
  const Facets facets = bracket_facets();
  const std::string text = text_stl(facets);
  std::string wide = "\xff\xfe", upper = text, one_line = text;
  for (const char c : replaced(text, "\n", "\r\n")) wide += {c, '\0'};
  std::ranges::transform(text, upper.begin(), [](char c) { return static_cast<char>(std::toupper(c)); });
  std::ranges::replace(one_line, '\n', ' ');
  const std::vector<std::string> forms = {
      text,
      wide,
      wide.substr(2),
      upper,
      one_line,
      "\xef\xbb\xbf" + replaced(text, "\n", "\r"),
      replaced(text, " 80", " 8,0E+001"),
      replaced(text, "end", "end "),
      text + std::string(300, '\0'),
      text_stl(inside_out(facets)),
      text_stl({facets.begin(), facets.begin() + 7}) + text_stl({facets.begin() + 7, facets.end()}),
      text + text_stl({{facets[0][0], facets[0][0], facets[0][1]}}),
      binary_stl(facets, "", 20),
      binary_stl(facets, "solid part", 20),
      binary_stl(facets, "solid part", 0),
      binary_stl(facets, "solid part", 20) + std::string(128, '\0')};
  for (std::size_t i = 0; i < forms.size(); ++i) {
    SCOPED_TRACE(i);
    expect_bracket(weighed("B.STL", forms[i]));
  }
  expect_bracket(weighed("far.stl", text_stl(resized(facets, 1, {1e6, 0, 0}))), 1e5);
  expect_bracket(weighed("b.stl", text, "mass = 132"));
}

TEST(Surfaces, EveryFormOfAnObjGivesTheSameBody) {
  const std::string obj = bracket_obj();
  for (const std::string& form :
       {obj, "\xef\xbb\xbf" + replaced(obj, "\n", " # note\r\n"), replaced(obj, " 30\n", " 30,0 1 0.5 0\n"),
        replaced(obj, "f 1 2 8 7", "g side\nusemtl steel\nvn 0 -1 0\nf -12//1 -11//1 \\\n -5//1 -6//1\nv 9 9 9\nl 1 2"),
        "mtllib none.mtl\nf 1 2 8 7\n" + replaced(obj, "f 1 2 8 7\n", "")})
    expect_bracket(weighed("b.obj", form));
}

TEST(Surfaces, AFaceThatIsNotConvexIsCutWithinItself) {
  // A star of 300 corners, at the radii 1 and 2 in turn.
  constexpr int n = 300;
  const double step = 2 * std::numbers::pi / n;
  std::string obj, face = "f";
  for (int i = 0; i < n; ++i) {
    obj += fmt::format("v {} {} 0\n", (1 + i % 2) * std::cos(i * step), (1 + i % 2) * std::sin(i * step));
    face += fmt::format(" {}", i + 1);
  }
  double area = 0;
  for (const auto& [a, b, c] : text::read_surface("star.obj", obj + face))
    area += std::abs((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2;
  EXPECT_NEAR(area, n * std::sin(step), 1e-12);
}

TEST(Surfaces, ACavityIsTakenAwayAndASecondSolidIsAdded) {
  const Facets facets = bracket_facets();
  const std::string text = text_stl(facets);
  EXPECT_NEAR(weighed("b.stl", text + text_stl(inside_out(resized(facets, 0.1, {5, 5, 5}))))["m"], 132 * 0.999, 1e-9);
  EXPECT_NEAR(weighed("b.stl", text + text_stl(resized(facets, 0.5, {100, 0, 0})))["m"], 132 * 1.125, 1e-9);
  EXPECT_NEAR(weighed("b.stl", text + text_stl(resized(facets, 1, {0, 0, 30})))["m"], 264, 1e-9);  // they touch
}

TEST(Surfaces, AFaultySurfaceIsRefused) {
  const Facets facets = bracket_facets();
  const std::string text = text_stl(facets), obj = bracket_obj();
  Facets flipped = facets;
  std::swap(flipped[3][0], flipped[3][1]);
  const std::vector<std::array<std::string, 3>> faults = {
      {"b.stl", text_stl({facets.begin() + 1, facets.end()}), "not closed"},
      {"b.stl", text_stl(flipped), "not wound alike"},
      {"b.stl", text.substr(0, text.size() / 2), "cut off"},
      {"b.stl", text.substr(0, text.find("endsolid")), "cut off"},
      {"b.stl", binary_stl(facets, "solid", 20).substr(0, 500), "cut off"},
      {"b.stl", binary_stl(facets, "", 12), "goes on"},
      {"b.stl", replaced(text, " 80", " 8O"), "no finite number"},
      {"b.stl", text + text, "overlap"},
      {"b.stl", text + text_stl(resized(facets, 1, {3, 4, 5})), "overlap"},
      {"b.stl", text + text_stl(resized(facets, -0.5, {-9, 0, 0})), "inside out"},
      {"b.stl", text_stl({facets[0]}) + text_stl(inside_out({facets[0]})), "no volume"},
      {"b.stl", "", "no faces"},
      {"b.obj", obj.substr(0, obj.size() - 2), "not closed"},
      {"b.obj", replaced(obj, "v 80 0 0", "v 80 0"), "line 3"},
      {"b.obj", replaced(obj, "v 80 0 0", "v 80 x 0"), "line 3"},
      {"b.obj", replaced(obj, "f 1 2", "f 13 2"), "lacks"},
      {"b.obj", replaced(obj, "f 1 2", "f 0 2"), "lacks"},
      {"b.step", obj, "no STL or OBJ"}};
  for (const auto& fault : faults)
    EXPECT_TRUE(mentions(error_of([&] { weighed(fault[0], fault[1]); }), {"m.mech:2:", fault[0], fault[2]}));
  // One that is only drawn may be open.
  EXPECT_EQ(weighed("b.stl", faults[0][1], "mass = 3, com = 0, inertia = 1")["m"], 3);
}

TEST(Surfaces, ADensityFillsASolidShapeAndNoOther) {
  const auto mass = [](const std::string& keys) {
    return model("coord x\nbody B(at = [x, 0], density = 3, " + keys + ")\noutput m = B.mass").eval()["m"];
  };
  EXPECT_NEAR(mass("shape = box(1, 2, 4)"), 24, 1e-12);
  EXPECT_NEAR(mass("shape = sphere(2)"), 32 * std::numbers::pi, 1e-12);
  EXPECT_NEAR(mass("shape = cylinder(2, 5)"), 60 * std::numbers::pi, 1e-12);
  EXPECT_TRUE(mentions(error_of([&] { mass("shape = disk(1)"); }), {"no volume"}));
  EXPECT_TRUE(mentions(error_of([&] { mass("shape = sphere(1), mass = 1"); }), {"both"}));
  EXPECT_TRUE(mentions(error_of([&] { mass("inertia = 1"); }), {"needs a 'shape'"}));
}

}  // namespace
}  // namespace appell::test

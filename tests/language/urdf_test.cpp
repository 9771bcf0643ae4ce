// Robots from URDF. The oracles are closed forms, and the same mechanisms written by hand in the language.
#include <fmt/core.h>

#include <cmath>

#include "language/reader.h"
#include "support.h"

namespace appell::test {
namespace {

std::string massive(const std::string& name, const std::string& origin = "xyz='0.1 0.2 0.3'") {
  return fmt::format(
      "<link name='{}'><inertial><origin {}/><mass value='2'/>"
      "<inertia ixx='3' ixy='0.1' ixz='0.2' iyy='4' iyz='0.3' izz='5'/></inertial></link>\n",
      name, origin);
}

/// The keys of a body like that link.
std::string link_keys() {
  return "mass = 2, com = [0.1, 0.2, 0.3], inertia = [[3, 0.1, 0.2], [0.1, 4, 0.3], [0.2, 0.3, 5]]";
}

std::string joint(const std::string& name, const std::string& type, const std::string& parent, const std::string& child,
                  const std::string& more = "") {
  return fmt::format("<joint name='{}' type='{}'><parent link='{}'/><child link='{}'/>{}</joint>\n", name, type, parent,
                     child, more);
}

/// The root link `o` is on line 2, and the parts start on line 3.
std::string robot(const std::string& parts) { return "<robot name='r'>\n<link name='o'/>\n" + parts + "</robot>\n"; }

Model load(const std::string& text, const Settings& set = {}) { return Model::parse(text, "r.urdf", {set}); }

void expect_alike(Model imported, const std::string& by_hand, const Settings& set, const Settings& accelerations) {
  const Evaluation got = imported.eval(), wanted = model(by_hand + "\ngravity [0, 0, -9.81]", set).eval();
  for (const std::string& name : accelerations) EXPECT_NEAR(got[name], wanted[name], 1e-12) << name;
}

TEST(Urdf, TheArmObeysTheTextbooksEquations) {
  const double q1 = 0.3, q2 = 0.8, v1 = -1.1, v2 = 0.7, k = 1.5 * 0.6 * 0.2;
  const Evaluation got =
      Model::load(root() / "examples/arm.urdf", {{"shoulder=0.3", "elbow=0.8", "shoulder'=-1.1", "elbow'=0.7",
                                                  "tau_shoulder=4", "tau_elbow=-2*elbow"}})
          .eval();
  const double a1 = got["shoulder''"], a2 = got["elbow''"];
  const double m22 = 1.5 * 0.4 * 0.4 / 3, m12 = m22 + k * std::cos(q2);
  const double m11 = 2 * 0.6 * 0.6 / 3 + 1.5 * 0.6 * 0.6 + m22 + 2 * k * std::cos(q2);
  const double weight = 1.5 * 0.2 * gravity * std::cos(q1 + q2);
  EXPECT_NEAR(m11 * a1 + m12 * a2 - k * std::sin(q2) * (2 * v1 + v2) * v2 + 1.5 * gravity * std::cos(q1) + weight, 4,
              1e-12);
  EXPECT_NEAR(m12 * a1 + m22 * a2 + k * std::sin(q2) * v1 * v1 + weight, -2 * q2 - 0.1 * v2, 1e-12);
}

TEST(Urdf, TiltedAxesAndInertialFramesInAnyOrder) {
  const Settings set = {"_1_a=0.4", "_1_a'=1.2", "s=-0.3", "s'=0.5"};
  const std::string text =
      robot(joint("s", "prismatic", "m", "b", "<origin rpy='0 0 1'/><axis xyz='2 1 -2'/>") +
            massive("b", "rpy='0.7 0.2 -0.9'") +
            joint("weld", "fixed", "a", "m", "<axis xyz='0 0 0'/><origin xyz='1 0 0'/>") +
            joint("1-a", "revolute", "o", "a", "<origin xyz='0 0 1' rpy='0.3 -0.4 0.5'/><axis xyz='1 -2 3'/>") +
            massive("a") + "<link name='m'/>");
  expect_alike(load(text, set),
               "coord _1_a, s\nlet R = rotz(-0.9)*roty(0.2)*rotx(0.7)\n"
               "body A(at = [0, 0, 1], rotate = rotz(0.5)*roty(-0.4)*rotx(0.3)*rot([1, -2, 3], _1_a), " +
                   link_keys() +
                   ")\nbody B(parent = A, at = [1, 0, 0] + rotz(1)*[2, 1, -2]*s/3, rotate = rotz(1), mass = 2, "
                   "inertia = R*[[3, 0.1, 0.2], [0.1, 4, 0.3], [0.2, 0.3, 5]]*transpose(R))",
               set, {"_1_a''", "s''"});
}

TEST(Urdf, MimicsFollowAChainOfLaterLeadersAndAreDamped) {
  // c = q, b = 2 q + 1, a = −3 b + 0.5. All slide along z.
  const std::string z = "<axis xyz='0 0 1'/>";
  Model subject = load(robot(massive("A") + massive("B") + massive("C") +
                             joint("a", "prismatic", "o", "A",
                                   z + "<mimic joint='b' multiplier='-3' offset='0.5'/><dynamics damping='0.5'/>") +
                             joint("b", "prismatic", "o", "B", z + "<mimic joint='q' multiplier='2' offset='1'/>") +
                             joint("q", "prismatic", "o", "C", z)),
                       {"q'=2", "tau_q=7"});
  EXPECT_NEAR(subject.eval()["q''"], (7 - 2 * gravity * (1 + 2 - 6) - 0.5 * 36 * 2) / (2 * (1 + 4 + 36)), 1e-13);
  EXPECT_TRUE(same(subject.show("robot.A.origin.z").value.rows[0], {"-6*q - 2.5"}));
}

TEST(Urdf, PlanarAndFloatingJointsAndAFreeBase) {
  Settings set = {"p_angle=0.4", "p_angle'=2", "p_x'=1", "p_y=0.3"};
  expect_alike(
      load(robot(massive("a") + joint("p", "planar", "o", "a", "<axis xyz='0 1 0'/><dynamics damping='3'/>")), set),
      "coord p_x, p_y, p_angle\ndissipation 3*(p_x'^2 + p_y'^2 + p_angle'^2)/2\n"
      "body A(at = [p_y, 0, p_x], rotate = roty(p_angle), " +
          link_keys() + ")",
      set, {"p_x''", "p_y''", "p_angle''"});
  set = {"base=rotx(0.4)", "base.w1=1", "base.w3=-2", "base_y'=3"};
  const Settings accelerations = {"base_x''", "base_y''", "base_z''", "base.w1'", "base.w2'", "base.w3'"};
  const std::string body = "coord base_x, base_y, base_z\nattitude base\nbody A(" + link_keys();
  expect_alike(load(robot(massive("a") + joint("base", "floating", "o", "a", "<origin rpy='0 1 0'/>")), set),
               body + ", at = roty(1)*[base_x, base_y, base_z], rotate = roty(1)*base)", set, accelerations);
  expect_alike(Model::parse("<robot>" + massive("a") + "</robot>", "text", {set, nullptr, true}),
               body + ", at = [base_x, base_y, base_z], rotate = base)", set, accelerations);
}

TEST(Urdf, QuarterTurnsAndEdgesAreExact) {
  Model subject = load(robot(massive("a") + joint("q", "continuous", "o", "a",
                                                  "<origin rpy='1.5707963267948966 1e-17 -3.141592653589793'/>"
                                                  "<axis xyz='6e-17 0 -2.5'/>")));
  EXPECT_EQ(to_text(subject.show("robot.a.x")), "[-cos(q), 0, -sin(q)]\n");
}

TEST(Urdf, AModelAddsLoadsAndServos) {
  const Trajectory run = example("arm_draws_circle").simulate({.until = 3, .tolerance = 1e-10});
  EXPECT_NEAR(run["tool.x"].back(), 0.7 + 0.1 * std::cos(3), 1e-8);
  EXPECT_NEAR(run["tool.z"].back(), 1 + 0.1 * std::sin(3), 1e-8);
}

TEST(Urdf, FilesAsPeopleSaveThemGiveTheSameMotion) {
  const auto pendulum = [](const std::string& xyz) {
    return robot(massive("a", "xyz='" + xyz + "'") + joint("q", "revolute", "o", "a"));
  };
  const std::string clean = pendulum("0 -0.5 0");
  std::string wide = "\xff\xfe";
  for (const char c : clean) wide += {c == '\n' ? '\r' : c, '\0'};
  for (const std::string& text :
       {clean, wide, "\xef\xbb\xbf<!-- caf\xe9 <link> -->\r\n<?xml version='1.0'?>" + clean, pendulum("0 -0,5 0"),
        pendulum("0, −5E-1, +0."), pendulum("0,-.5,0"), pendulum(" 0\n\t-0.5  0 ")})
    EXPECT_NEAR(load(text).eval()["q''"], 2 * gravity * 0.5 / (3 + 2 * 0.25), 1e-13) << text;
}

TEST(Urdf, MistakesPointIntoTheFile) {
  const std::string a = massive("a"), b = massive("b"), q = joint("q", "revolute", "o", "a");
  const auto with = [&](const std::string& more) { return robot(a + joint("q", "revolute", "o", "a", more)); };
  const std::vector<std::pair<std::string, Settings>> cases = {
      {robot(a), {"r.urdf:2:1", "root", "'o'", "'a'"}},
      {robot(a + a), {"r.urdf:4:7", "already"}},
      {robot(massive("arm") + joint("q", "fixed", "o", "arn")), {"r.urdf:4:", "'q'", "'arn'", "did you mean 'arm'"}},
      {robot(a + q + joint("p", "fixed", "o", "a")), {"r.urdf:5:", "loop", "constraint"}},
      {robot(a + b + joint("p", "fixed", "a", "b") + joint("q", "fixed", "b", "a")), {"cycle", "'a'", "'b'"}},
      {robot(a + joint("q", "revolut", "o", "a")), {"r.urdf:4:17", "did you mean 'revolute'"}},
      {robot(a + joint("q", "fixed", "a", "world")), {"r.urdf:4:", "'world'", "no such link"}},
      {with("<origin xyz='0 0 1' XYZ='0 0 2'/>"), {"r.urdf:4:", "'xyz' twice"}},
      {with("\n  origin xyz='0 0 1'/>"), {"r.urdf:5:3", "looks like a tag"}},
      {with("<origin xyz='0 0 1/>"), {"r.urdf:", "XML"}},
      {with("<!-- <origin/>"), {"r.urdf:4:", "comment"}},
      {with("") + robot(""), {"r.urdf:6:1", "after the end"}},
      {"<!DOCTYPE robot [<!ENTITY more \"<link name='b'/>\">]>" + with("&more;"), {"r.urdf:1:", "DOCTYPE"}},
      {with("<axis xyz='0 0 0'/>"), {"r.urdf:4:", "zero"}},
      {with("<origin xyz='0 0'/>"), {"joint 'q'", "3 numbers"}},
      {with("<origin xyz='0 nan 0'/>"), {"joint 'q'", "'nan'"}},
      {with("<origin xyz='0 1,250 0'/>"), {"thousands"}},
      {with("<origin xyz='0 ${l / 2} 0'/>"), {"xacro"}},
      {with("<mimic joint='q'/>"), {"cycle"}},
      {with("<mimic joint='p'/>"), {"'p'"}},
      {with("<origin>"), {"r.urdf:4:", "not closed"}},
      {robot("<xacro:leg side='left'/>"), {"r.urdf:3:1", "xacro"}},
      {robot("<link name='a'><inertial><mass value='-1'/></inertial></link>" + q), {"r.urdf:3:32", "negative"}},
      {with("").substr(0, 100), {"r.urdf:3:", "cut off"}},
      {"<sdf/>", {"<sdf>"}},
      {"", {"no <robot>"}}};
  for (const auto& each : cases) EXPECT_TRUE(mentions(error_of([&] { load(each.first); }), each.second));
}

TEST(Urdf, NoFileThatIsCutOffIsRead) {
  const std::string whole = robot(massive("a") + "<!-- a hinge -->" + joint("q", "revolute", "o", "a"));
  for (std::size_t size = std::string("<robot").size(); size + 1 < whole.size(); ++size)
    EXPECT_TRUE(mentions(error_of([&] { load(whole.substr(0, size)); }), {"r.urdf:", "cut off"})) << size;
}

TEST(Urdf, AJointMayHaveAnyName) {
  // Each link slides along z on its own, and the force on its joint tells which that is.
  const std::vector<std::pair<std::string, std::string>> names = {
      {"t", "t_2"},   {"world", "world_2"}, {"robot", "robot_3"}, {"robot_2", "robot_2"}, {"q.1", "q_1_2"},
      {"q_1", "q_1"}, {"a", "a"},           {"tau_a", "tau_a_2"}, {"base", "base"}};
  std::string parts, said;
  Settings set;
  for (const auto& [given, name] : names) {
    parts += massive("on " + given) + joint(given, "prismatic", "o", "on " + given, "<axis xyz='0 0 1'/>");
    set.push_back(fmt::format("tau_{}={}", name, 2 * set.size()));
  }
  const Evaluation got =
      Model::parse(robot(parts), "r.urdf", {set, [&](const std::string& note) { said += note; }}).eval();
  for (std::size_t i = 0; i < names.size(); ++i)
    EXPECT_NEAR(got[names[i].second + "''"], static_cast<double>(i) - gravity, 1e-13) << names[i].first;
  EXPECT_TRUE(mentions(said, {"joint 'q.1' is named q_1_2"}));

  const std::string free = "<robot>" + massive("a") + massive("b") + joint("base", "revolute", "a", "b") + "</robot>";
  const Evaluation falling = Model::parse(free, "r.urdf", {{}, nullptr, true}).eval();
  EXPECT_NEAR(falling["base_z''"], -gravity, 1e-13);
  EXPECT_NEAR(falling["base_2''"], 0, 1e-13);
}

TEST(Urdf, AnUndeclaredWorldIsTheGround) {
  const std::string text = "<robot>" + massive("a") + massive("b") + joint("p", "revolute", "world", "a") +
                           joint("s", "prismatic", "world", "b", "<axis xyz='0 0 1'/>") + "</robot>";
  const Evaluation got = load(text).eval();
  EXPECT_NEAR(got["p''"], -2 * gravity * 0.2 / (3 + 2 * (0.04 + 0.09)), 1e-13);
  EXPECT_NEAR(got["s''"], -gravity, 1e-13);
}

TEST(Urdf, ASphericalJointIsDampedAndDriven) {
  const Settings set = {"j=rotx(0.4)*rotz(1)", "j.w1=1", "j.w2=0.5", "j.w3=-2"};
  Settings driven = set;
  driven.insert(driven.end(), {"tau_j_x=3", "tau_j_z=-1"});
  const std::string more = "<origin xyz='0 0 1' rpy='0 0.3 0'/><axis xyz='0 0 0'/><dynamics damping='0.7'/>";
  expect_alike(load(robot(massive("a") + joint("j", "spherical", "o", "a", more)), driven),
               "attitude j\nbody A(at = [0, 0, 1], rotate = roty(0.3)*j, " + link_keys() +
                   ")\ntorque(on = A, value = 3*A.x - A.z - 0.7*A.omega)",
               set, {"j.w1'", "j.w2'", "j.w3'"});
}

TEST(Urdf, ALoopThatAnotherProgramClosesIsNotDropped) {
  const Scratch here;
  const auto import = [&](const std::string& more, const std::string& keys) {
    here.write("r.urdf", robot(massive("a") + joint("q", "prismatic", "o", "a") + more));
    return Model::parse("import r(file = \"r.urdf\"" + keys + ")", here.path / "m.mech", {{"tau_q=4"}}).eval()["q''"];
  };
  const std::string gazebo =
      "<gazebo><joint name='pin' type='fixed'><parent>o</parent><child>a</child></joint></gazebo>";
  for (const std::string& more : Settings{gazebo, "<loop_joint name='pin'/>", "<drake:ball_constraint name='pin'/>",
                                          "<drake:linear_bushing_rpy name='pin'/>",
                                          "<mujoco><equality><connect name='pin'/></equality></mujoco>"}) {
    EXPECT_TRUE(mentions(error_of([&] { import(more, ""); }), {"r.urdf:5:", "'pin'", "ignore = \"pin\""}));
    EXPECT_EQ(import(more, ", ignore = \"pin\""), 2);
  }
  const std::string two = gazebo + "<drake:ball_constraint/>";
  EXPECT_TRUE(mentions(error_of([&] { import(two, ", ignore = \"pin\""); }), {"[\"drake:ball_constraint\", \"pin\"]"}));
  EXPECT_EQ(import(two, R"(, ignore = ["pin", "drake:ball_constraint"])"), 2);
  EXPECT_TRUE(mentions(error_of([&] { import(gazebo, ", ignore = \"pun\""); }), {"m.mech:1:", "did you mean 'pin'"}));
  EXPECT_EQ(
      import("<gazebo><plugin><joint>q</joint></plugin></gazebo><transmission><joint name='q'/></transmission>", ""),
      2);
}

TEST(Urdf, WhatIsLeftOutIsSaid) {
  std::string said;
  Model::parse(robot("<link name='a'><visaul/><visual/></link>" +
                     joint("q", "revolute", "o", "a", "<axis xyz='1 0 0' rpy='0 0 0'/><limit upper='1'/>")),
               "r.urdf", {{}, [&](const std::string& note) { said += note; }});
  EXPECT_TRUE(mentions(said, {"did you mean 'visual'", "visual is left out", "'rpy'"}));
}

TEST(Urdf, WhatWouldChangeTheMotionIsNeverLeftOut) {
  const auto error = [](const std::string& in_link, const std::string& in_joint) {
    const std::string text =
        robot("<link name='a'>" + in_link + "</link>" + joint("q", "revolute", "o", "a", in_joint));
    return error_of([&] { Model::parse(text, "r.urdf"); });
  };
  EXPECT_TRUE(mentions(error("<intertial/>", ""), {"r.urdf:3:", "did you mean 'inertial'"}));
  EXPECT_TRUE(mentions(error("<mass value='1'/>", ""), {"outside an <inertial>"}));
  EXPECT_TRUE(mentions(error("", "<origin ryp='1 0 0'/>"), {"did you mean 'rpy'"}));
  EXPECT_TRUE(mentions(error("", "<origin euler='1 0 0'/>"), {"'euler'", "xyz"}));
  EXPECT_TRUE(mentions(error("", "<dynamics dampin='1'/>"), {"did you mean 'damping'"}));
  EXPECT_TRUE(mentions(error("", "<axis xyz='1 0 0'/><axis xyz='0 1 0'/>"), {"second <axis>"}));
}

TEST(Urdf, ImportsAreCheckedAndNeverOverwritten) {
  const Scratch here;
  const std::string text = robot(massive("hand") + joint("q", "revolute", "o", "hand"));
  here.write("r.urdf", text);
  const std::vector<std::pair<std::string, std::string>> cases = {
      {", base = loose)", "fixed or free"},
      {", base = free, at = [1, 0])", "initial values"},
      {")\noutput p = r.hend.origin", "did you mean 'hand'"},
      {")\ncoord q", "r.urdf"},
      {")\nimport s(file = \"r.urdf\")", "prefix"}};
  for (const auto& each : cases) {
    const auto read = [&] { Model::parse("import r(file = \"r.urdf\"" + each.first, here.path / "m.mech"); };
    EXPECT_TRUE(mentions(error_of(read), {each.second}));
  }
  here.write("m.mech", "import r(file = \"r.urdf\")");
  EXPECT_EQ(here.run("appell eval m.mech -o ./r.urdf").status, 2);
  EXPECT_EQ(here.run("appell eval m.mech --base free").status, 2);
  EXPECT_EQ(contents(here.path / "r.urdf"), text);
}

TEST(Urdf, ShapesAreKeptForDrawing) {
  const Scratch here;
  for (const char* folder : {"kit/urdf", "kit/meshes"}) std::filesystem::create_directories(here.path / folder);
  here.write("kit/meshes/a.stl", "");
  here.write("kit/urdf/r.urdf",
             "<robot><link name='a'><visual><origin xyz='1 2 3'/><material name='red'/><geometry>"
             "<mesh filename='package://kit/meshes/a.stl' scale='2 2 4'/></geometry></visual>"
             "<visual><geometry><mesh filename='gone.stl'/></geometry></visual></link>"
             "<material name='red'><color rgba='1 0 0 0.5'/></material></robot>");
  algebra::Graph graph;
  const algebra::Graph::Use use(graph);
  const language::Reader reader(
      "import r(file = \"kit/urdf/r.urdf\")\nbody B(mass = 1, shape = rod([1, 0], [3, 1]))\n"
      "body C(mass = 1, com = [0, 5], shape = cylinder(2, 3))",
      here.path / "m.mech", {}, [](const std::string&) {});
  const auto& shapes = reader.model().shapes;
  using algebra::Vec3;
  ASSERT_EQ(shapes.size(), 4U);
  EXPECT_EQ(shapes[0].path, here.path / "kit/meshes/a.stl");
  EXPECT_EQ(shapes[0].colour, (std::array<double, 4>{1, 0, 0, 0.5}));
  EXPECT_TRUE((shapes[0].frame == 1 && shapes[0].at == Vec3{1, 2, 3} && shapes[0].sizes == Vec3{2, 2, 4}));
  EXPECT_TRUE(shapes[1].mesh == "gone.stl" && shapes[1].path.empty() && !shapes[1].colour);
  EXPECT_TRUE((shapes[2].frame == 2 && shapes[2].at == Vec3{1, 0, 0} && shapes[2].sizes == Vec3{2, 1, 0}));
  EXPECT_TRUE((shapes[3].at == Vec3{0, 5, 0} && shapes[3].sizes == Vec3{2, 3, 0}));
}

}  // namespace
}  // namespace appell::test

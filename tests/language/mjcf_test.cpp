// MJCF files, against closed forms. python/tests/slow/test_mjcf.py holds each element to MuJoCo itself.
#include <cmath>
#include <numbers>

#include "support.h"

namespace appell::test {
namespace {

/// A pendulum of mass 2 at 0.5 from its hinge, about which its inertia is 0.6.
std::string swing_xml(const std::string& joint = "", const std::string& sections = "", const std::string& inner = "") {
  return "<mujoco><worldbody><site name='post'/><body name='arm'>\n<joint name='q' axis='0 1 0' " + joint +
         "/>\n<inertial pos='0 0 -0.5' mass='2' diaginertia='0.1 0.1 0.1'/><site name='tip' pos='0 0 -1'/>" + inner +
         "</body></worldbody>\n" + sections + "</mujoco>";
}

Model mjcf_model(const std::string& text, const Settings& set = {}, std::string* said = nullptr) {
  return Model::parse(text, "m.xml", {set, [said](const std::string& note) {
                                        if (said != nullptr) *said += note + "\n";
                                      }});
}

TEST(Mjcf, APendulumWithSpringDamperArmatureAndAClampedMotor) {
  const std::string text = swing_xml("stiffness='3' springref='90' ref='30' damping='0.2' armature='0.4'",
                                     "<option gravity='0 0 -2'/><actuator><motor name='u' joint='q' gear='5' "
                                     "ctrlrange='-1 1'/></actuator>");
  const double pi = std::numbers::pi, passive = -2 * std::sin(0.7 - pi / 6) - 3 * (0.7 - pi / 2) - 0.2 * 1.5;
  EXPECT_NEAR(mjcf_model(text, {"q=0.7", "q'=1.5", "u=0.3"}).eval()["q''"], passive + 1.5, 1e-13);
  EXPECT_NEAR(mjcf_model(text, {"q=0.7", "q'=1.5", "u=-4", "tau_q=2"}).eval()["q''"], passive - 5 + 2, 1e-13);
  EXPECT_NEAR(mjcf_model(text).eval()["q"], pi / 6, 1e-15);
}

TEST(Mjcf, ABallsSpringMakesItSwingHarmonicallyThroughItsRest) {
  const std::string text =
      "<mujoco><worldbody><body><joint name='e' type='ball' stiffness='8'/>"
      "<inertial pos='0 0 0' mass='1' diaginertia='2 2 2'/></body></worldbody></mujoco>";
  EXPECT_NEAR(mjcf_model(text, {"e.w1=3", "e.w2=4"}).simulate({.until = 2, .tolerance = 1e-9})["e.w2"].back(),
              4 * std::cos(2 * 2.0), 1e-5);
}

TEST(Mjcf, AJointEqualityGearsTwoBodies) {
  const std::string wheel = "</body><body><joint name='p'/><inertial pos='0 0 0' mass='1' diaginertia='0.1 0.1 0.1'/>";
  const std::string gear = "<equality><joint joint1='p' joint2='q' polycoef='0 -2'/></equality>";
  const Evaluation got = mjcf_model(swing_xml("", gear, wheel), {"q=0.4"}).eval();
  EXPECT_NEAR(got["p"], -0.8, 1e-12);
  EXPECT_NEAR(got["q''"], -gravity * std::sin(0.4) / (0.6 + 4 * 0.1), 1e-12);
}

TEST(Mjcf, WhatWouldChangeTheMotionIsAnErrorThatNamesIt) {
  const std::string ends = "><site site='post'/><site site='tip'/></spatial></tendon>";
  const std::vector<std::pair<std::string, Settings>> faults = {
      {swing_xml("", "<tendon><spatial name='rope' range='0 1'" + ends), {"m.xml:4:", "tendon", "'rope'"}},
      {swing_xml("", "<default><tendon damping='1'/></default><tendon><spatial" + ends), {"tendon", "damping"}},
      {swing_xml("", "<actuator><position name='servo' joint='q'/></actuator>"), {"<position> 'servo'", "ignore"}},
      {swing_xml("", "<actuator><general joint='q' biastype='affine'/></actuator>"), {"<general>"}},
      {swing_xml("", "<actuator><motor joint='r'/></actuator>"), {"joint 'r'"}},
      {swing_xml("", "<equality><weld body1='arm'/></equality>"), {"<weld>"}},
      {swing_xml("", "<option viscosity='0.1'/>"), {"<option>", "viscosity"}},
      {swing_xml("", "<deformable><flex/></deformable>"), {"<flex>"}},
      {swing_xml("", "<include file='none.xml'/>"), {"m.xml:4:", "none.xml"}},
      {swing_xml("", "", "<replicate count='2'/>"), {"<replicate>"}},
      {swing_xml("", "", "<body name='b' gravcomp='1'/>"), {"<body> 'b'", "gravcomp"}},
      {swing_xml("", "", "<body><geom size='1' shellinertia='true'/></body>"), {"shellinertia"}},
      {swing_xml("", "", "<body><geom type='box' size='1'/></body>"), {"size"}},
      {swing_xml("", "", "<body><freejoint/></body>"), {"free joint"}},
      {swing_xml("stifness='1'"), {"m.xml:2:", "'stiffness'"}},
      {swing_xml("class='soft'"), {"no class 'soft'"}},
      {swing_xml("springdamper='1 1'"), {"springdamper"}},
      {swing_xml().substr(0, 100), {"cut off"}}};
  for (const auto& fault : faults) EXPECT_TRUE(mentions(error_of([&] { mjcf_model(fault.first); }), fault.second));
}

TEST(Mjcf, WhatExertsNothingIsAWarningThatNamesIt) {
  std::string said;
  const std::string idle =
      "<tendon><fixed name='string'><joint joint='q' coef='1'/></fixed></tendon><sensor><jointpos joint='q'/></sensor>"
      "<equality><weld name='latch' body1='arm' active='false'/></equality>"
      "<actuator><motor name='q' joint='q' gear='3'/></actuator>";
  EXPECT_NEAR(mjcf_model(swing_xml("range='-9 9'", idle, "<camera/>"), {"q_motor=1"}, &said).eval()["q''"], 5, 1e-13);
  EXPECT_TRUE(mentions(said, {"'string'", "<sensor>", "'latch'", "<camera>", "is named q_motor"}));
}

TEST(Mjcf, AnImportLeavesOutGravityAndWhatItIsToldToIgnore) {
  const Scratch folder;
  folder.write("m.xml", swing_xml("", "<actuator><position name='servo' joint='q'/><motor joint='q'/></actuator>"));
  folder.write("m.mech", "import r(file = \"m.xml\", ignore = \"servo\", prefix = \"a_\")\ninitial a_q = 1");
  EXPECT_NEAR(Model::load(folder.path / "m.mech", {{"a_q_motor=3"}}).eval()["a_q''"], 5, 1e-13);
}

}  // namespace
}  // namespace appell::test

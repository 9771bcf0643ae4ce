// Input that more likely means something else is an error, and sound input gets no message.
#include <cmath>

#include "support.h"

namespace appell::test {
namespace {

std::string notes_of_eval(const std::string& text) {
  std::string said;
  Model::parse(text, "m.mech", {{}, [&](const std::string& note) { said += note; }}).eval();
  return said;
}

TEST(Slips, ACommaThatMayBeDecimalIsAnError) {
  const std::map<std::string, std::string> slips = {
      {"gravity [0,-9,81]", "9.81"}, {"gravity [0, -9,81]", "9.81"}, {"gravity [0,0,-9,8]", "9.8"},
      {"gravity [0,-1,62]", "1.62"}, {"gravity [0,-0,5]", "0.5"},    {"gravity [3,71,0]", "3.71"},
      {"let g = [0,-9,81]", "9.81"}, {"let p = [0, 1,5]", "1.5"},    {"let m = max(t, 0,5)", "0.5"}};
  for (const auto& slip : slips) EXPECT_TRUE(mentions(error_of([&] { model(slip.first); }), {":1:", slip.second}));
  for (const char* sound : {"gravity [0,0,-10]", "gravity [0,0,10]", "gravity [0, -9, 81]", "gravity [0,-9.81,0]",
                            "let p = [1,2,3]", "let p = [1, 0,0]", "let s = sum(i, 1,3, i)", "let s = pick(1, 4,5,6)"})
    EXPECT_EQ(notes_of_eval(sound), "") << sound;
}

TEST(Slips, DegreesThatMayCoverMoreAreAnError) {
  const auto value = [](const std::string& text) { return model("const n = 6\noutput a = " + text).eval()["a"]; };
  for (const char* slip : {"360/n deg", "360/n°", "n^2 deg", "90 - 30 deg", "1/-n deg"})
    EXPECT_TRUE(mentions(error_of([&] { value(slip); }), {":2:", "b) deg", "(b deg)"})) << slip;
  for (const char* sound :
       {"(360/n) deg", "360 deg/n", "10*n deg", "90 deg - 30 deg", "pi/2 - 30 deg", "pi^2/(540 deg)"})
    EXPECT_NEAR(value(sound), M_PI / 3, 1e-15) << sound;
}

TEST(Slips, DiffRefusesWhatOnlyASolveGives) {
  const std::string jack =
      "param h = 0.01\ncoord y ~ 0\ninput u = 3*y, w = 5*t + 2\nparticle P(mass = 1, at = [0, y])\n"
      "potential 2000*y^2\nconstraint jack: y = h\noutput d = ";
  for (const char* blind :
       {"diff(jack.multiplier, h)", "diff(y'', y)", "diff(P.reaction.y, h)", "diff(P.origin.y'', t)", "diff(u, y)"})
    EXPECT_TRUE(mentions(error_of([&] { model(jack + blind).eval(); }), {":7:", "diff"})) << blind;
  EXPECT_EQ(model(jack + "diff(w*y, y)").eval()["d"], 2);
  EXPECT_EQ(model(jack + "diff(7*y'', y'')").eval()["d"], 7);
}

TEST(Slips, APlanarPinsEmptyRowGetsNoNote) {
  EXPECT_EQ(notes_of_eval("coord x ~ 0, y ~ 0, a = 1\nbody B(at = [x, y], rotate = rotz(a), mass = 1, inertia = 1)\n"
                          "gravity [0, -10]\nconstraint pin: B.point([1, 0]) = [0, 0]\noutput N = pin.multiplier"),
            "");
}

TEST(Slips, AListOfRunsNamesItsFileAndItsFault) {
  const Scratch here;
  here.write("m.mech", "param m = 1, l = 1, g = 10\ncoord a = 1\nkinetic m*l^2*a'^2\noutput e = a");
  const std::map<std::string, std::string> faults = {
      {"l\nm\n2\n", "units"},       {"l,g\nSI,SI\n2,3\n", "units"},   {"l,m\nm,g\n2,500\n", "units"},
      {"l;a\ncm;\n2;1\n", "units"}, {"# l,a\nm,rad\n2,1\n", "units"}, {"trial,l\n1,2\n", "'trial'"},
      {"e,l\n1,2\n", "'e'"}};
  for (const auto& [runs, word] : faults) {
    here.write("runs.csv", runs);
    const Scratch::Result result = here.run("appell sweep m.mech --until 1 --runs runs.csv");
    EXPECT_EQ(result.status, 2) << runs;
    EXPECT_TRUE(mentions(result.err, {"'runs.csv'", word})) << runs;
  }
}

const std::string keeper = "coord x ~ 0\ninput F\nparticle P(mass = 2, at = [x, 0])\nforce(on = x, value = F)\n";

// Oracle: on the programme x = 1 + sin t, so F = −2 sin t.
TEST(ServoStart, GuessesMoveOntoTheProgramme) {
  const std::string text = keeper + "servo keeper(hold = x - 1 - sin(t), by = F)";
  const Trajectory run = model(text).simulate({.until = 1, .tolerance = 1e-10});
  EXPECT_NEAR(run["x"].back(), 1 + std::sin(1), 1e-8);
  EXPECT_NEAR(run["F"].back(), -2 * std::sin(1), 1e-8);
  for (const char* held : {"x=0", "x'=0"})
    EXPECT_TRUE(mentions(error_of([&] { model(text, {held}).eval(); }), {":5:", "keeper", "erugin"}));
  EXPECT_EQ(model(replaced(text, "by = F", "by = F, erugin = 0")).eval()["x"], 0);
}

// Oracle: for x = t³ the spring must stretch by 6 t m/k, and the lag's state is the force on the second mass.
TEST(ServoStart, ReachesThroughASpringAndAState) {
  const Evaluation start = model(
                               "coord x ~ 0, y ~ 0\ninput u\nstate F ~ 0\node F' = u - F\nkinetic x'^2 + y'^2/2\n"
                               "potential 2*(y - x)^2\nforce(on = y, value = F)\nservo(hold = x - (t + 1)^3, by = u)")
                               .eval();
  EXPECT_NEAR(start["y"], 1 + 3, 1e-9);
  EXPECT_NEAR(start["y'"], 3 + 3, 1e-9);
  EXPECT_NEAR(start["F"], 12 + 6, 1e-9);
}

}  // namespace
}  // namespace appell::test

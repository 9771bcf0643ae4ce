// No file is lost and no folder is told, whatever happens to a run: a signal, a full disk, a closed pipe.
#include <fmt/core.h>
#include <sys/prctl.h>

#include <cstdlib>

#include "report/folders.h"
#include "support.h"

namespace appell::test {
namespace {

class Safety : public testing::Test {
 protected:
  Safety() {
    here.write("m.mech", "param k = 4\ncoord x = 1\nparticle P(mass = 1, at = [x, 0])\npotential k*x^2/2\n");
    here.write("beam.mech",
               "param end = 9\nbeam C(length = 2, density = 1, EIz = 1, modes = 1)\noutput r = sqrt(end - t)\n");
  }

  /// Starts a long run, and sends it the signal once `ready` holds. By default that is once it catches SIGTERM.
  [[nodiscard]] Scratch::Result signalled(
      const std::string& call, const std::string& signal,
      const std::string& ready = "grep -q 'SigCgt:.*[4-7]...$' /proc/$!/status") const {
    return here.run("appell " + call + " & while kill -0 $! && ! " + ready +
                    "; do sleep 0.02; done; sleep 0.3; kill -" + signal + " $!; wait $!");
  }

  Scratch here;
};

// A limit on a file's size fails a write as a full disk does.
TEST_F(Safety, AFullDiskKeepsTheOldFileAndLeavesNoNewOne) {
  for (const std::string call : {"simulate m.mech --until 9", "simulate m.mech --until 9 --format json",
                                 "simulate m.mech --until 9 --format html", "sweep m.mech --until 1 --vary k=1:2:999",
                                 "export m.mech --to numpy"}) {
    here.write("old", "precious");
    for (const char* file : {"old", "new"}) {
      const Scratch::Result result = here.run("ulimit -f 2; appell " + call + " -o " + file);
      EXPECT_EQ(result.status, 1) << call;
      EXPECT_TRUE(mentions(result.err, {"cannot write", file}));
    }
    EXPECT_EQ(contents(here.path / "old"), "precious") << call;
    EXPECT_EQ(here.run("ls").out, "beam.mech\nm.mech\nold\n") << call;
  }
}

TEST_F(Safety, NoInputIsOverwrittenUnderAnyName) {
  here.write("f.csv", "a,b\n0,0\n1,1\n");
  here.write("runs.csv", "k\n1\n2\n");
  here.write("t.mech", contents(here.path / "m.mech") + "table f(file = \"f.csv\", x = \"a\", y = \"b\")\n");
  const std::string before = here.run("ln -s t.mech soft; ln f.csv hard; cat t.mech f.csv runs.csv").out;
  for (const std::string file : {"./t.mech", "soft", "hard", "runs.csv"})
    EXPECT_EQ(here.run("appell sweep t.mech --until 1 --runs runs.csv -o " + file).status, 2) << file;
  EXPECT_EQ(here.run("cat t.mech f.csv runs.csv").out, before);
}

TEST_F(Safety, NoOtherModelIsOverwritten) {
  here.write("robot.URDF", "mine");
  const std::string before = here.run("ln -s beam.mech link.csv; cat beam.mech robot.URDF").out;
  for (const std::string file : {"beam.mech", "robot.URDF", "link.csv", "beam.mech --format csv"})
    EXPECT_TRUE(mentions(here.run("appell simulate m.mech --until 1 -o " + file).err, {"names a model"}));
  EXPECT_EQ(here.run("cat beam.mech robot.URDF").out, before);
}

TEST_F(Safety, AFileThatWasNotNamedIsReplacedOnlyIfAppellWroteIt) {
  std::filesystem::create_directory(here.path / "b_vtu");
  const std::string program = here.run("command -v appell | tr -d '\\n'").out;
  for (const auto& [file, call] : std::map<std::string, std::string>{
           {"cart.h", "export m.mech --to c -o cart.c"},
           {"m.html", "derive m.mech --open"},
           {"b_vtu/part1_C_00001.vtu", "simulate beam.mech --until 1 --every 1 -o b.pvd"}}) {
    const std::string command =
        fmt::format("PATH=/nowhere {} {}", program, call);  // where there is no browser to start
    here.write(file, "mine");
    const std::string files = here.run("ls -R").out;
    const Scratch::Result refused = here.run(command);
    EXPECT_EQ(refused.status, 2);
    EXPECT_TRUE(mentions(refused.err, {file, "Appell did not write it"}));
    EXPECT_EQ(contents(here.path / file), "mine");
    EXPECT_EQ(here.run("ls -R").out, files);
    std::filesystem::remove(here.path / file);
    for (int again = 0; again < 2; ++again) EXPECT_EQ(here.run(command).status, 0) << call;
  }
  here.write("b_vtu/part2_mine_00001.vtu", "mine");
  EXPECT_EQ(here.run("appell simulate beam.mech --until 1 --every 1 -o b.pvd").status, 0);
  EXPECT_EQ(contents(here.path / "b_vtu/part2_mine_00001.vtu"), "mine");
}

TEST_F(Safety, AnExportWritesAllItsFilesOrNone) {
  // There is room for the header, but not for the source.
  const std::string tight = "ulimit -f $(($(wc -c < small.h) / 512 + 1)); appell export m.mech --set k=5 --to c -o ";
  const std::string pair = here.run("appell export m.mech --to c -o small.c; cat small.c small.h").out;
  const std::string files = here.run("ls").out;
  EXPECT_TRUE(mentions(here.run(tight + "fresh.c").err, {"cannot write 'fresh.c'"}));
  here.write("m.mech", contents(here.path / "m.mech") + "param more = 1\n");
  EXPECT_EQ(here.run(tight + "small.c").status, 1);
  EXPECT_EQ(here.run("cat small.c small.h").out, pair);
  EXPECT_EQ(here.run("ls").out, files);
}

TEST_F(Safety, AFailedRunGoesBesideAWholeResult) {
  for (const std::string ending : {".csv", ".json", ".html", ".pvd"}) {
    const std::string call = "appell simulate beam.mech --until 2 --every 1 -o run" + ending;
    const std::string earlier = "cat run" + ending + " run_vtu/*";
    ASSERT_EQ(here.run(call).status, 0);
    const std::string whole = here.run(earlier).out;
    here.write("run.partial" + ending, "mine");
    const Scratch::Result failed = here.run(call + " --set end=1.5");
    EXPECT_EQ(failed.status, 1);
    EXPECT_TRUE(mentions(failed.err, {"'run.partial2" + ending + "'", "error:"}));
    EXPECT_TRUE(here.run(earlier).out == whole) << ending;
    EXPECT_EQ(contents(here.path / ("run.partial" + ending)), "mine");
  }
  EXPECT_EQ(here.run("cut -d, -f1 run.partial2.csv").out, "t\n0\n1\n");
  EXPECT_TRUE(mentions(contents(here.path / "run.partial2.json"), {R"("t":[0.0,1.0])"}));
  EXPECT_TRUE(mentions(contents(here.path / "run.partial2.pvd"), {"run.partial2_vtu/part1_C_00001.vtu"}));
  EXPECT_EQ(here.run("ls run.partial2_vtu").out, "part1_C_00000.vtu\npart1_C_00001.vtu\n");
}

TEST_F(Safety, AStoppedRunGoesBesideAWholeResult) {
  for (const std::string ending : {".csv", ".json", ".html"}) {
    for (const auto& [name, call] :
         std::map<std::string, std::string>{{"run", "simulate m.mech --until 1e10"},
                                            {"grid", "sweep m.mech --until 1e3 --threads 1 --vary k=1:2:5e5"}}) {
      here.write(name + ending, "whole");
      const Scratch::Result stopped = signalled(fmt::format("{} -o {}{}", call, name, ending), "TERM");
      EXPECT_EQ(stopped.status, 143) << call << ending << stopped.err;
      EXPECT_EQ(contents(here.path / (name + ending)), "whole");
      const std::string partial = fmt::format("{}.partial{}", name, ending);
      const bool has_rows = !contents(here.path / partial).empty();
      EXPECT_TRUE(mentions(stopped.err, {has_rows ? partial : "no row yet"}));
    }
  }
  EXPECT_EQ(contents(here.path / "run.partial.csv"), "t,x,x'\n0,1,0\n");
}

TEST_F(Safety, TheNextRunClearsTheDraftsOfADeadOneAndSparesThoseOfALiveOne) {
  here.write("old.csv", "whole");
  here.write("beam.mech", contents(here.path / "beam.mech") + contents(here.path / "m.mech"));  // so it takes long
  const std::string meshes = "simulate beam.mech --set end=1e9 --until 1e9 --every 1e7 -o b.pvd",
                    rows = "simulate m.mech --until 1e10 -o old.csv", drafts = "ls | grep -c 'part$'";
  for (const std::string& call : {meshes, rows}) {
    EXPECT_EQ(signalled(call, "KILL", drafts).status, 137);
    EXPECT_EQ(here.run(drafts).out, "1\n");
    EXPECT_EQ(here.run("rm -f start.txt; appell simulate m.mech --until 1 -o start.txt; ls").out,
              "beam.mech\nm.mech\nold.csv\nstart.txt\n");
    const std::string waits = " & while kill -0 $! && ! " + drafts + " >/dev/null; do sleep 0.02; done; sleep 0.1; ";
    EXPECT_EQ(here.run(fmt::format("appell {}{}appell eval m.mech -o start.txt; {}; kill -KILL $!; wait", call, waits,
                                   drafts))
                  .out,
              "1\n");
    EXPECT_EQ(here.run("appell eval m.mech -o start.txt").status, 0);
  }
}

TEST_F(Safety, ASweepTooLargeForAPageIsRefusedBeforeItsFirstRun) {
  const Scratch::Result result = here.run("appell sweep m.mech --until 1e12 --vary k=1:2:2e6 -o s.html");
  EXPECT_EQ(result.status, 2);
  EXPECT_TRUE(mentions(result.err, {"limit", "CSV"}));
}

TEST_F(Safety, NothingThatIsHandedOnNamesAFolder) {
  for (const char* folder : {"secret one", "secret two"}) std::filesystem::create_directory(here.path / folder);
  const std::string data = (here.path / "secret two/f.csv").string();
  here.write("secret two/f.csv", "a,b\n0,0\n1,1\n");
  here.write("secret two/runs.csv", "label,m\nlight,1\nwrong,-1\n");
  here.write("secret one/t.mech", "param m = 1\ntable f(file = \"" + data + R"(", x = "a", y = "b")
coord x = 0
particle P(mass = m, at = [x, 0])
force(on = x, value = f(t))
output r = sqrt(3 - t)
beam C(length = 2, density = 1, EIz = 1, modes = 1))");
  for (const std::string& model : {(here.path / "secret one/t.mech").string(), std::string("secret one/t.mech")}) {
    for (const std::string call :
         {"simulate --until 4 -o out.html", "simulate --until 1 --every 1 -o out.pvd",
          "sweep --until 2 --runs 'secret two/runs.csv' -o out.html", "sweep --until 2 --vary m=-1:1:2 -o out.json",
          "export --to c -o out.c", "export --to numpy -o out.py", "sweep --until 2 --vary m=-1:1:2 -o out.csv"}) {
      const Scratch::Result made = here.run(fmt::format("rm -rf out*; appell {} '{}'; ls out*", call, model));
      EXPECT_EQ(made.status, 0) << made.err;
      EXPECT_EQ(here.run("grep -rl -e secret -e " + here.path.filename().string() + " out*").out, "") << call;
    }
    EXPECT_TRUE(mentions(contents(here.path / "out.csv"), {"(t.mech:4:1)"}));
  }
}

TEST(Folders, AreCutFromPathsAndFromNothingElse) {
  const std::vector<std::string> read = {"my robots/arm.urdf"};
  for (const auto& [text, expected] : std::map<std::string, std::string>{
           {"<!-- made from /usr/me/ws/arm.xacro -->", "<!-- made from arm.xacro -->"},
           {R"(filename="file:///Users/me/my parts/a.stl")", R"(filename="a.stl")"},
           {R"(# see C:\Users\me\f.csv and /usr/me)", "# see f.csv and …"},
           {"my robots/arm.urdf:3:1: no 'my robots/meshes/a.stl'", "arm.urdf:3:1: no 'a.stl'"}})
    EXPECT_EQ(report::without_folders(text, read), expected);
  for (const std::string text : {"x'/m/l + y' /m/l", R"(y = "/joint_states/position")", "package://arm/meshes/a.stl",
                                 "# https://example.org/usr/a.html", R"(file = "../data/f.csv")"})
    EXPECT_EQ(report::without_folders(text, read), text);
}

TEST_F(Safety, OnlyItsOwnerCanReadTheCache) {
  here.write("cube.inp",
             "*NODE\n1,0,0,0\n2,1,0,0\n3,1,1,0\n4,0,1,0\n5,0,0,1\n6,1,0,1\n7,1,1,1\n8,0,1,1\n"
             "*ELEMENT, TYPE=C3D8\n1,1,2,3,4,5,6,7,8\n*NSET, NSET=base\n1,2,3,4\n");
  here.write("cube.mech",
             R"(solid B(mesh = "cube.inp", root = "base", density = 1, young = 1, poisson = 0, modes = 1))");
  const std::string modes = "umask 0; XDG_CACHE_HOME=$PWD appell eval cube.mech >/dev/null; stat -c %a appell appell/*";
  EXPECT_EQ(here.run(modes).out, "700\n600\n");
  EXPECT_EQ(here.run("chmod 755 appell; chmod 644 appell/*; " + modes).out, "700\n600\n");
}

TEST_F(Safety, AClosedPipeEndsALongRunQuietly) {
  for (const std::string call : {"simulate m.mech --until 1e8 --every 1", "sweep m.mech --until 1 --vary k=1:2:1e12"}) {
    const Scratch::Result result = here.run("appell " + call + " | head -n 2 | wc -l");
    EXPECT_EQ(result.out + result.err, "2\n");
  }
}

TEST_F(Safety, WithoutExecutableMemoryTheInterpreterRunsAndSaysSo) {
  constexpr int set_mdwe = 65, get_mdwe = 66;  // of Linux 6.3: no memory may gain the right to be executed
  if (!has_jit() || prctl(get_mdwe, 0, 0, 0, 0) < 0) GTEST_SKIP();
  const std::string rows = here.run("appell simulate m.mech --until 1").out;
  const auto confined = [&] {
    prctl(set_mdwe, 1, 0, 0, 0);
    const Scratch::Result result = here.run("appell simulate m.mech --until 1");
    std::fputs(result.err.c_str(), stderr);
    std::_Exit(result.out == rows ? 0 : 1);
  };
  EXPECT_EXIT(confined(), testing::ExitedWithCode(0), "note: .* the interpreter runs the model");
}

}  // namespace
}  // namespace appell::test

// The one reader of files.
#include "support.h"

namespace appell::test {
namespace {

TEST(Files, AReaderOfTheCallersServesTheModelItsTablesAndItsRuns) {
  const std::map<std::string, std::string> files = {
      {"nowhere/m.mech", "table f(file = \"data\\f.csv\", x = \"x\", y = \"y\")\nparam a = 1\noutput y = f(a)"},
      {"nowhere/data/f.csv", "x,y\n0,0\n4,8\n"},
      {"runs.csv", "a\n3\n"}};
  const LoadOptions options{.files = [&](const FileRequest& request) {
    return files.contains(request.path) ? std::optional(files.at(request.path)) : std::nullopt;
  }};
  Model subject = Model::load("nowhere/m.mech", options);
  EXPECT_EQ(subject.eval()["y"], 2);
  EXPECT_EQ(subject.data_files(), std::vector<std::string>{"nowhere/data/f.csv"});
  EXPECT_EQ(subject.sweep({.runs_file = "runs.csv"})["y"], std::vector<double>{6});
  EXPECT_TRUE(mentions(error_of([&] { Model::load(root() / "examples/chain.mech", options); }), {"cannot read"}));
}

TEST(Files, TheReplacementCharacterIsALetterLikeAnyOther) {
  const Scratch here;
  here.write("f.csv", "x,θ \ufffd\n0,0\n4,8\n");
  const std::string text = "table f(file = \"f.csv\", x = \"x\", y = \"θ \ufffd\") # \xe4\noutput y = f(1)";
  EXPECT_EQ(Model::parse(text, here.path / "m.mech").eval()["y"], 2);
}

}  // namespace
}  // namespace appell::test

// Each model of examples/sources names a command, and then the answer of the text that it is from.
#include <nlohmann/json.hpp>
#include <regex>
#include <sstream>

#include "support.h"

namespace appell::test {
namespace {

namespace fs = std::filesystem;

/// The entry that a key such as `M[2][1]` names.
std::string entry(nlohmann::json json, const std::string& key) {
  json = json.at(key.substr(0, key.find('[')));
  for (std::size_t at = key.find('['); at != std::string::npos; at = key.find('[', at + 1))
    json = json.at(std::stoi(key.substr(at + 1)) - 1);
  return json;
}

TEST(Sources, EachWorkedExampleGivesTheAnswerOfItsText) {
  const Scratch here;
  const std::string index = contents(root() / "examples/sources/README.md");
  int models = 0;
  for (const fs::directory_entry& file : fs::directory_iterator(root() / "examples/sources")) {
    if (file.path().extension() != ".mech") continue;
    SCOPED_TRACE(file.path());
    ++models;
    EXPECT_TRUE(mentions(index, {file.path().filename()}));
    here.write(file.path().filename(), contents(file));
    std::istringstream lines(contents(file));
    nlohmann::json result;
    int answers = 0;
    std::smatch match;
    for (std::string line; std::getline(lines, line);) {
      if (std::regex_match(line, match, std::regex(R"(#   \$ (.*))"))) {
        const Scratch::Result run = here.run(match.str(1) + " --format json");
        ASSERT_EQ(run.status, 0) << run.err;
        result = nlohmann::json::parse(run.out);
      } else if (std::regex_match(line, match, std::regex(R"(#   (\S+) = (.*))"))) {
        EXPECT_TRUE(same({{entry(result, match.str(1)), ""}}, {match.str(2)}));
        ++answers;
      }
    }
    EXPECT_GT(answers, 0);
  }
  EXPECT_GE(models, 23);
}

}  // namespace
}  // namespace appell::test

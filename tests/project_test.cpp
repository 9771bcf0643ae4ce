// The docs, the examples and the layers.
#include <set>
#include <sstream>

#include "support.h"

namespace appell::test {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> files_in(const fs::path& folder, const std::string& ending) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.path().extension() == ending) files.push_back(entry.path());
  }
  return files;
}

/// Those of the sources have a test of their own.
std::vector<fs::path> gallery_examples() {
  std::vector<fs::path> files = files_in(root() / "examples", ".mech");
  std::erase_if(files, [](const fs::path& file) { return file.parent_path().filename() == "sources"; });
  return files;
}

/// The text between each `open` and the next `close`.
std::vector<std::string> between(const std::string& text, const std::string& open, const std::string& close) {
  std::vector<std::string> found;
  for (std::size_t at = text.find(open); at != std::string::npos; at = text.find(open, at)) {
    at += open.size();
    found.push_back(text.substr(at, text.find(close, at) - at));
  }
  return found;
}

std::string all_docs() {
  std::string text = contents(root() / "README.md");
  for (const fs::path& page : files_in(root() / "docs", ".md")) text += contents(page);
  return text;
}

/// A model runs to its end or to an event. The press alone has no mass, and is for statics. The equations of the
/// platform and of the rods take seconds to write out, so those are only run.
void expect_to_run(const std::string& text, const fs::path& file) {
  SCOPED_TRACE(text);
  Model subject = Model::parse(text, file);
  const bool is_long = file.stem() == "stewart_platform" || file.stem() == "hanging_cable" || file.stem() == "whip";
  EXPECT_TRUE(is_long || !subject.derive().equations.empty());
  if (file.stem() == "lever_press") {
    EXPECT_FALSE(subject.equilibrium_formulas().conditions.empty());
  } else {
    const Trajectory run = subject.simulate({0.5});
    EXPECT_TRUE(run["t"].back() == 0.5 || !run.summary.stopped_by.empty());
    EXPECT_TRUE(is_long || subject.check().agree());
  }
}

TEST(Project, EveryExampleAndEveryModelInTheDocsRuns) {
  const std::vector<std::string> models = between(all_docs(), "```mech\n", "```");
  ASSERT_GE(models.size(), 3U);
  for (const std::string& text : models) expect_to_run(text, root() / "examples/in_the_docs.mech");  // for their data
  for (const fs::path& file : gallery_examples()) expect_to_run(contents(file), file);
  EXPECT_EQ(models[0], contents(root() / "examples/cart_pendulum.mech"));
}

TEST(Project, TheDocsShowWhatTheProgramPrints) {
  const Scratch here;
  fs::create_directory_symlink(root() / "examples", here.path / "examples");
  here.write("hoop.mech", between(contents(root() / "docs/tutorial.md"), "```mech\n", "```").at(0));
  const std::vector<std::string> transcripts = between(all_docs(), "```console\n", "```");
  EXPECT_GE(transcripts.size(), 3U);
  for (const std::string& transcript : transcripts) {
    std::string replayed;
    for (const std::string& command : between("\n" + transcript, "\n$ ", "\n")) {
      const Scratch::Result result = here.run(command);
      replayed += "$ " + command + "\n";
      replayed += result.err + result.out;
    }
    EXPECT_EQ(replayed, transcript);
  }
  EXPECT_EQ(between(all_docs(), "```cpp\n", "```"),
            std::vector<std::string>{contents(root() / "tests/consumer/oscillator.cpp")});
}

TEST(Project, EveryLinkOfTheDocsLeadsToAFileAndEveryExampleIsInTheGallery) {
  std::vector<fs::path> pages = files_in(root() / "docs", ".md");
  pages.push_back(root() / "README.md");
  for (const fs::path& page : pages) {
    for (const std::string& link : between(contents(page), "](", ")")) {
      const std::string file = link.substr(0, link.find_first_of("# "));
      if (file.starts_with("http") || file.find('.') == std::string::npos) continue;  // or a formula, as `f[i](x)`
      EXPECT_TRUE(fs::exists(page.parent_path() / file)) << page << " links to " << link;
    }
  }
  const std::string gallery = contents(root() / "docs/gallery.md");
  for (const fs::path& file : gallery_examples()) EXPECT_TRUE(mentions(gallery, {fs::relative(file, root()).string()}));
}

TEST(Project, LayersPointOneWay) {
  std::map<std::string, std::set<std::string>> may_use = {{"cli", {"cli", "system"}}};
  for (const std::string& declaration : between(contents(root() / "src/CMakeLists.txt"), "\nappell_layer(", ")")) {
    std::istringstream words(declaration);
    std::string layer, word;
    words >> layer;
    may_use[layer] = {layer};
    while (words >> word && word != "LIBRARIES") may_use[layer].insert(may_use[word].begin(), may_use[word].end());
  }
  may_use["studio"] = may_use["api"];
  may_use["studio"].insert({"studio", "cli"});
  for (const char* ending : {".h", ".cpp"}) {
    for (const fs::path& file : files_in(root() / "src", ending)) {
      const std::string layer = fs::relative(file, root() / "src").begin()->string(), text = contents(file);
      for (const std::string& used : between(text, "#include \"", "/"))
        EXPECT_TRUE(used == "appell" || may_use[layer].contains(used)) << file << " uses " << used;
    }
  }
}

}  // namespace
}  // namespace appell::test

#include "support.h"

#include <fmt/core.h>
#include <sys/wait.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <optional>
#include <random>

namespace appell::test {
namespace {

/// Cuts text into names, such as `e.w1'` or `q[2]`, and single other characters.
std::vector<std::string> words_of(const std::string& text) {
  const auto is_letter = [](char c) {
    return std::isalpha(static_cast<unsigned char>(c)) != 0 || c == '_' || (c & 0x80) != 0;
  };
  std::vector<std::string> words;
  for (std::size_t at = 0; at < text.size();) {
    std::size_t end = at + 1;
    const bool in_number = at > 0 && std::isdigit(static_cast<unsigned char>(text[at - 1])) != 0;
    while (is_letter(text[at]) && !in_number && end < text.size() &&
           (is_letter(text[end]) || std::string_view("0123456789.[]'").find(text[end]) != std::string_view::npos)) {
      ++end;
    }
    words.push_back(text.substr(at, end - at));
    if (is_letter(text[at]) && !in_number && text[end] != '(' && words.back() != "pi") words.back().insert(0, "$");
    at = end;
  }
  return words;
}

/// Writes a model with a parameter for each name that an expression reads.
class Reading {
 public:
  explicit Reading(std::map<std::string, std::string> bound) : bound_(std::move(bound)) {}

  std::string translate(const std::string& text) {
    std::string result;
    for (const std::string& word : words_of(text)) result += word[0] == '$' ? declare(word.substr(1)) : word;
    return result;
  }

  std::string lines;

 private:
  std::string declare(const std::string& name) {
    if (names_.contains(name)) return names_[name];
    std::seed_seq seed(name.begin(), name.end());
    std::mt19937 random(seed);
    const std::string value = bound_.contains(name)
                                  ? translate(bound_[name])
                                  : fmt::format("{}", 0.3 + 1e-4 * static_cast<double>(random() % 8000));
    std::string plain = fmt::format("n{}", names_.size());
    lines += fmt::format("param {} = {}\n", plain, value);
    return names_[name] = plain;
  }

  std::map<std::string, std::string> bound_, names_;
};

/// Keeps the tests, and the programs that they run, out of the user's cache.
class OwnCache : public testing::Environment {
  void SetUp() override { setenv("XDG_CACHE_HOME", folder_.emplace().path.c_str(), 1); }
  void TearDown() override { folder_.reset(); }

  std::optional<Scratch> folder_;
};

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): gtest_main leaves no other place
const testing::Environment* const own_cache = testing::AddGlobalTestEnvironment(new OwnCache);

}  // namespace

std::filesystem::path root() { return APPELL_ROOT; }

std::string contents(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  return {std::istreambuf_iterator<char>(stream), {}};
}

std::string replaced(std::string text, const std::string& old, const std::string& fresh) {
  EXPECT_NE(text.find(old), std::string::npos) << old;
  for (std::size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += fresh.size())
    text.replace(at, old.size(), fresh);
  return text;
}

Model model(const std::string& text, const Settings& set) { return Model::parse(text, "m.mech", {set}); }

Model noted_model(const std::string& text, std::string& said, const Settings& set) {
  return Model::parse(text, "m.mech", {set, [&said](const std::string& note) { said += note; }});
}

Model example(const std::string& name, const Settings& set) {
  return Model::load(root() / "examples" / (name + ".mech"), {set});
}

std::string error_of(const std::function<void()>& action, Error::Kind kind) {
  try {
    action();
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), kind) << error.what();
    EXPECT_NE(error.cure(), "") << error.what();
    return error.what();
  }
  return "(nothing was thrown)";
}

testing::AssertionResult mentions(const std::string& text, const std::vector<std::string>& words) {
  for (const std::string& word : words) {
    if (text.find(word) == std::string::npos)
      return testing::AssertionFailure() << "no \"" << word << "\" in:\n" << text;
  }
  return testing::AssertionSuccess();
}

double value_of(const std::string& text, const std::vector<Statement>& definitions,
                const std::map<std::string, std::string>& where) {
  std::map<std::string, std::string> bound = where;
  for (const auto& [name, value] : definitions) bound[name.text] = value.rows[0][0].text;
  Reading reading(bound);
  const std::string expression = reading.translate(text);
  return model(reading.lines + "output value = " + expression).eval()["value"];
}

testing::AssertionResult same(const std::vector<Expression>& printed, const std::vector<std::string>& by_hand,
                              const std::map<std::string, std::string>& where) {
  if (printed.size() != by_hand.size()) return testing::AssertionFailure() << printed.size() << " expressions";
  for (std::size_t i = 0; i < printed.size(); ++i) {
    const double got = value_of(printed[i].text, {}, where), wanted = value_of(by_hand[i], {}, where);
    if (std::abs(got - wanted) > 1e-11 * (1 + std::abs(wanted))) {
      return testing::AssertionFailure() << printed[i].text << "\nis not\n" << by_hand[i];
    }
  }
  return testing::AssertionSuccess();
}

std::vector<Expression> quantity(const Derivation& derivation, const std::string& key) {
  std::vector<Expression> entries;
  for (const Quantity& each : derivation.quantities) {
    std::string path;
    for (const std::string& part : each.key) path += (path.empty() ? "" : ".") + part;
    if (path != key) continue;
    for (const std::vector<Expression>& row : each.statement.value.rows)
      entries.insert(entries.end(), row.begin(), row.end());
  }
  return entries;
}

double drift(const std::vector<double>& column) {
  const auto [low, high] = std::minmax_element(column.begin(), column.end());
  return std::max(*high - column[0], column[0] - *low);
}

Scratch::Scratch() {
  std::string name = std::filesystem::temp_directory_path() / "appell-test-XXXXXX";
  path = mkdtemp(name.data());
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

void Scratch::write(const std::string& name, const std::string& text) const {
  std::ofstream(path / name, std::ios::binary) << text;
}

Scratch::Result Scratch::run(const std::string& command) const {
  const std::string folder = std::filesystem::path(APPELL_PROGRAM).parent_path();
  // NOLINTNEXTLINE(bugprone-command-processor): the tests are to meet the program as a shell does
  const int status = std::system(
      fmt::format("cd '{}' && PATH='{}':$PATH && ({}) >.out 2>.err", path.string(), folder, command).c_str());
  return {WEXITSTATUS(status), contents(path / ".out"), contents(path / ".err")};
}

std::vector<Backend> backends() {
  if (has_jit()) return {Backend::interpreter, Backend::jit};
  return {Backend::interpreter};
}

std::string backend_name(const testing::TestParamInfo<Backend>& info) {
  return info.param == Backend::jit ? "jit" : "interpreter";
}

}  // namespace appell::test

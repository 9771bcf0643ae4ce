// What the tests share.
#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <map>

#include "appell/appell.h"

namespace appell::test {

using Settings = std::vector<std::string>;

constexpr double gravity = 9.81;

std::filesystem::path root();
std::string contents(const std::filesystem::path& file);
/// With `fresh` wherever the text has `old`, which it must have.
std::string replaced(std::string text, const std::string& old, const std::string& fresh);
Model model(const std::string& text, const Settings& set = {});
/// Its notes and warnings are added to `said`.
Model noted_model(const std::string& text, std::string& said, const Settings& set = {});
Model example(const std::string& name, const Settings& set = {});

/// The message of the error that the action throws, which must be of this kind.
std::string error_of(const std::function<void()>& action, Error::Kind kind = Error::Kind::input);
testing::AssertionResult mentions(const std::string& text, const std::vector<std::string>& words);

/// Reads printed text back, with a repeatable random number for each name. `where` binds names to expressions.
double value_of(const std::string& text, const std::vector<Statement>& definitions = {},
                const std::map<std::string, std::string>& where = {});
/// Whether the printed expressions have the values of those written by hand.
testing::AssertionResult same(const std::vector<Expression>& printed, const std::vector<std::string>& by_hand,
                              const std::map<std::string, std::string>& where = {});
/// A quantity's entries, by rows. The key's parts are joined by dots.
std::vector<Expression> quantity(const Derivation& derivation, const std::string& key);
/// The greatest distance of a column from its first value.
double drift(const std::vector<double>& column);

/// A folder that lasts as long as the test, and the program run in it.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  struct Result {
    int status;
    std::string out, err;
  };

  void write(const std::string& name, const std::string& text) const;
  /// Runs a shell command, in which `appell` is the program under test.
  [[nodiscard]] Result run(const std::string& command) const;

  std::filesystem::path path;
};

/// For suites that run on the interpreter, and on machine code where there is any.
std::vector<Backend> backends();
std::string backend_name(const testing::TestParamInfo<Backend>& info);

}  // namespace appell::test

#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace appell {

/// What Appell throws. `what()` is the whole message: the place, the cause and the cure.
class Error : public std::runtime_error {
 public:
  /// The values are the command line's exit statuses.
  enum class Kind {
    computation = 1,  ///< the start was sound, and the computation failed later
    input = 2,        ///< the model or the call is wrong
  };

  /// An error that has no place in a model file.
  explicit Error(const std::string& cause, const std::string& cure = "", Kind kind = Kind::input)
      : Error("", "", cause, cure, kind) {}

  /// `place` is FILE:LINE:COLUMN, and `quote` shows that line.
  Error(std::string place, const std::string& quote, const std::string& cause, const std::string& cure, Kind kind)
      : std::runtime_error((place.empty() ? "" : place + ": ") + "error: " + cause + quote +
                           (cure.empty() ? "" : "\n  " + cure)),
        place_(std::move(place)),
        cause_(cause),
        cure_(cure),
        kind_(kind) {}

  [[nodiscard]] const std::string& place() const { return place_; }
  [[nodiscard]] const std::string& cause() const { return cause_; }
  [[nodiscard]] const std::string& cure() const { return cure_; }
  [[nodiscard]] Kind kind() const { return kind_; }

 private:
  std::string place_, cause_, cure_;
  Kind kind_;
};

}  // namespace appell

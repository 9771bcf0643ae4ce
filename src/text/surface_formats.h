// What the readers of surfaces share.
#pragma once

#include "appell/error.h"
#include "text/surface.h"

namespace appell::text {

std::vector<Triangle> read_stl(std::string_view bytes);
std::vector<Triangle> read_obj(std::string_view bytes);

/// The lines of a text, whichever its encoding and line ends, each as its words. Blank lines are passed over.
class WordLines {
 public:
  explicit WordLines(std::string_view bytes);

  /// Moves on to the next line, if there is one.
  bool next();
  [[nodiscard]] const std::vector<std::string_view>& words() const { return words_; }
  /// `cause` goes on from "its line 7".
  [[nodiscard]] Error error(const std::string& cause, const std::string& cure = "export it again") const;
  /// The word, which must be a finite number.
  [[nodiscard]] double number(std::string_view word) const;

 private:
  std::string text_;
  std::size_t at_ = 0;
  int line_ = 0;
  std::vector<std::string_view> words_;
};

}  // namespace appell::text

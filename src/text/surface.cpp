#include "text/surface.h"

#include <fmt/core.h>

#include <algorithm>

#include "text/encoding.h"
#include "text/numerals.h"
#include "text/surface_formats.h"

namespace appell::text {

WordLines::WordLines(std::string_view bytes) : text_(with_twins(as_utf8(std::string(bytes)))) {
  text_.erase(text_.find_last_not_of(std::string_view("\0\x1a", 2)) + 1);  // padding, and DOS's end of a file
}

bool WordLines::next() {
  const auto is_blank = [](char c) { return c == ' ' || c == '\t' || c == '\f' || c == '\v'; };
  const auto ends_line = [](char c) { return c == '\n' || c == '\r'; };
  words_.clear();
  while (words_.empty() && at_ < text_.size()) {
    ++line_;
    while (at_ < text_.size() && !ends_line(text_[at_])) {
      const std::size_t start = at_;
      while (at_ < text_.size() && !is_blank(text_[at_]) && !ends_line(text_[at_])) ++at_;
      if (at_ > start) words_.push_back(std::string_view(text_).substr(start, at_ - start));
      while (at_ < text_.size() && is_blank(text_[at_])) ++at_;
    }
    at_ += text_.compare(at_, 2, "\r\n") == 0 ? 2 : 1;
  }
  return !words_.empty();
}

Error WordLines::error(const std::string& cause, const std::string& cure) const {
  if (at_ > text_.size())
    return Error(fmt::format("it is cut off in line {}", line_), "copy or export it again, whole");
  return Error(fmt::format("its line {} {}", line_, cause), cure);
}

double WordLines::number(std::string_view word) const {
  if (const std::optional<double> value = read_number(word)) return *value;
  throw error("has a coordinate that is no finite number");
}

bool is_surface_name(const std::string& name) {
  const std::string lower = folded(name);
  return lower.ends_with(".stl") || lower.ends_with(".obj");
}

std::vector<Triangle> read_surface(const std::string& name, std::string_view bytes) {
  if (!is_surface_name(name)) throw Error("it is no STL or OBJ file", "convert it, and end its name in .stl or .obj");
  if (bytes.starts_with("version https://git-lfs"))
    throw Error("it only points to a file in Git LFS", "fetch that with: git lfs pull");
  std::vector<Triangle> triangles = folded(name).ends_with(".stl") ? read_stl(bytes) : read_obj(bytes);
  if (triangles.empty()) throw Error("it holds no faces", "check that it is the right file, and was saved whole");
  return triangles;
}

}  // namespace appell::text

// STL, as text or binary. The normals are not read: the order of the corners tells the outside.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "text/encoding.h"
#include "text/surface_formats.h"

namespace appell::text {
namespace {

// A binary file is a title, the number of facets, and for each a normal, three corners and two spare bytes.
constexpr std::size_t title_bytes = 80, head_bytes = 84, facet_bytes = 50, vector_bytes = 12;

std::uint32_t little_endian(std::string_view bytes, std::size_t at) {
  std::uint32_t value = 0;
  for (int i = 3; i >= 0; --i) value = value << 8 | static_cast<unsigned char>(bytes[at + i]);
  return value;
}

/// A binary file's title may start with "solid" too. But the last byte of its count is 0, and its size fits that count,
/// or else it has other bytes that no text has.
bool is_binary_stl(std::string_view bytes) {
  if (bytes.size() < head_bytes) return false;
  if (bytes.size() == head_bytes + facet_bytes * std::uint64_t{little_endian(bytes, title_bytes)}) return true;
  constexpr std::size_t sample_bytes = 1024;
  const std::string start = as_utf8(std::string(bytes.substr(0, sample_bytes)));
  const std::size_t zero = start.find('\0');
  return zero != std::string::npos ? folded(start.substr(0, zero)).find("endsolid") == std::string::npos
                                   : folded(start).find("solid") == std::string::npos;
}

std::vector<Triangle> read_binary_stl(std::string_view bytes) {
  const std::size_t room = (bytes.size() - head_bytes) / facet_bytes, stated = little_endian(bytes, title_bytes);
  const std::size_t count = stated == 0 ? room : stated;  // a program that streams cannot go back to write it
  if (count > room) {
    throw Error(fmt::format("it is cut off, or is no STL file: it has room for {} of its {} triangles", room, count),
                "copy or export it again, whole");
  }
  if (count < room && bytes.find_first_not_of('\0', head_bytes + count * facet_bytes) != std::string_view::npos)
    throw Error(fmt::format("it goes on after the {} triangles that it announces", count), "export it again");
  std::vector<Triangle> triangles(count);
  for (std::size_t i = 0; i < count; ++i) {
    std::size_t at = head_bytes + i * facet_bytes + vector_bytes;
    for (Corner& corner : triangles[i]) {
      for (double& x : corner) {
        x = std::bit_cast<float>(little_endian(bytes, at));
        at += sizeof(float);
        if (!std::isfinite(x))
          throw Error(fmt::format("its triangle {} has a corner that is not finite", i + 1), "export it again");
      }
    }
  }
  return triangles;
}

bool is_keyword(std::string_view word, std::string_view keyword) {
  return std::ranges::equal(word, keyword, [](char a, char b) { return (a | ('a' - 'A')) == b; });
}

/// The words of a facet may be spread over lines in any way.
class TextStl {
 public:
  explicit TextStl(std::string_view bytes) : lines_(bytes) {}

  std::vector<Triangle> read() {
    std::vector<Triangle> triangles;
    bool in_solid = false;
    while (has_word()) {
      const std::string_view first = word();
      if (is_keyword(first, "facet")) {
        in_solid = true;
        triangles.push_back(facet());
        continue;
      }
      const bool ends = is_keyword(first, "endsolid") || is_keyword(first, "end");
      if (!ends && !is_keyword(first.substr(0, 5), "solid") && !is_keyword(first, "color"))
        throw lines_.error("starts no solid and no facet");
      in_solid = !ends;
      pass_name();
    }
    if (in_solid) throw cut_off();
    return triangles;
  }

 private:
  static Error cut_off() { return Error("it is cut off: it ends before 'endsolid'", "copy or export it again, whole"); }

  bool has_word() {
    if (taken_ < lines_.words().size()) return true;
    taken_ = 0;
    return lines_.next();
  }

  std::string_view word() {
    if (!has_word()) throw cut_off();
    return lines_.words()[taken_++];
  }

  /// A name runs to the end of its line, unless a facet starts there.
  void pass_name() {
    const std::vector<std::string_view>& words = lines_.words();
    for (; taken_ < words.size(); ++taken_) {
      if (taken_ + 1 < words.size() && is_keyword(words[taken_], "facet") && is_keyword(words[taken_ + 1], "normal"))
        return;
    }
  }

  /// It may be written in two words, as in "end loop".
  void expect(std::string_view keyword) {
    const std::string_view given = word();
    if (is_keyword(given, keyword)) return;
    if (keyword.starts_with("end") && is_keyword(given, "end") && is_keyword(word(), keyword.substr(3))) return;
    throw lines_.error(fmt::format("lacks the '{}' of a facet with three corners", keyword));
  }

  Triangle facet() {
    constexpr int normal_words = 4;
    for (int passed = 0; !is_keyword(word(), "outer"); ++passed) {
      if (passed == normal_words) throw lines_.error("lacks the 'outer loop' of a facet");
    }
    expect("loop");
    Triangle triangle{};
    for (Corner& corner : triangle) {
      expect("vertex");
      for (double& x : corner) x = lines_.number(word());
    }
    expect("endloop");
    expect("endfacet");
    return triangle;
  }

  WordLines lines_;
  std::size_t taken_ = 0;  // of the line's words
};

}  // namespace

std::vector<Triangle> read_stl(std::string_view bytes) {
  return is_binary_stl(bytes) ? read_binary_stl(bytes) : TextStl(bytes).read();
}

}  // namespace appell::text

// Wavefront's OBJ, by tinyobjloader. That takes a bad number for 0, so the lines that it gets are checked first.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "text/polygon.h"
#include "text/surface_formats.h"

// Compiled in, since one more shared library would delay every start.
#define TINYOBJLOADER_IMPLEMENTATION
#define TINYOBJLOADER_USE_DOUBLE
#define tinyobj appell_tinyobj  // apart from the single-precision copy that a program may link as well
#include <tiny_obj_loader.h>

namespace appell::text {
namespace {

constexpr std::size_t max_face_corners = 2000, max_index_digits = 9;

/// The words of one statement, which a backslash continues on the next line, without its comment.
std::vector<std::string_view> obj_statement(WordLines& lines) {
  std::vector<std::string_view> words;
  for (bool continued = true; continued;) {
    for (const std::string_view word : lines.words()) {
      const std::size_t comment = word.find('#');
      if (comment > 0) words.push_back(word.substr(0, comment));
      if (comment != std::string_view::npos) return words;
    }
    continued = words.back().ends_with('\\') && (words[0] == "v" || words[0] == "f");
    if (!continued) break;
    words.back().remove_suffix(1);
    if (words.back().empty()) words.pop_back();
    continued = lines.next();
  }
  return words;
}

/// The part of `7/2/5` that numbers the vertex.
std::string_view vertex_number(std::string_view word, const WordLines& lines) {
  const std::string_view number = word.substr(0, word.find('/'));
  const std::string_view digits = number.substr(number.starts_with('-') || number.starts_with('+') ? 1 : 0);
  if (digits.empty() || digits.size() > max_index_digits || digits.find_first_not_of("0123456789") != std::string::npos)
    throw lines.error("has a face whose corner is no number of a vertex");
  return number;
}

/// The vertices and faces alone, spelled plainly.
std::string plain_obj(std::string_view bytes) {
  std::string plain;
  for (WordLines lines(bytes); lines.next();) {
    const std::vector<std::string_view> words = obj_statement(lines);
    if (words.empty()) continue;
    if (words[0] == "surf") throw lines.error("starts a curved surface", "export it as polygons");
    const bool is_vertex = words[0] == "v" || words[0] == "V";
    if (!is_vertex && words[0] != "f" && words[0] != "F") continue;
    if (words.size() < 4) throw lines.error(is_vertex ? "has too few coordinates" : "has a face of too few corners");
    if (is_vertex) {
      plain += fmt::format("v {} {} {}\n", lines.number(words[1]), lines.number(words[2]), lines.number(words[3]));
      continue;
    }
    if (words.size() > max_face_corners + 1)
      throw lines.error(fmt::format("has a face of over {} corners", max_face_corners), "export it as triangles");
    plain += 'f';
    for (std::size_t i = 1; i < words.size(); ++i) plain.append(" ").append(vertex_number(words[i], lines));
    plain += '\n';
  }
  return plain;
}

}  // namespace

// By callbacks, since its own lists hold no face of over 255 corners.
std::vector<Triangle> read_obj(std::string_view bytes) {
  struct Lists {
    std::vector<Corner> vertices;
    std::vector<std::vector<std::ptrdiff_t>> faces;  // the vertices of each, from 0
  } lists;
  tinyobj::callback_t callbacks;
  callbacks.vertex_cb = [](void* to, double x, double y, double z, double /*weight*/) {
    static_cast<Lists*>(to)->vertices.push_back({x, y, z});
  };
  callbacks.index_cb = [](void* to, tinyobj::index_t* corners, int count) {
    Lists& so_far = *static_cast<Lists*>(to);
    std::ranges::transform(
        corners, corners + count, so_far.faces.emplace_back(count).begin(), [&](tinyobj::index_t corner) {
          const int number = corner.vertex_index;  // a negative one counts back from the last vertex so far
          return number < 0 ? std::ssize(so_far.vertices) + number : number - 1;
        });
  };
  std::istringstream stream(plain_obj(bytes));
  tinyobj::LoadObjWithCallback(stream, callbacks, &lists);

  std::vector<Triangle> triangles;
  for (const std::vector<std::ptrdiff_t>& face : lists.faces) {
    std::vector<Corner> corners(face.size());
    std::ranges::transform(face, corners.begin(), [&](std::ptrdiff_t vertex) {
      if (vertex < 0 || vertex >= std::ssize(lists.vertices))
        throw Error("a face of it names a vertex that it lacks", "export it again, whole");
      if (!std::ranges::all_of(lists.vertices[vertex], [](double x) { return std::isfinite(x); }))
        throw Error("a vertex of it is out of all range", "export it again");
      return lists.vertices[vertex];
    });
    add_triangles(std::move(corners), triangles);
  }
  return triangles;
}

}  // namespace appell::text

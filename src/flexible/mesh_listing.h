// What a mesh file lists, in terms that its formats share, before anything is known of how the cells meet.
#pragma once

#include <string_view>
#include <unordered_map>

#include "flexible/mesh.h"

namespace appell::flexible {

/// A place in a mesh file. A binary file has no lines.
struct Spot {
  std::string_view path;
  std::int64_t line = 0;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] Error error(const std::string& cause, const std::string& cure) const;
  [[nodiscard]] std::string warning(const std::string& words) const { return text() + ": warning: " + words; }
};

struct Listing {
  struct Element {
    std::int64_t tag = 0;
    int dimension = 0;
    int corners = 0;
    std::vector<int> nodes;  ///< of `points`: the corners first, and a cell's in the order of Abaqus
    int file = 0;            ///< of `paths`
    std::int64_t line = 0;
  };
  /// A cell, and which of its faces: 0 for the one that Abaqus calls S1, and -1 for all on the boundary.
  using Side = std::pair<int, int>;
  /// All that has one name.
  struct Group {
    std::vector<int> nodes, elements;
    std::vector<Side> sides;
    std::optional<Error> flaw;
  };

  std::vector<std::string> paths;  ///< the file, and those that it includes
  std::vector<Point> points;
  std::vector<std::int64_t> point_tags;
  std::unordered_map<std::int64_t, int> point_of_tag;
  std::vector<Element> elements;
  std::map<std::string, Group> groups;

  /// Returns its index. A node may be listed again, but not moved.
  int add_node(std::int64_t tag, const Point& point, const Spot& spot);
  /// The index of a node that an element names.
  [[nodiscard]] int node_of(const Element& element, std::int64_t tag) const;
  [[nodiscard]] Spot spot_of(const Element& element) const { return {paths[element.file], element.line}; }
};

/// Version 2.2 or 4.1; text in UTF-8, or binary.
Listing read_gmsh(const std::string& path, std::string_view bytes);
Listing read_abaqus(const std::string& path, std::string text, const text::Notify& warn, const text::Files& included);

/// The integer that is the whole of a word.
std::optional<std::int64_t> whole_number(std::string_view word);
/// A piece of a file as a message can show it: in quotes, short and printable.
std::string shown(std::string_view word);

}  // namespace appell::flexible

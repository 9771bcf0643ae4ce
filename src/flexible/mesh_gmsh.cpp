// Gmsh's .msh files, as the chapter "Gmsh file formats" of its manual defines them.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "flexible/mesh_listing.h"
#include "text/encoding.h"
#include "text/numerals.h"

namespace appell::flexible {
namespace {

constexpr const char* export_again = "export the mesh again";
constexpr const char* two_orders = "mesh with order 1 or 2";
constexpr const char* no_wedges = "mesh with tetrahedra alone, or with bricks alone";

struct GmshType {
  int number, dimension, corners, nodes;
  const char *name = nullptr, *cure = nullptr;  ///< of a cell that Appell does not have
};

// Lines and faces of higher orders are here so that the error is about the cells, which come after them.
// clang-format off
constexpr std::array<GmshType, 28> types = {{
    {15, 0, 1, 1}, {1, 1, 2, 2}, {8, 1, 2, 3}, {26, 1, 2, 4}, {27, 1, 2, 5},
    {2, 2, 3, 3}, {9, 2, 3, 6}, {20, 2, 3, 9}, {21, 2, 3, 10}, {23, 2, 3, 15},
    {3, 2, 4, 4}, {16, 2, 4, 8}, {10, 2, 4, 9}, {36, 2, 4, 16},
    {4, 3, 4, 4}, {11, 3, 4, 10}, {5, 3, 8, 8}, {17, 3, 8, 20},
    {12, 3, 8, 27, "brick", "set Mesh.SecondOrderIncomplete = 1 in Gmsh, for bricks of 20 nodes"},
    {6, 3, 6, 6, "prism", no_wedges}, {18, 3, 6, 15, "prism", no_wedges}, {13, 3, 6, 18, "prism", no_wedges},
    {7, 3, 5, 5, "pyramid", no_wedges}, {19, 3, 5, 13, "pyramid", no_wedges}, {14, 3, 5, 14, "pyramid", no_wedges},
    {29, 3, 4, 20, "tetrahedron", two_orders}, {30, 3, 4, 35, "tetrahedron", two_orders},
    {92, 3, 8, 64, "brick", two_orders}}};
// clang-format on

void order_as_abaqus(std::vector<int>& nodes) {
  if (nodes.size() == 10) std::swap(nodes[8], nodes[9]);
  if (nodes.size() != 20) return;
  constexpr std::array<int, 12> middles = {8, 11, 13, 9, 16, 18, 19, 17, 10, 12, 14, 15};
  const std::vector<int> given = nodes;
  for (int edge = 0; edge < 12; ++edge) nodes[8 + edge] = given[middles[edge]];
}

/// No count in the file is trusted with memory: each thing is read before it is stored.
class GmshReader {
 public:
  GmshReader(const std::string& path, std::string_view bytes) : path_(path), rest_(bytes) { listing_.paths = {path}; }

  Listing read() {
    for (skip_blanks(); !rest_.empty(); skip_blanks()) {
      const std::string_view heading = word();
      if (!heading.starts_with('$')) continue;  // Gmsh too passes over what stands between sections
      section_ = heading.substr(1);
      rest_of_line();
      read_section();
    }
    for (auto& [group, elements] : members_) {
      std::vector<int>& named = listing_.groups[name_of(group)].elements;
      named.insert(named.end(), elements.begin(), elements.end());
    }
    return std::move(listing_);
  }

 private:
  /// The dimension and the number of an entity or a physical group.
  using Key = std::pair<std::int64_t, std::int64_t>;

  [[nodiscard]] Spot spot() const { return {path_, binary_ ? 0 : line_}; }
  [[nodiscard]] Error cut_off() const {
    return spot().error(fmt::format("the file is cut off in its section {}", shown("$" + section_)),
                        "export or copy it again");
  }
  [[nodiscard]] Error unexpected(const std::string& wanted, std::string_view found) const {
    if (rest_.find("$End" + section_) == std::string_view::npos && !found.starts_with("$End" + section_))
      return cut_off();
    return spot().error(fmt::format("expected {} in ${}, and found {}", wanted, section_, shown(found)),
                        "the section is damaged, or a count in it is wrong: export the mesh again");
  }

  static bool is_blank(char c) { return static_cast<unsigned char>(c) <= ' '; }
  void advance(std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
      if (rest_[i] == '\n' || (rest_[i] == '\r' && rest_.substr(i + 1, 1) != "\n")) ++line_;
    }
    rest_.remove_prefix(count);
  }
  void skip_blanks() { advance(std::find_if_not(rest_.begin(), rest_.end(), is_blank) - rest_.begin()); }
  std::string_view word() {
    skip_blanks();
    if (rest_.empty()) throw cut_off();
    const std::string_view found(rest_.begin(), std::find_if(rest_.begin(), rest_.end(), is_blank));
    rest_.remove_prefix(found.size());
    return found;
  }
  std::string_view rest_of_line() {
    const std::string_view found = rest_.substr(0, rest_.find_first_of("\r\n"));
    rest_.remove_prefix(found.size());
    advance(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, rest_.size()));
    return text::trimmed(found);
  }

  template <class Number>
  Number raw() {
    std::array<char, sizeof(Number)> bytes{};
    if (rest_.size() < bytes.size()) throw cut_off();
    rest_.copy(bytes.data(), bytes.size());
    rest_.remove_prefix(bytes.size());
    if (swapped_) std::reverse(bytes.begin(), bytes.end());
    Number number{};
    std::memcpy(&number, bytes.data(), bytes.size());
    return number;
  }
  std::int64_t written() {
    const std::string_view text = word();
    if (const std::optional<std::int64_t> number = whole_number(text)) return *number;
    throw unexpected("a whole number", text);
  }
  std::int64_t integer() { return binary_ ? raw<std::int32_t>() : written(); }
  /// What version 4.1 stores as a size_t.
  std::int64_t size() { return binary_ && wide_ ? raw<std::int64_t>() : integer(); }
  double real() {
    if (binary_) return raw<double>();
    const std::string_view text = word();
    if (const std::optional<double> number = text::read_number(text)) return *number;
    throw unexpected("a number", text);
  }

  void read_section() {
    if (section_ == "MeshFormat") {
      read_format();
    } else if (section_ == "PhysicalNames") {
      read_names();
    } else if (section_ == "Entities" && blocks_) {
      read_entities();
    } else if (section_ == "Nodes" || section_ == "ParametricNodes") {
      blocks_ ? read_node_blocks() : read_nodes();
    } else if (section_ == "Elements") {
      blocks_ ? read_element_blocks() : read_elements();
    } else if (section_ == "PartitionedEntities") {
      throw spot().error("the mesh is partitioned", "export it without partitions");
    } else if (section_ == "NOD") {
      throw old_version("1");
    } else {
      advance(std::min(rest_.find("$End" + section_), rest_.size()));
    }
    if (const std::string_view end = word(); end != "$End" + section_) throw unexpected("$End" + section_, end);
  }

  [[nodiscard]] Error old_version(std::string_view version) const {
    return spot().error(
        fmt::format("Appell reads versions 2.2 and 4.1 of Gmsh's format, and this is {}", shown(version)),
        "convert it: gmsh OLD.msh -save -format msh41 -o NEW.msh");
  }

  void read_format() {
    const std::string_view text = word();
    const double version = text::read_number(text).value_or(0);
    blocks_ = version == 4.1;
    if (!blocks_ && (version < 2 || version > 2.2)) throw old_version(text);
    const bool binary = written() != 0;
    wide_ = written() == 8;
    if (!binary) return;
    rest_of_line();
    binary_ = true;
    const auto one = raw<std::int32_t>();
    swapped_ = one == 1 << 24;
    if (one != 1 && !swapped_) throw spot().error("this binary file was changed as if it were text", export_again);
  }

  void read_names() {
    for (std::int64_t count = written(); count > 0; --count) {
      const Key group{written(), written()};
      std::string_view name = rest_of_line();
      if (name.size() >= 2 && name.starts_with('"') && name.ends_with('"')) name = name.substr(1, name.size() - 2);
      if (!name.empty()) names_[group] = text::as_utf8(std::string(name));
    }
  }

  [[nodiscard]] std::string name_of(const Key& group) const {
    if (const auto found = names_.find(group); found != names_.end()) return found->second;
    constexpr std::array<const char*, 4> kinds = {"point ", "curve ", "", "volume "};
    return kinds[group.first] + std::to_string(group.second);
  }

  void read_entities() {
    const std::array<std::int64_t, 4> counts = {size(), size(), size(), size()};
    for (int dimension = 0; dimension < 4; ++dimension) {
      for (std::int64_t count = counts[dimension]; count > 0; --count) {
        std::vector<std::int64_t>& groups = groups_of_[{dimension, integer()}];
        for (int bound = 0; bound < (dimension == 0 ? 3 : 6); ++bound) binary_ ? void(real()) : void(word());
        for (std::int64_t left = size(); left > 0; --left) groups.push_back(integer());
        for (std::int64_t left = dimension == 0 ? 0 : size(); left > 0; --left) integer();
      }
    }
  }

  void read_node(std::int64_t tag) {
    const Point point = {real(), real(), real()};
    if (!std::isfinite(point[0] + point[1] + point[2]))
      throw spot().error(fmt::format("node {} has a coordinate that is no number", tag), export_again);
    listing_.add_node(tag, point, spot());
  }

  /// In version 2.2 a count stands as text on a line of its own, even in a binary file.
  std::int64_t count_line() {
    const std::int64_t count = written();
    rest_of_line();
    return count;
  }

  void read_nodes() {
    for (std::int64_t count = count_line(); count > 0; --count) {
      read_node(integer());
      if (section_ == "Nodes") continue;
      const std::int64_t dimension = integer();
      integer();
      for (std::int64_t parameter = dimension % 3; parameter > 0; --parameter) real();
    }
  }

  /// The totals and the range of tags follow from the blocks.
  std::int64_t count_blocks() { return std::array<std::int64_t, 4>{size(), size(), size(), size()}[0]; }

  void read_node_blocks() {
    for (std::int64_t block = count_blocks(); block > 0; --block) {
      const Key entity{integer(), integer()};
      const std::int64_t parameters = integer() != 0 ? entity.first : 0;
      std::vector<std::int64_t> tags;
      for (std::int64_t count = size(); count > 0; --count) tags.push_back(size());
      for (const std::int64_t tag : tags) {
        read_node(tag);
        for (std::int64_t parameter = 0; parameter < parameters; ++parameter) real();
      }
    }
  }

  const GmshType& read_type() {
    const std::int64_t number = integer();
    const auto type = std::find_if(types.begin(), types.end(), [&](const GmshType& t) { return t.number == number; });
    if (type != types.end() && type->name == nullptr) return *type;
    if (type == types.end()) {
      throw spot().error(fmt::format("unknown element type {}", number),
                         "mesh with tetrahedra of 4 or 10 nodes, or with bricks of 8 or 20");
    }
    throw spot().error(fmt::format("Appell has no element of type {}, the {}-node {}", number, type->nodes, type->name),
                       type->cure);
  }

  void read_element(std::int64_t tag, const GmshType& type, const std::vector<std::int64_t>& groups) {
    Listing::Element element{tag, type.dimension, type.corners, std::vector<int>(type.nodes), 0, spot().line};
    for (int& node : element.nodes) {
      const std::int64_t node_tag = blocks_ ? size() : integer();
      if (rest_.empty()) throw cut_off();
      node = listing_.node_of(element, node_tag);
    }
    if (type.dimension == 3) order_as_abaqus(element.nodes);
    for (const std::int64_t group : groups) {
      // A minus only turns the entity over.
      if (group != 0)
        members_[{type.dimension, std::abs(group % (std::int64_t{1} << 62))}].push_back(std::ssize(listing_.elements));
    }
    listing_.elements.push_back(std::move(element));
  }

  /// Of an element's labels in version 2.2, the first is its physical group.
  std::vector<std::int64_t> read_labels(std::int64_t count) {
    std::vector<std::int64_t> group;
    for (std::int64_t label = 0; label < count; ++label) {
      if (const std::int64_t number = integer(); label == 0) group = {number};
    }
    return group;
  }

  void read_elements() {
    for (std::int64_t left = count_line(); left > 0;) {
      if (binary_) {
        const GmshType& type = read_type();
        const std::int64_t count = integer(), labels = integer();
        for (std::int64_t i = 0; i < count; ++i, --left) {
          const std::int64_t tag = integer();
          read_element(tag, type, read_labels(labels));
        }
      } else {
        const std::int64_t tag = integer();
        const GmshType& type = read_type();
        read_element(tag, type, read_labels(integer()));
        --left;
      }
    }
  }

  void read_element_blocks() {
    for (std::int64_t block = count_blocks(); block > 0; --block) {
      const std::vector<std::int64_t>& groups = groups_of_[Key{integer(), integer()}];
      const GmshType& type = read_type();
      for (std::int64_t count = size(); count > 0; --count) read_element(size(), type, groups);
    }
  }

  std::string_view path_, rest_;
  std::int64_t line_ = 1;
  std::string section_;
  bool blocks_ = false;  ///< version 4.1
  bool binary_ = false, wide_ = true, swapped_ = false;
  std::map<Key, std::string> names_;
  std::map<Key, std::vector<std::int64_t>> groups_of_;  ///< each entity
  std::map<Key, std::vector<int>> members_;             ///< of each group
  Listing listing_;
};

}  // namespace

Listing read_gmsh(const std::string& path, std::string_view bytes) { return GmshReader(path, bytes).read(); }

}  // namespace appell::flexible

// The mesh in an input file of Abaqus or CalculiX. Materials, steps and loads are passed over.
#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "flexible/mesh_omissions.h"
#include "text/encoding.h"

namespace appell::flexible {
namespace {

struct AbaqusType {
  int dimension, corners, nodes;
};

/// A type's name is a family, a number, and letters for how it is integrated. A thin shell's ends in R5.
std::optional<AbaqusType> type_named(std::string name) {
  if (name.ends_with("R5")) name.pop_back();
  std::string stem = name.substr(0, name.find_last_of("0123456789") + 1);
  if (stem.starts_with("DC3D")) stem.erase(0, 1);  // the same cells, named for heat transfer
  static const std::map<std::string, AbaqusType> known = [] {
    std::map<std::string, AbaqusType> types = {{"C3D4", {3, 4, 4}},   {"C3D10", {3, 4, 10}}, {"C3D8", {3, 8, 8}},
                                               {"C3D20", {3, 8, 20}}, {"STRI3", {2, 3, 3}},  {"STRI65", {2, 3, 6}},
                                               {"DCOUP3D", {0, 1, 1}}};
    for (const std::string family : {"CPS", "CPE", "CAX", "S", "DS", "DC2D", "DCAX", "M3D", "SFM3D", "R3D"}) {
      for (const int nodes : {3, 4, 6, 8, 9})
        types[family + std::to_string(nodes)] = {2, 6 % nodes == 0 ? 3 : 4, nodes};
    }
    for (const char* line : {"T3D2", "T2D2", "B21", "B23", "B31", "B33", "DC1D2", "R2D2", "RB3D2"})
      types[line] = {1, 2, 2};
    for (const char* line : {"T3D3", "T2D3", "B22", "B32", "DC1D3"}) types[line] = {1, 2, 3};
    return types;
  }();
  const auto found = known.find(known.contains(name) ? name : stem);
  return found == known.end() ? std::nullopt : std::optional(found->second);
}

/// Repeats are taken out only when the list must grow, so that many small additions cost no more than one large one.
template <class Item>
void merge(std::vector<Item>& items, const std::vector<Item>& more) {
  if (items.size() + more.size() > items.capacity()) {
    std::sort(items.begin(), items.end());
    items.erase(std::unique(items.begin(), items.end()), items.end());
    items.reserve(2 * items.size() + more.size());
  }
  items.insert(items.end(), more.begin(), more.end());
}

class AbaqusReader {
 public:
  AbaqusReader(const Deck& deck, const text::Notify& warn) : deck_(deck), instance_(find_instance(deck)), warn_(warn) {
    listing_.paths = deck.paths();
  }

  Listing read() {
    for (const auto& [card, inside] : instance_.cards) deck_.check_spelling(*card);
    refuse_omissions(deck_, instance_, warn_);
    // CalculiX takes the cards in any order.
    each({"NODE"}, &AbaqusReader::read_nodes);
    each({"ELEMENT"}, &AbaqusReader::read_elements);
    each({"NSET", "ELSET"}, &AbaqusReader::read_set);
    each({"SURFACE"}, &AbaqusReader::read_surface);
    each({"SOLIDSECTION"}, &AbaqusReader::check_section);
    instance_.move(listing_.points);
    name_groups();
    return std::move(listing_);
  }

 private:
  enum Kind { nset, elset, surface };
  struct Named {
    std::string name;
    bool of_part = false;
    std::array<std::optional<Listing::Group>, 3> kinds;
  };

  void each(const std::set<std::string>& keywords, void (AbaqusReader::*read_card)(const Card&)) {
    for (const auto& [card, inside] : instance_.cards) {
      if (!keywords.contains(card->keyword)) continue;
      inside_ = inside;
      numbered_ = inside || instance_.name.empty() || card->has("INSTANCE");
      (this->*read_card)(*card);
      if (!card->data.empty() && deck_.is_unfinished(card->data.back())) check_last_card(*card);
    }
  }

  /// A file that was typed may well lack its last line end. One that was cut within a number leaves that too small.
  void check_last_card(const Card& card) const {
    const Spot spot = deck_.spot(card.data.back());
    std::vector<std::int64_t> tags;
    for (const DeckLine& line : card.data) {
      for (const std::string_view field : line.fields()) tags.push_back(whole_number(field).value_or(0));
    }
    const bool is_list = card.keyword.ends_with("SET") && !card.has("GENERATE");
    if (is_list && tags.size() > 2 && std::is_sorted(tags.begin(), tags.end() - 1) &&
        std::to_string(tags.back()).size() < std::to_string(tags[tags.size() - 2]).size()) {
      throw spot.error("the file seems to be cut off within its last number",
                       "export it again; or if it is whole, end its last line");
    }
    if (card.data.size() > 1 && warn_)
      warn_(spot.warning("the file stops with no line end: see that it is not cut off"));
  }

  [[nodiscard]] std::int64_t tag_in(const DeckLine& line, std::string_view field) const {
    if (const std::optional<std::int64_t> tag = whole_number(field); tag && *tag >= 0) return *tag;
    throw deck_.spot(line).error(fmt::format("expected the number of a node or an element, and found {}", shown(field)),
                                 "write whole numbers, with commas between them");
  }

  /// A part's sets are known by the instance's name and their own, as in Abaqus.
  [[nodiscard]] std::string full(std::string_view name, bool of_part) const {
    return (of_part ? instance_.name + "." : "") + std::string(name);
  }

  void add_to(const Card& card, const std::string& parameter, Kind kind, const Listing::Group& more) {
    const std::string name = card.value(parameter);
    if (name.empty()) throw deck_.spot(card.head).error("the set has no name", fmt::format("add {}=NAME", parameter));
    Named& named = named_.try_emplace(text::folded(full(name, inside_)), Named{name, inside_, {}}).first->second;
    if (!named.kinds[kind]) named.kinds[kind].emplace();
    add(*named.kinds[kind], more);
  }

  static void add(Listing::Group& group, const Listing::Group& more) {
    merge(group.nodes, more.nodes);
    merge(group.elements, more.elements);
    merge(group.sides, more.sides);
    if (!group.flaw) group.flaw = more.flaw;
  }

  void read_nodes(const Card& card) {
    Listing::Group group;
    for (const DeckLine& line : card.data) {
      if (!numbered_) break;  // the assembly's reference points
      const std::vector<std::string_view> fields = line.fields();
      const std::int64_t tag = tag_in(line, fields.empty() ? "" : fields[0]);
      // A shell's normal may follow. With no point on the line, the further fields are rather those of decimal commas.
      if (fields.size() > (line.text.find('.') == std::string_view::npos ? 4 : 7)) {
        throw deck_.spot(line).error(fmt::format("node {} has {} coordinates", tag, fields.size() - 1),
                                     "give x, y and z, with a point as the decimal sign");
      }
      // Of a node that is listed twice, the later place counts.
      const Point point = deck_.point(line, 1);
      if (const auto old = listing_.point_of_tag.find(tag); old != listing_.point_of_tag.end())
        listing_.points[old->second] = point;
      group.nodes.push_back(listing_.add_node(tag, point, deck_.spot(line)));
    }
    if (card.has("NSET")) add_to(card, "NSET", nset, group);
  }

  /// Adds the fields of the lines that carry an element on, and returns its last line. CalculiX needs no comma for
  /// that, so lines without one are taken where they make up the count exactly.
  using Line = std::vector<DeckLine>::const_iterator;
  static Line continued(std::vector<std::string_view>& fields, std::size_t count, Line line, Line end) {
    while (fields.size() < count && line + 1 != end && line->text.ends_with(',')) {
      for (const std::string_view field : (++line)->fields()) fields.push_back(field);
    }
    if (fields.size() >= count) return line;
    std::vector<std::string_view> more = fields;
    auto last = line;
    while (more.size() < count && last + 1 != end) {
      for (const std::string_view field : (++last)->fields()) more.push_back(field);
    }
    if (more.size() != count) return line;
    fields = std::move(more);
    return last;
  }

  void read_elements(const Card& card) {
    const std::string name = capitals(card.value("TYPE"));
    const std::optional<AbaqusType> type = type_named(name);
    if (!type) {
      throw deck_.spot(card.head).error(
          name.empty() ? "the elements have no TYPE" : fmt::format("Appell has no element of type {}", shown(name)),
          name == "C3D27" ? "set Mesh.SecondOrderIncomplete = 1 in Gmsh, for bricks of 20 nodes"
                          : "mesh with C3D10 or C3D4 tetrahedra, or with C3D20 or C3D8 bricks");
    }
    if (!numbered_ && type->dimension == 0) return;  // a coupling's reference point in the assembly
    if (!numbered_) throw deck_.spot(card.head).error("these elements belong to no part", "move them into the part");
    Listing::Group group;
    for (auto line = card.data.begin(); line != card.data.end(); ++line) {
      std::vector<std::string_view> fields = line->fields();
      Listing::Element element{
          tag_in(*line, fields.empty() ? "" : fields[0]), type->dimension, type->corners, {}, line->file, line->number};
      line = continued(fields, type->nodes + 1, line, card.data.end());
      const Spot spot = listing_.spot_of(element);
      if (const std::int64_t count = std::ssize(fields) - 1; count != type->nodes) {
        const bool last = count < type->nodes && &card == &deck_.cards().back() && line + 1 == card.data.end();
        throw spot.error(fmt::format("{}element {} has {} nodes, and a {} has {}", last ? "the file is cut off: " : "",
                                     element.tag, count, name, type->nodes),
                         last ? "export or copy it again" : "mend the line, or the TYPE above it");
      }
      element.nodes.reserve(type->nodes);
      for (int i = 1; i <= type->nodes; ++i)
        element.nodes.push_back(listing_.node_of(element, tag_in(*line, fields[i])));
      const auto [entry, fresh] = element_of_tag_.try_emplace(element.tag, std::ssize(listing_.elements));
      if (!fresh && listing_.elements[entry->second].nodes != element.nodes)
        throw spot.error(fmt::format("two elements have the number {}", element.tag), "give each its own number");
      group.elements.push_back(entry->second);
      if (fresh) listing_.elements.push_back(std::move(element));
    }
    if (card.has("ELSET")) add_to(card, "ELSET", elset, group);
  }

  [[nodiscard]] const std::unordered_map<std::int64_t, int>& indices(Kind kind) const {
    return kind == nset ? listing_.point_of_tag : element_of_tag_;
  }
  static std::vector<int>& members(Listing::Group& group, Kind kind) {
    return kind == nset ? group.nodes : group.elements;
  }

  [[nodiscard]] const Listing::Group* find_set(Kind kind, const std::string& name) const {
    for (const bool of_part : {numbered_ && !instance_.name.empty(), false}) {
      const auto found = named_.find(text::folded(full(name, of_part)));
      if (found != named_.end() && found->second.kinds[kind]) return &*found->second.kinds[kind];
    }
    return nullptr;
  }

  /// Adds what a field names: a node or an element, or a set of them.
  void look_up(Listing::Group& group, Kind kind, std::string_view written, const DeckLine& line) const {
    const char* noun = kind == nset ? "node" : "element";
    std::string field(written);
    std::erase(field, '"');  // as in "My part-1"."foot"
    const std::size_t dot = instance_.name.size();
    const bool qualified = dot > 0 && capitals(field.substr(0, dot + 1)) == capitals(instance_.name + ".");
    if (const std::optional<std::int64_t> tag = whole_number(qualified ? field.substr(dot + 1) : field)) {
      if (!numbered_ && !qualified) return;
      if (const auto found = indices(kind).find(*tag); found != indices(kind).end()) {
        members(group, kind).push_back(found->second);
      } else if (!group.flaw) {
        group.flaw = deck_.spot(line).error(fmt::format("the set has {} {}, which the file does not list", noun, *tag),
                                            "export the mesh again, or take it out of the set");
      }
      return;
    }
    if (const Listing::Group* set = find_set(kind, field)) return add(group, *set);
    std::vector<std::string> known;
    for (const auto& [key, named] : named_) {
      if (named.kinds[kind]) known.push_back(named.name);
    }
    throw deck_.spot(line).error(
        fmt::format("unknown {} set {}", noun, shown(field)),
        "define it above this line" + (known.empty() ? "" : "; so far there are " + text::listed(known)));
  }

  /// A range may have gaps, and be far longer than the mesh.
  void generate(Listing::Group& group, Kind kind, const DeckLine& line) const {
    const std::vector<std::string_view> fields = line.fields();
    const auto at = [&](std::size_t i, std::int64_t otherwise) {
      return i < fields.size() ? tag_in(line, fields[i]) : otherwise;
    };
    const std::int64_t first = at(0, 0), last = at(1, -1), step = at(2, 1);
    if (fields.size() > 3 || last < first || step == 0)
      throw deck_.spot(line).error(fmt::format("{} is no range", shown(line.text)), "write FIRST, LAST, STEP, rising");
    if (!numbered_) return;
    const std::unordered_map<std::int64_t, int>& index = indices(kind);
    if (const std::int64_t steps = (last - first) / step; steps < std::ssize(index)) {
      for (std::int64_t i = 0; i <= steps; ++i) {
        if (const auto found = index.find(first + i * step); found != index.end())
          members(group, kind).push_back(found->second);
      }
      return;
    }
    for (const auto& [tag, found] : index) {
      if (tag >= first && tag <= last && (tag - first) % step == 0) members(group, kind).push_back(found);
    }
  }

  void read_set(const Card& card) {
    const Kind kind = card.keyword == "NSET" ? nset : elset;
    Listing::Group group;
    if (kind == nset && card.has("ELSET")) {
      look_up(group, elset, card.value("ELSET"), card.head);
      for (const int element : std::exchange(group.elements, {})) {
        for (const int node : listing_.elements[element].nodes) group.nodes.push_back(node);
      }
    }
    for (const DeckLine& line : card.data) {
      if (card.has("GENERATE")) {
        Listing::Group range;
        generate(range, kind, line);
        add(group, range);
        continue;
      }
      for (const std::string_view field : line.fields()) {
        if (!field.empty()) look_up(group, kind, field, line);
      }
    }
    add_to(card, card.keyword, kind, group);
  }

  void read_surface(const Card& card) {
    const std::string type = spelled_out(capitals(card.value("TYPE")), {"ELEMENT", "NODE"});
    Listing::Group group;
    if ((!type.empty() && type != "ELEMENT" && type != "NODE") || card.has("COMBINE") || card.has("CROP")) {
      group.flaw = deck_.spot(card.head).error("Appell does not read this kind of surface", "list its faces or nodes");
      return add_to(card, "NAME", surface, group);
    }
    for (const DeckLine& line : card.data) {
      const std::vector<std::string_view> fields = line.fields();
      if (fields.empty()) continue;
      Listing::Group listed;
      look_up(type == "NODE" ? group : listed, type == "NODE" ? nset : elset, fields[0], line);
      if (!group.flaw) group.flaw = listed.flaw;
      const std::string label = fields.size() > 1 ? capitals(fields[1]) : "";
      if (label == "INTERIOR") {
        group.flaw = deck_.spot(line).error("this surface lies inside the solid", "name one on its boundary");
        continue;
      }
      const int side = label.size() == 2 && label[0] == 'S' ? label[1] - '1' : -1;
      for (const int index : listed.elements) {
        const Listing::Element& element = listing_.elements[index];
        const int sides = element.corners == 4 ? 4 : 6;
        if (element.dimension < 3) {
          group.elements.push_back(index);
        } else if (label.empty() || (side >= 0 && side < sides)) {
          group.sides.emplace_back(index, side);
        } else {
          throw deck_.spot(line).error(fmt::format("element {} has no face {}", element.tag, shown(label)),
                                       fmt::format("its faces are S1 to S{}", sides));
        }
      }
    }
    add_to(card, "NAME", surface, group);
  }

  /// A solid section also makes trusses of line elements, and plates of plane ones.
  void check_section(const Card& card) {
    const Listing::Group* set = find_set(elset, card.value("ELSET"));
    const auto is_cell = [&](int index) { return listing_.elements[index].dimension == 3; };
    if (set != nullptr && !std::all_of(set->elements.begin(), set->elements.end(), is_cell))
      throw omitted_elements(deck_, card);
  }

  /// A node set, an element set and a surface may share a name.
  void name_groups() {
    for (auto& [key, named] : named_) {
      const bool hidden = named.of_part && named_.contains(text::folded(named.name));
      Listing::Group& group = listing_.groups[full(named.name, hidden)];
      const auto& [nodes, elements, faces] = named.kinds;
      if (faces) add(group, *faces);
      if (nodes && (!faces || (faces->nodes.empty() && !nodes->flaw))) add(group, *nodes);
      // People take Gmsh's surface elements out for CalculiX, and leave their sets in.
      if (elements && !faces && !(nodes && elements->flaw)) add(group, *elements);
    }
  }

  const Deck& deck_;
  const Instance instance_;
  const text::Notify& warn_;
  bool inside_ = false;    ///< whether the card at hand is the part's or the instance's
  bool numbered_ = false;  ///< whether its bare numbers are those of the mesh
  std::unordered_map<std::int64_t, int> element_of_tag_;
  std::map<std::string, Named> named_;
  Listing listing_;
};

}  // namespace

Listing read_abaqus(const std::string& path, std::string text, const text::Notify& warn, const text::Files& included) {
  const Deck deck(path, std::move(text), included);
  return AbaqusReader(deck, warn).read();
}

}  // namespace appell::flexible

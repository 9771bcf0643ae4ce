#include "flexible/mesh_listing.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "text/encoding.h"

namespace appell::flexible {

std::string Spot::text() const { return line > 0 ? fmt::format("{}:{}", path, line) : std::string(path); }

Error Spot::error(const std::string& cause, const std::string& cure) const {
  return {text(), "", cause, cure, Error::Kind::input};
}

int Listing::add_node(std::int64_t tag, const Point& point, const Spot& spot) {
  const auto [entry, fresh] = point_of_tag.try_emplace(tag, static_cast<int>(points.size()));
  if (fresh) {
    points.push_back(point);
    point_tags.push_back(tag);
  } else if (points[entry->second] != point) {
    throw spot.error(fmt::format("node {} is listed twice, at different places", tag), "give each node its own number");
  }
  return entry->second;
}

int Listing::node_of(const Element& element, std::int64_t tag) const {
  const auto found = point_of_tag.find(tag);
  if (found != point_of_tag.end()) return found->second;
  throw spot_of(element).error(fmt::format("element {} has node {}, which the file does not list", element.tag, tag),
                               "export the mesh again, with all its nodes");
}

std::optional<std::int64_t> whole_number(std::string_view word) {
  if (word.starts_with('+')) word.remove_prefix(1);
  std::int64_t number = 0;
  const auto [end, failure] = std::from_chars(word.data(), word.data() + word.size(), number);
  if (failure != std::errc() || end != word.data() + word.size()) return std::nullopt;
  return number;
}

std::string shown(std::string_view word) {
  constexpr std::size_t most = 60;
  std::string text(word.substr(0, most));
  std::replace_if(
      text.begin(), text.end(), [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
  return fmt::format("'{}{}'", text::as_utf8(text), word.size() > most ? "…" : "");
}

}  // namespace appell::flexible

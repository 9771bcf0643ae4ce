#include "text/xml.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <pugixml.hpp>
#include <set>
#include <sstream>
#include <utility>

#include "text/encoding.h"
#include "text/numerals.h"

namespace appell::text {
namespace {

constexpr std::size_t none = std::string::npos;

/// With each line ended by a line feed.
std::string with_line_feeds(std::string_view given) {
  given = given.substr(0, given.find_last_not_of(std::string_view("\0 \t\r\n", 5)) + 1);
  std::string text;
  for (std::size_t at = 0; at < given.size(); ++at) {
    // pugixml would stop at a zero.
    if (given.substr(at, 2) != "\r\n") text += given[at] == '\r' ? '\n' : given[at] == 0 ? '?' : given[at];
  }
  return text + '\n';
}

/// Gives an element or an attribute its name in lower case.
template <class Named>
void fold_name(Named named) {
  const std::string_view name = named.name();
  if (name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_:") != none) named.set_name(folded(name).c_str());
}

/// Blanks part the words of a list, with or without a comma. In a list of several with no blank, commas do.
std::vector<std::string> words_of(const std::string& value, bool several) {
  std::string text = with_twins(value);
  if (several && trimmed(text).find_first_of(" \t\n") == none) std::replace(text.begin(), text.end(), ',', ' ');
  std::vector<std::string> words;
  std::istringstream stream(text);
  for (std::string word; stream >> word;) {
    if (several && word.ends_with(',')) word.pop_back();
    if (!word.empty()) words.push_back(word);
  }
  return words;
}

std::string markup_of(pugi::xml_node node) {
  std::ostringstream text;
  node.print(text, "", pugi::format_raw);
  return text.str();
}

/// "<a> or <b>".
std::string any_of_tags(const std::vector<std::string>& tags) { return fmt::format("<{}>", fmt::join(tags, "> or <")); }

}  // namespace

Xml::Xml(DataFile file, const std::vector<std::string>& roots, Sources& sources, Notify notify)
    : sources_(sources),
      notify_(std::move(notify)),
      text_(with_line_feeds(as_utf8(std::move(file.bytes)))),
      document_(std::make_unique<pugi::xml_document>()) {
  pugi::xml_parse_result result = parse();
  if (!result && !is_ascii(text_)) {  // as from a word processor, with curly quotes
    text_ = with_twins(text_);
    result = parse();
  }
  start_ = {0, {sources.add_text(std::move(file.path), text_), 1, 1}};
  if (!result) malformed(roots, result);
  place_elements();
  if (const Element first = root(); std::ranges::count(roots, first.tag()) == 0) {
    throw first.error(fmt::format("this file holds <{}>, and not {}", first.tag(), any_of_tags(roots)),
                      "convert it, or name another file");
  }
}

Xml::~Xml() = default;

Xml::Element Xml::root() const { return {*this, document_->document_element().internal_object()}; }

pugi::xml_parse_result Xml::parse() {
  buffer_ = text_;
  return document_->load_buffer_inplace(buffer_.data(), buffer_.size(), pugi::parse_default | pugi::parse_doctype,
                                        pugi::encoding_utf8);
}

Xml::Place Xml::advanced(Place place, std::size_t offset) const {
  for (; place.offset < offset; ++place.offset) {
    if (text_[place.offset] == '\n') {
      place.span = {place.span.source, place.span.line + 1, 1};
    } else if ((text_[place.offset] & 0xc0) != 0x80) {
      ++place.span.column;
    }
  }
  return place;
}

/// Also refuses what pugixml lets pass, and would then leave out.
void Xml::place_elements() {
  constexpr int max_depth = 500;
  Place place = start_;
  std::unordered_map<const pugi::xml_node_struct*, int> depths;
  document_->find_node([&](pugi::xml_node node) {
    if (node.type() == pugi::node_doctype && std::string_view(node.value()).find("<!") != none) {
      throw sources_.error(advanced(place, node.offset_debug()).span, "the definitions of a DOCTYPE are not read",
                           "expand them first: xmllint --noent --dtdattr --dropdtd FILE");
    }
    if (node.type() != pugi::node_element) return false;
    places_[node.internal_object()] = place = advanced(place, node.offset_debug() - 1);
    const Element element(*this, node.internal_object());
    const int depth = depths[node.parent().internal_object()] + 1;
    depths[node.internal_object()] = depth;
    if (depth > max_depth) {
      throw element.error(fmt::format("elements are nested past the limit of {}", max_depth),
                          "close each one that is opened");
    }
    fold_name(node);
    if (depth == 1 && node != document_->document_element()) {
      throw element.error(fmt::format("<{}> stands after the end of <{}>", node.name(), root().tag()),
                          "move it inside, or remove it");
    }
    std::set<std::string_view> names;
    for (const pugi::xml_attribute attribute : node.attributes()) {
      fold_name(attribute);
      if (names.insert(attribute.name()).second) continue;
      throw element.error(fmt::format("this <{}> has '{}' twice", node.name(), attribute.name()), "remove one",
                          attribute.name());
    }
    return false;
  });
}

void Xml::malformed(const std::vector<std::string>& roots, const pugi::xml_parse_result& fault) const {
  if (fault.status == pugi::status_no_document_element) {
    throw sources_.error(start_.span, fmt::format("this file holds no {}", any_of_tags(roots)),
                         "check that it is the right file, and was saved whole");
  }
  const std::size_t offset = std::min<std::size_t>(fault.offset, text_.size() - 1);
  const Span span = advanced(start_, offset).span;
  const std::string root = document_->document_element().name();
  if (std::ranges::count(roots, root) > 0 && text_.find('>', text_.find("</" + root)) == none) {
    throw sources_.error(advanced(start_, text_.size() - 1).span,
                         fmt::format("the XML is cut off: it ends before </{}>", root),
                         "copy or save the file again, whole");
  }
  if (fault.status == pugi::status_end_element_mismatch) {
    throw sources_.error(span, "an XML element before this is not closed by its own tag",
                         "end each with /> or with a closing tag of the same name");
  }
  if (fault.status == pugi::status_bad_comment) {
    throw sources_.error(advanced(start_, std::min(text_.rfind("<!-"), offset)).span,
                         "this XML comment is never closed", "write it as <!-- comment -->");
  }
  throw sources_.error(span, "this is not well-formed XML", "write <tag name=\"value\"/>, with straight quotes");
}

std::string Xml::Element::tag() const { return pugi::xml_node(node_).name(); }

std::string Xml::Element::title() const {
  const pugi::xml_node root = file_->document_->document_element(), node(node_);
  pugi::xml_node owner = node;
  while (owner != root && owner.parent() != root) owner = owner.parent();
  const std::string_view name = owner.attribute("name").value();
  if (name.empty()) return fmt::format("this <{}>", tag());
  return fmt::format("{}{} '{}'", owner == node ? "" : "the <" + tag() + "> of ", owner.name(), name);
}

Span Xml::Element::span() const { return file_->places_.at(node_).span; }

std::vector<Xml::Element> Xml::Element::children(const char* tag) const {
  std::vector<Element> found;
  for (const pugi::xml_node node : pugi::xml_node(node_).children()) {
    if (node.type() == pugi::node_element && (tag == nullptr || std::string_view(node.name()) == tag))
      found.emplace_back(*file_, node.internal_object());
  }
  return found;
}

std::optional<Xml::Element> Xml::Element::child(const char* tag) const {
  const std::vector<Element> found = children(tag);
  for (const Element& other : found) {
    if (markup_of(pugi::xml_node(other.node_)) != markup_of(pugi::xml_node(found[0].node_)))
      throw other.error(fmt::format("{} has a second <{}>, which differs from the first", title(), tag), "remove one");
  }
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

std::optional<std::string> Xml::Element::find(const char* attribute) const {
  const pugi::xml_attribute found = pugi::xml_node(node_).attribute(attribute);
  return found.empty() ? std::nullopt : std::optional<std::string>(trimmed(found.value()));
}

std::vector<std::string> Xml::Element::attributes() const {
  std::vector<std::string> names;
  for (const pugi::xml_attribute attribute : pugi::xml_node(node_).attributes()) names.emplace_back(attribute.name());
  return names;
}

std::string Xml::Element::content() const {
  std::string text;
  for (const pugi::xml_node inner : pugi::xml_node(node_).children()) text += inner.value();
  std::replace(text.begin(), text.end(), '\n', ' ');
  return std::string(trimmed(text));
}

std::string Xml::Element::text(const char* attribute) const {
  std::string value = find(attribute).value_or("");
  if (value.empty())
    throw error(fmt::format("{} has no '{}'", title(), attribute), fmt::format("add {}=\"…\"", attribute), attribute);
  if (value.find("${") != none || value.find("$(") != none) {
    throw error(fmt::format("'{}' holds a xacro expression that was never expanded", attribute),
                "expand the file first: xacro FILE > robot.urdf", attribute);
  }
  return value;
}

std::vector<double> Xml::Element::numbers(const char* attribute, std::size_t count) const {
  return numbers(attribute, count, count);
}

std::vector<double> Xml::Element::numbers(const char* attribute, std::size_t least, std::size_t most) const {
  std::vector<double> values;
  for (const std::string& word : words_of(text(attribute), most > 1)) {
    const std::optional<Spelling> number = read_numeral(word);
    if (!number || number->group != 0) {
      throw error(fmt::format("{} has '{}' in '{}', which is no finite number", title(), word.substr(0, 40), attribute),
                  "write a plain number in SI units, such as 0.25 or 1e-3", attribute);
    }
    if (number->doubtful && number->decimal == ',') {
      throw error(fmt::format("the comma of '{}' may start a fraction or part thousands", word),
                  "write decimals with a point, and thousands with no mark", attribute);
    }
    values.push_back(number->value);
  }
  if (values.size() >= least && values.size() <= most) return values;
  throw error(fmt::format("{} needs {}{} number{} in '{}', and has {}", title(), least == most ? "" : "at most ", most,
                          most == 1 ? "" : "s", attribute, values.size()),
              most == 1 ? "write one number" : "write them with blanks between", attribute);
}

void Xml::Element::check_spelling(const std::vector<std::string>& known, const std::vector<std::string>& others) const {
  const auto check = [&](const Element& at, const std::string& name) {
    if (std::ranges::count(known, name) + std::ranges::count(others, name) > 0) return;
    const std::string cause = fmt::format("'{}' means nothing in a <{}>", name, tag());
    if (const std::string hint = suggestion(name, known, ""); !hint.empty()) throw at.error(cause, hint);
    if (const std::string hint = suggestion(name, others, ""); !hint.empty())
      at.warn(cause + ", and is left out: " + hint);
  };
  for (const pugi::xml_node inner : pugi::xml_node(node_).children()) {
    const std::string_view text = inner.value();
    if (text.find('=') == none || text.find("/>") == none) continue;
    const std::size_t offset = inner.offset_debug() + text.find_first_not_of(" \t\n");
    throw file_->sources_.error(file_->advanced(file_->places_.at(node_), offset).span,
                                "this text looks like a tag, and would be left out", "start it with <, or remove it");
  }
  for (const Element& inner : children()) check(inner, inner.tag());
  for (const pugi::xml_attribute attribute : pugi::xml_node(node_).attributes()) check(*this, attribute.name());
}

void Xml::Element::check_only(const std::vector<std::string>& attributes) const {
  const std::string cure = fmt::format("give its numbers as attributes, as in <{} {}=\"…\"/>", tag(), attributes[0]);
  if (!children().empty() || content().find_first_of("0123456789") != none)
    throw error(fmt::format("{} has content, which would be left out", title()), cure);
  for (const pugi::xml_attribute attribute : pugi::xml_node(node_).attributes()) {
    const std::string name = attribute.name();
    if (std::find(attributes.begin(), attributes.end(), name) != attributes.end() || name.starts_with("xmlns"))
      continue;
    std::vector<std::string> lacking = attributes;
    std::erase_if(lacking, [this](const std::string& known) { return find(known.c_str()).has_value(); });
    const std::string cause = fmt::format("'{}' means nothing in a <{}>", name, tag());
    if (std::string_view(attribute.value()).find_first_of("123456789") != none ||
        !suggestion(name, lacking, "").empty())
      throw error(cause, suggestion(name, attributes, "it takes " + listed(attributes)), attribute.name());
    warn(cause + ", and is left out");
  }
}

Error Xml::Element::error(const std::string& cause, const std::string& cure, const char* attribute) const {
  Place place = file_->places_.at(node_);
  if (attribute != nullptr) {
    // A name lies where it was parsed, unless it had to be copied to be folded.
    const char* name = pugi::xml_node(node_).attribute(attribute).name();
    const std::string& buffer = file_->buffer_;
    if (std::less_equal<>()(buffer.data(), name) && std::less<>()(name, buffer.data() + buffer.size()))
      place = file_->advanced(place, name - buffer.data());
  }
  return file_->sources_.error(place.span, cause, cure);
}

void Xml::Element::warn(const std::string& text) const { file_->notify_(file_->sources_.warning(span(), text)); }

}  // namespace appell::text

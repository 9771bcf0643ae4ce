#include "flexible/mesh_deck.h"

#include <fmt/core.h>

#include <algorithm>

#include "text/encoding.h"
#include "text/numerals.h"

namespace appell::flexible {
namespace {

std::string_view bare(std::string_view field) {
  field = text::trimmed(field);
  const bool quoted = field.size() >= 2 && field.starts_with('"') && field.ends_with('"');
  return quoted ? field.substr(1, field.size() - 2) : field;
}

/// The path of a file keeps its signs.
std::string card_in_plain_signs(std::string_view line) {
  const std::string plain = text::with_twins(line);
  return capitals(plain).find("INPUT=") == std::string::npos ? plain : std::string(line);
}

/// The keywords whose parameters bear on the mesh, with all that they may have.
const std::map<std::string, std::vector<std::string>> known_parameters = {
    {"NODE", {"NSET", "INPUT", "SYSTEM"}},
    {"ELEMENT", {"TYPE", "ELSET", "INPUT"}},
    {"NSET", {"NSET", "ELSET", "GENERATE", "INSTANCE", "INTERNAL", "UNSORTED"}},
    {"ELSET", {"ELSET", "GENERATE", "INSTANCE", "INTERNAL", "UNSORTED"}},
    {"SURFACE",
     {"NAME", "TYPE", "COMBINE", "CROP", "INTERNAL", "TRIM", "PROPERTY", "REGIONTYPE", "FILLETRADIUS", "MAXRATIO",
      "NOOFFSET", "NOTHICK", "SCALETHICK"}},
    {"INCLUDE", {"INPUT"}},
    {"INSTANCE", {"NAME", "PART"}},
    {"PART", {"NAME"}},
    {"ENDINSTANCE", {}},
    {"ENDPART", {}},
    {"SOLIDSECTION",
     {"ELSET", "MATERIAL", "COMPOSITE", "ORIENTATION", "CONTROLS", "ORDER", "REFNODE", "STACKDIRECTION", "SYMMETRIC",
      "LAYUP"}},
    {"SYSTEM", {}}};

std::vector<std::string> known_keywords() {
  std::vector<std::string> keywords;
  keywords.reserve(known_parameters.size());
  for (const auto& [keyword, parameters] : known_parameters) keywords.push_back(keyword);
  return keywords;
}

void add_parameters(Card& card, const DeckLine& line) {
  for (const std::string_view field : line.fields()) {
    const std::size_t sign = std::min(field.find('='), field.size());
    const std::string name = capitals(field.substr(0, sign));
    if (name.starts_with('*') && card.keyword.empty()) {
      card.keyword = name.size() > 4 ? spelled_out(name.substr(1), known_keywords()) : name.substr(1);
    } else if (!name.empty()) {
      const auto known = known_parameters.find(card.keyword);
      card.parameters[known == known_parameters.end() ? name : spelled_out(name, known->second)] =
          bare(field.substr(std::min(sign + 1, field.size())));
    }
  }
}

/// Whether a line holds parameters of the card above it, and not data.
bool holds_parameters(const Card& card, const DeckLine& line) {
  if (line.text.find('*') != std::string_view::npos) return false;
  if (line.text.find('=') != std::string_view::npos) return true;
  const auto known = known_parameters.find(card.keyword);
  const std::vector<std::string_view> fields = line.fields();
  return known != known_parameters.end() && !fields.empty() && std::ranges::all_of(fields, [&](std::string_view field) {
           const std::string name = spelled_out(capitals(field), known->second);
           return name == "GENERATE" || name == "INTERNAL" || name == "UNSORTED";
         });
}

/// Fortran lets an exponent go without its letter, as in 1.5-3.
std::optional<double> fortran_number(std::string_view word) {
  if (const std::optional<double> number = text::read_number(word)) return number;
  const std::size_t sign = word.find_first_of("+-", 1);
  return sign == std::string_view::npos ? std::nullopt : text::read_number(std::string(word).insert(sign, "e"));
}

}  // namespace

std::string capitals(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (c != ' ' && c != '\t') result += c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  }
  return result;
}

std::string spelled_out(const std::string& word, const std::vector<std::string>& known) {
  const auto fits = [&](const std::string& whole) { return !word.empty() && whole.starts_with(word); };
  return std::count_if(known.begin(), known.end(), fits) == 1 ? *std::find_if(known.begin(), known.end(), fits) : word;
}

std::vector<std::string_view> DeckLine::fields() const {
  std::vector<std::string_view> found;
  found.reserve(16);
  bool quoted = false;
  for (std::size_t start = 0, at = 0; at <= text.size(); ++at) {
    if (at < text.size() && text[at] == '"') quoted = !quoted;
    if (at < text.size() && (quoted || text[at] != ',')) continue;
    found.push_back(bare(text.substr(start, at - start)));
    start = at + 1;
  }
  while (!found.empty() && found.back().empty()) found.pop_back();
  return found;
}

Deck::Deck(const std::string& path, std::string text, text::Files included) : included_(std::move(included)) {
  read(path, std::move(text), 0);
}

Point Deck::point(const DeckLine& line, std::size_t first) const {
  const std::vector<std::string_view> fields = line.fields();
  Point point{};
  for (std::size_t at = first; at < std::min(first + 3, fields.size()); ++at) {
    const std::optional<double> number = fields[at].empty() ? 0 : fortran_number(fields[at]);
    if (!number) {
      throw spot(line).error(fmt::format("expected a number, and found {}", shown(fields[at])),
                             "write numbers, with commas between them");
    }
    point[at - first] = *number;
  }
  return point;
}

void Deck::check_spelling(const Card& card) const {
  const std::string_view first = card.head.fields()[0];
  const std::vector<std::string> keywords = known_keywords();
  if (first.find('=') != std::string_view::npos &&
      std::any_of(keywords.begin(), keywords.end(), [&](const auto& known) { return card.keyword.starts_with(known); }))
    throw spot(card.head).error(fmt::format("{} is no keyword", shown(first)), "write a comma before each parameter");
  const auto refuse_slip = [&](const std::string& word, const std::vector<std::string>& known) {
    const std::string hint = text::suggestion(word, known, "");
    if (!hint.empty()) throw spot(card.head).error(fmt::format("{} would be passed over", shown(word)), hint);
  };
  const auto known = known_parameters.find(card.keyword);
  if (known == known_parameters.end()) {
    // *SHELL SECTION and its like are no slips for *SOLID SECTION.
    if (!card.keyword.ends_with("SECTION")) refuse_slip(card.keyword, keywords);
    return;
  }
  for (const auto& [name, value] : card.parameters) {
    if (std::count(known->second.begin(), known->second.end(), name) > 0) continue;
    refuse_slip(name, known->second);
    throw spot(card.head).error(fmt::format("Appell does not read {} in *{}", shown(name), card.keyword),
                                "take it out, if it changes no set or node");
  }
}

bool Deck::is_unfinished(const DeckLine& line) const {
  const std::string& text = texts_[line.file];
  return text.find_first_of("\r\n", line.text.data() - text.data()) == std::string::npos;
}

void Deck::read(const std::string& path, std::string text, int depth) {
  DeckLine line{"", static_cast<int>(paths_.size()), 0};
  paths_.push_back(path);
  std::string_view rest = texts_.emplace_back(text::each_foreign_line(std::move(text), card_in_plain_signs));
  const auto first_line = [&] {
    return std::string_view(rest.begin(),
                            std::find_if(rest.begin(), rest.end(), [](char c) { return c == '\n' || c == '\r'; }));
  };
  const auto next = [&] {
    const std::string_view whole = first_line();
    rest.remove_prefix(whole.size());
    rest.remove_prefix(rest.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, rest.size()));
    line.text = text::trimmed(whole);
    ++line.number;
  };
  while (!rest.empty()) {
    next();
    if (line.text.find_first_not_of(", \t") == std::string_view::npos || line.text.starts_with("**")) continue;
    if (!line.text.starts_with('*')) {
      if (!cards_.empty()) cards_.back().data.push_back(line);
      continue;
    }
    Card card{line, "", {}, {}};
    add_parameters(card, line);
    // A comma carries the parameters on to the next line, but many files have a stray one before their data.
    while (line.text.ends_with(',') && holds_parameters(card, {first_line()})) {
      next();
      add_parameters(card, line);
    }
    if (card.keyword != "INCLUDE") cards_.push_back(card);
    const bool lists = card.keyword == "NODE" || card.keyword == "ELEMENT";
    if (card.keyword == "INCLUDE" || (lists && card.has("INPUT"))) include(card, depth);
  }
}

void Deck::include(const Card& card, int depth) {
  constexpr int max_depth = 16, max_files = 1000;
  const std::string name = card.value("INPUT");
  if (name.empty()) throw spot(card.head).error("no file is named to include", "write *INCLUDE, INPUT=FILE");
  if (depth == max_depth || paths_.size() == max_files) {
    throw spot(card.head).error(
        fmt::format("{} is past the limit of {} included files, {} deep", shown(name), max_files, max_depth),
        "see that no file includes itself");
  }
  // The solvers look in the folder of the main file. Failing that, it may lie beside the file that names it.
  text::DataFile file;
  try {
    file = included_.read({name, "a mesh"}, {paths_[0], paths_[card.head.file]});
  } catch (const Error& error) {
    throw spot(card.head).error(error.cause(), error.cure());
  }
  read(file.path, text::as_utf8(std::move(file.bytes)), depth + 1);
}

}  // namespace appell::flexible

#include "flexible/mesh_omissions.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "text/numerals.h"

namespace appell::flexible {
namespace {

enum class Effect { none, makes_mesh, adds_elements, ties_nodes, spreads_load };

Effect effect_of(const Card& card) {
  using enum Effect;
  static const std::map<std::string, Effect> effects = [] {
    std::map<std::string, Effect> all = {{"DISTRIBUTING", spreads_load}, {"DISTRIBUTINGCOUPLING", spreads_load}};
    for (const char* keyword : {"NGEN", "NFILL", "NCOPY", "NMAP", "ELGEN", "ELCOPY", "IMPORT", "IMPERFECTION", "ADJUST",
                                "SYMMETRICMODELGENERATION", "MODELCHANGE"})
      all[keyword] = makes_mesh;
    for (const char* keyword : {"SHELLSECTION",
                                "SHELLGENERALSECTION",
                                "MEMBRANESECTION",
                                "BEAMSECTION",
                                "BEAMGENERALSECTION",
                                "FRAMESECTION",
                                "CONNECTORSECTION",
                                "COHESIVESECTION",
                                "GASKETSECTION",
                                "USERSECTION",
                                "UELPROPERTY",
                                "MASS",
                                "ROTARYINERTIA",
                                "NONSTRUCTURALMASS",
                                "MASSADJUST",
                                "SPRING",
                                "DASHPOT",
                                "GAP",
                                "JOINT",
                                "FOUNDATION",
                                "REBAR",
                                "REBARLAYER",
                                "MATRIXASSEMBLE",
                                "SUBSTRUCTUREPROPERTY"})
      all[keyword] = adds_elements;
    for (const char* keyword :
         {"TIE", "EQUATION", "MPC", "RIGIDBODY", "KINEMATIC", "KINEMATICCOUPLING", "CONTACT", "CONTACTPAIR",
          "EMBEDDEDELEMENT", "FASTENER", "SHELLTOSOLIDCOUPLING", "CYCLICSYMMETRYMODEL", "PRE-TENSIONSECTION"})
      all[keyword] = ties_nodes;
    return all;
  }();
  const std::string& keyword = card.keyword;
  const std::string system = keyword == "NODE" ? capitals(card.value("SYSTEM")) : "";
  if ((keyword == "SYSTEM" && !card.data.empty()) || (!system.empty() && system[0] != 'R')) return makes_mesh;
  if ((keyword == "SURFACESECTION" && card.has("DENSITY")) || (keyword == "DISTRIBUTINGCOUPLING" && card.has("MASS")))
    return adds_elements;
  // The keyword may be cut short.
  constexpr std::size_t least_letters = 3;
  const auto found = effects.lower_bound(keyword);
  return keyword.size() >= least_letters && found != effects.end() && found->first.starts_with(keyword) ? found->second
                                                                                                        : none;
}

/// For each material, the cards that give its elasticity and density, in one spelling.
std::map<std::string, std::string> material_constants(const Instance& instance) {
  std::map<std::string, std::string> constants;
  std::map<std::string, std::set<std::string>> cards;
  std::string material;
  for (const auto& [card, inside] : instance.cards) {
    if (card->keyword == "MATERIAL") material = capitals(card->value("NAME"));
    if (card->keyword != "DENSITY" && !card->keyword.ends_with("ELASTIC")) continue;
    std::string spelling = card->keyword;
    for (const DeckLine& line : card->data) {
      for (const std::string_view field : line.fields()) {
        const std::optional<double> number = text::read_number(field);
        spelling += number ? fmt::format(",{}", *number) : fmt::format(",{}", field);
      }
    }
    cards[material].insert(spelling);
  }
  for (const auto& [name, spellings] : cards) {
    for (const std::string& spelling : spellings) constants[name] += "*" + spelling;
  }
  return constants;
}

void refuse_second_material(const Deck& deck, const Instance& instance) {
  const std::map<std::string, std::string> constants = material_constants(instance);
  const auto material_of = [&](const Card& section) {
    const std::string name = capitals(section.value("MATERIAL"));
    return constants.contains(name) ? constants.at(name) : name;
  };
  const std::string cure = "a solid has the one material that the model gives: make each piece a solid of its own";
  const Card* first = nullptr;
  for (const auto& [card, inside] : instance.cards) {
    if (card->keyword != "SOLIDSECTION") continue;
    if (card->has("COMPOSITE"))
      throw deck.spot(card->head).error(fmt::format("the set {} is layered", shown(card->value("ELSET"))), cure);
    if (first == nullptr) first = card;
    if (material_of(*card) == material_of(*first)) continue;
    throw deck.spot(card->head)
        .error(fmt::format("the set {} has a second material, {}, after {}", shown(card->value("ELSET")),
                           shown(card->value("MATERIAL")), shown(first->value("MATERIAL"))),
               cure);
  }
}

}  // namespace

Error omitted_elements(const Deck& deck, const Card& card) {
  const std::string set = card.has("ELSET") ? " of the set " + shown(card.value("ELSET")) : "";
  return deck.spot(card.head).error(
      fmt::format("the {}{} would be left out, since only the solid's cells have mass and stiffness",
                  shown(card.head.fields()[0]), set),
      "take it out of the deck, and add it in the model: as a particle, a body, a spring or a beam on a face");
}

void refuse_omissions(const Deck& deck, const Instance& instance, const text::Notify& warn) {
  bool warned = false;
  const Card* previous = nullptr;
  for (const auto& [card, inside] : instance.cards) {
    // *KINEMATIC and *DISTRIBUTING give the kind of the *COUPLING above them.
    const Card& whole = previous != nullptr && previous->keyword == "COUPLING" ? *previous : *card;
    previous = card;
    const Effect effect = effect_of(*card);
    const Spot spot = deck.spot(whole.head);
    if (effect == Effect::makes_mesh) {
      throw spot.error(fmt::format("Appell does not read {}", shown(card->head.text)),
                       "export the mesh with every node and element listed, in x, y and z");
    }
    if (effect == Effect::adds_elements) throw omitted_elements(deck, *card);
    if (effect == Effect::ties_nodes) {
      throw spot.error(fmt::format("{} ties nodes together, and would be left out", shown(whole.head.text)),
                       "take it out of the deck. Mesh the solid as one piece; B.face(…) makes a face rigid, and a "
                       "constraint in the model joins faces");
    }
    if (effect == Effect::spreads_load && warn && !std::exchange(warned, true))
      warn(spot.warning("this distributing coupling is ignored: load the face with a traction, or use B.face(…)"));
  }
  refuse_second_material(deck, instance);
}

}  // namespace appell::flexible

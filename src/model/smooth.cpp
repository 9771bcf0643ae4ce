#include "model/smooth.h"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "algebra/derivative.h"

namespace appell::model {

using namespace algebra;

Exprs opposing(const Contact::Point& point, const ContactMode::Point& mode) {
  Exprs way(point.slip.size());
  const Expr speed = make(Op::norm, {dot(point.slip, point.slip)});
  for (int k = 0; k < isize(way); ++k) {
    if (mode.direction.empty()) {
      way[k] = isize(way) == 1 ? -make(Op::sign, {point.slip[0]}) : -ratio(point.slip[k], speed);
    } else {
      const double part = mode.direction[k];
      way[k] = part == std::round(part) ? Expr(-static_cast<int>(part)) : real(-part);
    }
  }
  return way;
}

namespace {

void hold_point(Model& model, const Contact& contact, const Contact::Point& point, const ContactMode::Point& mode) {
  model.settled[point.state] = static_cast<int>(mode.state);
  if (mode.state == ContactState::open) {
    if (!point.normal.is_zero()) model.settled[point.normal] = 0;
    for (const Expr force : point.friction) model.settled[force] = 0;
    return;
  }
  Expr normal = contact.kind == Contact::Kind::dry ? 1 : point.normal;
  if (contact.is_rigid()) model.constraints.push_back({{contact.name, contact.span, {-point.gap}}, {point.normal}});
  if (contact.kind == Contact::Kind::compliant) {
    Derivative rate([&](Expr symbol) { return rate_of_symbol(model, symbol); }, {all_tiers & ~tiers(Tier::parameter)});
    normal = model.settled[point.normal] = contact.pressure(point.gap, rate(point.gap));
    model.loads.push_back({contact.span, {normal}, {rate(point.gap)}});
  }
  if (point.slip.empty()) return;
  if (mode.state == ContactState::stuck) {
    model.constraints.push_back({{contact.name, contact.span, each(std::negate<>(), point.slip)}, point.friction});
    return;
  }
  Load load{contact.span, opposing(point, mode), point.slip};
  for (int k = 0; k < isize(point.slip); ++k) {
    load.efforts[k] = (mode.is_impending ? contact.static_friction : contact.friction) * normal * load.efforts[k];
    model.settled[point.friction[k]] = load.efforts[k];
  }
  model.loads.push_back(std::move(load));
}

void hold_contact(Model& model, const Contact& contact, const ContactMode& mode) {
  if (contact.kind == Contact::Kind::tie && mode.points[0].state != ContactState::open) {
    model.constraints[contact.constraint].is_switched = false;
    return;
  }
  if (contact.rim) {
    model.settled[contact.rim->flat] = mode.aim ? 1 : 0;
    for (int k = 0; k < 2; ++k) model.settled[contact.rim->aim[k]] = mode.aim ? real((*mode.aim)[k]) : 0;
  }
  for (int i = 0; i < isize(contact.points); ++i) hold_point(model, contact, contact.points[i], mode.points[i]);
}

bool is_implicit(Expr effort) {
  return std::ranges::any_of(symbols_of(effort, tiers(Tier::multiplier, Tier::waiting)), [](Expr symbol) {
    return symbol.reads(tiers(Tier::multiplier)) || role_of(symbol) == Role::reaction;
  });
}

constexpr std::array<const char*, 5> state_words = {"open", "sliding", "stuck", "sliding+", "sliding-"};

ContactMode::Point mode_named(const Contact& contact, const Contact::Point& point, const std::string& word) {
  const auto index = std::ranges::find(state_words, word) - state_words.begin();
  if (word == "closed" && point.slip.empty()) return {ContactState::sliding};
  if (index == std::ssize(state_words))
    throw Error(fmt::format("'{}' is no state of {}", word, describe(contact)),
                "write open, stuck, sliding, sliding+ or sliding-");
  if (index == 0 && contact.kind == Contact::Kind::dry)
    throw Error(describe(contact) + " is never open", "write stuck, sliding+ or sliding-");
  if (index == 0) return {};
  if (index == 1 || point.slip.empty()) return {ContactState::sliding};
  if (index == 2) return {ContactState::stuck};
  ContactMode::Point mode{ContactState::sliding, std::vector<double>(point.slip.size())};
  const auto moves = [](Expr part) { return !part.is_zero(); };
  if (std::ranges::count_if(point.slip, moves) != 1)
    throw Error(fmt::format("the slip of {} is a vector, so it has no sign", describe(contact)), "write sliding");
  mode.direction[std::ranges::find_if(point.slip, moves) - point.slip.begin()] = index == 3 ? 1 : -1;
  return mode;
}

std::string name_of(const Contact& contact) {
  return contact.name.empty() ? fmt::format("line{}", contact.span.line) : contact.name;
}

std::string trimmed(const std::string& text) {
  const std::size_t first = text.find_first_not_of(' ');
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(' ') + 1 - first);
}

}  // namespace

ContactModes plain_modes(const Model& model) {
  ContactModes modes;
  for (int index = 0; index < isize(model.contacts); ++index) modes[index] = plain_mode(model, model.contacts[index]);
  return modes;
}

ContactModes modes_named(const Model& model, const std::vector<std::string>& settings) {
  ContactModes modes;
  for (const std::string& setting : settings) {
    const std::size_t equals = setting.rfind('=');
    if (equals == std::string::npos)
      throw Error(fmt::format("--state is '{}'", setting), "write a contact's name and its state, as in floor=stuck");
    const std::string name = trimmed(setting.substr(0, equals)), word = trimmed(setting.substr(equals + 1));
    std::vector<std::string> known;
    bool is_known = false;
    for (int index = 0; index < isize(model.contacts); ++index) {
      const Contact& contact = model.contacts[index];
      known.push_back(name_of(contact));
      for (int i = 0; i < isize(contact.points); ++i) {
        if (name != fmt::format("{}[{}]", known.back(), i + 1) && (name != known.back() || contact.points[i].is_spare))
          continue;
        ContactMode& mode = modes.try_emplace(index, plain_mode(model, contact)).first->second;
        mode.points[i] = mode_named(contact, contact.points[i], word);
        if (contact.points[i].is_spare && mode.points[i].state != ContactState::open) mode.aim = {1, 0};
        is_known = true;
      }
    }
    if (!is_known) {
      throw Error(
          fmt::format("--state names '{}', which is no contact", name),
          text::suggestion(name, known, known.empty() ? "this model has none" : "there are " + text::listed(known)));
    }
  }
  return modes;
}

std::string name_of(const Contact& contact, int point) {
  return contact.points.size() == 1 ? name_of(contact) : fmt::format("{}[{}]", name_of(contact), point + 1);
}

std::vector<Contact> expose_contacts(Model& model) {
  const auto add_input = [&](text::Span span) {
    const int index = isize(model.inputs);
    model.input_order.push_back(index);
    return model.inputs
        .emplace_back(Variable{make_symbol(fmt::format("system.contact[{}]", index), Tier::input, Role::input, index),
                               std::nullopt, span})
        .symbol;
  };
  Derivative rate([&](Expr symbol) { return rate_of_symbol(model, symbol); }, {all_tiers & ~tiers(Tier::parameter)});
  for (const Contact& contact : model.contacts) {
    for (const Contact::Point& point : contact.points) {
      Load load{contact.span, {add_input(contact.span)}, {rate(point.gap)}};
      if (!point.normal.is_zero()) model.settled[point.normal] = load.efforts[0];
      for (const Expr force : point.friction) load.efforts.push_back(model.settled[force] = add_input(contact.span));
      append(load.flows, point.slip);
      model.loads.push_back(std::move(load));
    }
  }
  for (const Contact& contact : model.contacts) {
    for (const Contact::Point& point : contact.points) {
      const Expr state = add_input(contact.span);
      model.settled[point.state] =
          if_less(state, 3, make(Op::max, {make(Op::abs, {state}), contact.kind == Contact::Kind::dry ? 1 : 0}), 0);
    }
  }
  return std::exchange(model.contacts, {});
}

std::vector<std::pair<std::string, Expr>> conditions_of(const Contact& contact, const Contact::Point& point,
                                                        const ContactMode::Point& mode) {
  std::vector<std::pair<std::string, Expr>> conditions;
  const bool is_dry = contact.kind == Contact::Kind::dry;
  if (contact.kind == Contact::Kind::tie) return conditions;
  if (mode.state == ContactState::open) return {{"gap", point.gap}};
  if (!is_dry) conditions.emplace_back("normal", point.normal);
  if (point.slip.empty()) return conditions;
  const auto size = [](const Exprs& parts) {
    return isize(parts) == 1 ? make(Op::abs, {parts[0]}) : make(Op::norm, {dot(parts, parts)});
  };
  if (mode.state == ContactState::stuck) {
    conditions.emplace_back("grip", contact.static_friction * (is_dry ? 1 : point.normal) - size(point.friction));
  } else {
    conditions.emplace_back("speed",
                            mode.direction.empty() ? size(point.slip) : -dot(opposing(point, mode), point.slip));
  }
  return conditions;
}

void guess_positions(Model& model, const std::vector<double>& positions) {
  std::map<Expr, Expr> values;
  for (int i = 0; i < isize(positions); ++i) values[model.positions[i]] = real(positions[i]);
  for (const auto& [q, value] : values) {
    if (role_of(q) != Role::euler && !is_held(model, q))
      model.starts[q] = {value, false, model.declarations.at(prime(q))};
  }
  for (Attitude& attitude : model.attitudes) {
    if (!attitude.held && !values.empty())
      attitude.start = euler_matrix(each([&](Expr part) { return values.at(part); }, attitude.q));
  }
}

void hold_contacts(Model& model, const ContactModes& modes) {
  std::vector<Contact> left;
  for (int index = 0; index < isize(model.contacts); ++index) {
    const auto mode = modes.find(index);
    if (mode != modes.end()) hold_contact(model, model.contacts[index], mode->second);
    if (mode != modes.end()) {
      model.held_contacts.emplace_back(std::move(model.contacts[index]), mode->second);
    } else {
      left.push_back(std::move(model.contacts[index]));
    }
  }
  model.contacts = std::move(left);
}

ContactMode plain_mode(const Model& model, const Contact& contact) {
  const bool acts = contact.kind == Contact::Kind::dry ||
                    (contact.kind == Contact::Kind::tie && model.constraints[contact.constraint].is_active);
  return {std::vector(contact.points.size(), ContactMode::Point{acts ? ContactState::sliding : ContactState::open})};
}

void serve_implicit_loads(Model& model) {
  std::map<Expr, Expr> inputs;
  for (Load& load : model.loads) {
    for (Expr& effort : load.efforts) {
      if (!is_implicit(effort)) continue;
      const bool is_negated = effort.op() == Op::neg;
      const Expr size = is_negated ? -effort : effort;
      Expr& input = inputs[size];
      if (input.is_zero()) {
        input = make_symbol(fmt::format("system.load[{}]", model.servos.size() + 1), Tier::input, Role::input,
                            isize(model.inputs));
        model.input_order.push_back(isize(model.inputs));
        model.inputs.push_back({input, std::nullopt, load.span});
        model.servos.push_back({"", load.span, input - size, input, std::nullopt, size});
      }
      effort = is_negated ? -input : input;
    }
  }
}

}  // namespace appell::model

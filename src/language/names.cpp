#include "language/names.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace appell::language {
namespace {

const Value* last_named(const Locals& locals, const std::string& name) {
  const auto found = std::find_if(locals.rbegin(), locals.rend(), [&](const auto& each) { return each.first == name; });
  return found == locals.rend() ? nullptr : &found->second;
}

const Context* outer_of(const Context* place) { return place->instance ? &place->instance->outer : nullptr; }

}  // namespace

Names::Names(const text::Sources& sources, const Locals& reserved) : sources_(sources), reserved_(reserved.size()) {
  for (const auto& [name, value] : reserved) declare(name, value, {});
}

std::string Names::path_in(const Context& place, const std::string& name) {
  if (!place.instance) return name;
  return name == own_name ? place.instance->path : place.instance->path + "." + name;
}

void Names::require_free(const std::string& path, text::Span span) const {
  const std::string last = path.substr(path.rfind('.') + 1);
  if (const auto own = values_.find(context.instance ? last : path);
      own != values_.end() && own->second.order < reserved_)
    throw sources_.error(span, fmt::format("the name '{}' is reserved", own->first), "choose another");
  const auto entry = values_.find(path);
  if (entry == values_.end()) return;
  const text::Span first = entry->second.span;
  if (const std::string& file = sources_.name(first.source); file != sources_.name(span.source)) {
    throw sources_.error(span, fmt::format("'{}' is declared already, on line {} of '{}'", path, first.line, file),
                         "rename this one, or import a robot with a prefix; to give a joint its start, use 'initial'");
  }
  const bool looped = first.line == span.line && first.column == span.column;
  throw sources_.error(span, fmt::format("'{}' is declared already, on line {}", path, first.line),
                       looped ? "in a loop, give the name an index, as in a[i]" : "rename one, or remove one");
}

void Names::declare(const std::string& path, Value value, text::Span span) {
  require_free(path, span);
  value.measure = written_as(value.measure, std::nullopt);
  values_.emplace(path, Entry<Value>{std::move(value), span, count_++});
}

const Value* Names::find(const std::string& name) const {
  const Value* later = nullptr;  // a function's body may read an indexed name that is declared after it
  for (const Context* place = &context; place != nullptr; place = outer_of(place)) {
    if (const Value* local = last_named(place->locals, name)) return local;
    if (const auto entry = values_.find(path_in(*place, name)); entry != values_.end()) {
      if (entry->second.order < place->horizon) return &entry->second.thing;
      if (place == &context) later = &entry->second.thing;
    }
    if (const Value* argument = place->instance ? last_named(place->instance->arguments, name) : nullptr)
      return argument;
  }
  return later == nullptr && name == "π" ? find("pi") : later;  // not reserved, since a model may have a π of its own
}

const Value* Names::at_path(const std::string& path) const {
  const auto entry = values_.find(path);
  return entry == values_.end() ? nullptr : &entry->second.thing;
}

Value* Names::at_path(const std::string& path) {
  const auto entry = values_.find(path);
  return entry == values_.end() ? nullptr : &entry->second.thing;
}

std::vector<std::string> Names::all() const {
  std::vector<std::string> names;
  const std::string prefix = context.instance ? context.instance->path + "." : "";
  names.reserve(values_.size());
  for (const auto& [path, entry] : values_) names.push_back(path.substr(path.starts_with(prefix) ? prefix.size() : 0));
  for (const auto& [name, value] : context.locals) names.push_back(name);
  if (context.instance) {
    for (const auto& [name, value] : context.instance->arguments) names.push_back(name);
  }
  std::sort(names.begin(), names.end());
  return names;
}

void Names::define(const std::string& name, std::shared_ptr<const Component> component, text::Span span) {
  const auto [entry, fresh] = definitions_.insert({path_of(name), {std::move(component), span, count_++}});
  if (fresh) return;
  const text::Span first = entry->second.span;
  throw sources_.error(span,
                       fmt::format("the component '{}' is defined already, on line {} of '{}'", name, first.line,
                                   sources_.name(first.source)),
                       "rename one, or remove one");
}

const std::shared_ptr<const Component>* Names::definition(const std::string& name) const {
  for (const Context* place = &context; place != nullptr && !definitions_.empty(); place = outer_of(place)) {
    const auto entry = definitions_.find(path_in(*place, name));
    if (entry != definitions_.end() && entry->second.order < place->horizon) return &entry->second.thing;
  }
  return nullptr;
}

std::vector<std::string> Names::component_names() const {
  std::vector<std::string> names;
  for (const auto& [path, entry] : definitions_) {
    if (entry.thing) names.push_back(path.substr(path.rfind('.') + 1));
  }
  std::sort(names.begin(), names.end());
  return names;
}

void Names::add_instance(const std::shared_ptr<const Instance>& instance, text::Span span) {
  if (at_path(instance->path) == nullptr) declare(instance->path, Reference{Reference::Kind::instance}, span);
  auto* reference = std::get_if<Reference>(at_path(instance->path));
  if (reference == nullptr) return;
  reference->instance = algebra::isize(instances_);
  instances_.push_back(instance);
}

const Value* Names::member(const Reference& owner, const std::string& name) const {
  const Value* own = at_path(path(owner) + "." + name);
  return own != nullptr ? own : last_named(instances_[owner.instance]->arguments, name);
}

std::vector<std::string> Names::members(const Reference& owner) const {
  const std::string prefix = path(owner) + ".";
  std::vector<std::string> names;
  for (const auto& [whole, entry] : values_) {
    if (whole.starts_with(prefix) && whole.find('.', prefix.size()) == std::string::npos)
      names.push_back(whole.substr(prefix.size()));
  }
  std::sort(names.begin(), names.end());
  return names;
}

}  // namespace appell::language

// What each name of a model stands for: in the model itself, and in the instances of its components.
//
// All names are kept in one table, each under its whole path, such as `leg[2].knee.angle`. A name is sought among the
// local names, the instance's own, its arguments, and then in the same way where its component was defined.
#pragma once

#include <unordered_map>

#include "language/value.h"

namespace appell::language {

struct Component {
  Statement definition;
  Context context;       ///< of its definition
  long least_parts = 0;  ///< how many statements an instance is sure to read, with those of the instances in it
};

struct Instance {
  std::string path;
  Locals arguments;
  Context outer;  ///< of its component's definition
  bool in_library = false;
};

/// What an instance calls itself.
constexpr std::string_view own_name = "self";

class Names {
 public:
  Names(const text::Sources& sources, const Locals& reserved);

  /// Where the text that is being read stands.
  Context context;

  /// Reads in another context while it lives.
  class Within {
   public:
    Within(Names& names, Context context) : names_(names), before_(std::exchange(names.context, std::move(context))) {}
    Within(const Within&) = delete;
    Within& operator=(const Within&) = delete;
    ~Within() { names_.context = std::move(before_); }

   private:
    Names& names_;
    Context before_;
  };

  /// The present context, closed to what is declared from now on.
  [[nodiscard]] Context so_far() const { return {context.instance, context.locals, count_}; }
  /// A context that sees only the reserved names.
  [[nodiscard]] Context bare() const { return {nullptr, {}, reserved_}; }
  [[nodiscard]] bool in_library() const { return context.instance != nullptr && context.instance->in_library; }

  /// The whole path of a name that is declared here.
  [[nodiscard]] std::string path_of(const std::string& name) const { return path_in(context, name); }
  void declare(const std::string& path, Value value, text::Span span);
  /// Throws if the path is taken.
  void require_free(const std::string& path, text::Span span) const;
  [[nodiscard]] const Value* find(const std::string& name) const;
  [[nodiscard]] const Value* at_path(const std::string& path) const;
  Value* at_path(const std::string& path);
  /// All paths, and the names that can be written here besides; sorted.
  [[nodiscard]] std::vector<std::string> all() const;

  /// Components have names of their own, and so has each included file, whose component is null.
  void define(const std::string& name, std::shared_ptr<const Component> component, text::Span span);
  [[nodiscard]] const std::shared_ptr<const Component>* definition(const std::string& name) const;
  [[nodiscard]] std::vector<std::string> component_names() const;

  /// Makes the names under the instance's path the members of what that path stands for, or of a new reference.
  void add_instance(const std::shared_ptr<const Instance>& instance, text::Span span);
  [[nodiscard]] const Value* member(const Reference& owner, const std::string& name) const;
  [[nodiscard]] std::vector<std::string> members(const Reference& owner) const;
  [[nodiscard]] const std::string& path(const Reference& owner) const { return instances_[owner.instance]->path; }

 private:
  template <class Thing>
  struct Entry {
    Thing thing;
    text::Span span;
    std::size_t order = 0;
  };

  static std::string path_in(const Context& place, const std::string& name);

  const text::Sources& sources_;
  std::unordered_map<std::string, Entry<Value>> values_;
  std::unordered_map<std::string, Entry<std::shared_ptr<const Component>>> definitions_;
  std::vector<std::shared_ptr<const Instance>> instances_;
  std::size_t count_ = 0, reserved_ = 0;
};

}  // namespace appell::language

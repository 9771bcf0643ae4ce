// The tree of an MJCF file's bodies, as links of one joint each.
#pragma once

#include <set>

#include "language/mjcf_geoms.h"

namespace appell::language::mjcf {

/// Whether <option><flag> leaves this part of MuJoCo's physics on.
bool is_enabled(const Document& document, const char* flag);
/// Whether a `range` counts, by the attribute `limited` that goes with it, or else by the compiler's `autolimits`.
bool is_limited(const Document& document, const Attributes& given, const char* range, const char* limited);
/// That range, if it counts.
urdf::Range range_of(const Document& document, const Attributes& given, const char* range, const char* limited);

class Bodies {
 public:
  /// A body, a joint or a site: its link, and where it lies in that.
  struct Spot {
    int link = 0;
    Placement in_link = {};
  };

  Bodies(const Document& document, const model::Model& model);

  /// A body with several joints, or with one off its origin, has links without mass before its own.
  [[nodiscard]] const urdf::Robot& links() const { return links_; }
  /// Where a link lies in the world, as the file draws it.
  [[nodiscard]] const Placement& drawn(int link) const { return drawn_[link]; }
  /// The one of this tag that an attribute names.
  [[nodiscard]] const Spot& named(const std::string& tag, const Attributes& given, const char* attribute) const;
  /// Whether a plane is there to be hit.
  [[nodiscard]] bool has_ground() const { return has_ground_; }

 private:
  struct Inner {
    const Node* node;
    Placement frame;
    std::string inherited;  // its class
  };
  struct Contents {
    std::optional<Part> inertial;
    std::vector<Part> joints, geoms, sites;
    std::vector<Inner> bodies;
  };

  void note_names(const Node& node);
  std::string fresh_name(const std::string& wanted);
  void gather(const Node& node, const Placement& frame, const std::string& inherited, Contents& contents) const;
  void add_body(const Inner& body, int parent);
  void fill(int link, const Contents& contents);
  int add_link(const std::string& name, text::Span span, int parent, const Placement& origin, urdf::Joint joint);
  urdf::Joint joint_of(const Part& part, const std::string& body);
  void add_spot(const std::string& tag, const Element& element, const Spot& spot);
  void settle_masses();

  const Document& document_;
  const text::Sources& sources_;
  Attributes compiler_;
  Angles angles_;
  Geoms geoms_;
  urdf::Robot links_;
  std::vector<Placement> drawn_;  // of each link
  std::vector<Mass> masses_;      // of each link
  std::set<std::string> names_;   // all in the file, and those made up
  std::map<std::string, std::map<std::string, Spot>> spots_ = {{"body", {{"world", {}}}}, {"joint", {}}, {"site", {}}};
  bool has_ground_ = false;
};

}  // namespace appell::language::mjcf

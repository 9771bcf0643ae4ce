// Contacts as data: what keeps a gap from closing or opposes a slip, and changes its state along a motion.
#pragma once

#include <map>
#include <optional>

#include "algebra/vectors.h"
#include "text/source.h"

namespace appell::model {

/// Its number is what `name.state` reads. A closed contact with no friction is sliding.
enum class ContactState { open, sliding, stuck };

struct Contact {
  enum class Kind {
    rigid,
    compliant,
    dry,     ///< friction with no gap, whose coefficients are its limits
    bounce,  ///< of an event. An impact passes along a row of these, one after the other
    stop,    ///< of an imported joint, which may start beyond it
    tie,     ///< a constraint that events release or engage. Each gap is the negative of one of its equations
  };

  /// Its generalized force is normal ∂gap/∂q + friction · ∂slip/∂q′.
  struct Point {
    algebra::Expr gap, normal, state;
    algebra::Exprs slip, friction;
    bool is_spare = false;  ///< of a rim: it touches only while that lies flat
    /// In the world, where shapes tell: the point, and the whole force there.
    std::optional<std::array<algebra::Vec3, 2>> arrow = std::nullopt;
  };

  /// A disk or a cylinder on a plane touches with its lowest point. Lying flat it has none, and stands on four points
  /// of its rim instead. The symbol `flat` is then 1, and `aim` leads from its axis to the first point.
  struct Rim {
    std::array<algebra::Expr, 2> tilt;  ///< the plane's normal along the disk's x and y
    algebra::Expr radius, flat;
    std::array<algebra::Expr, 2> aim;
  };

  std::string name;
  text::Span span;
  Kind kind = Kind::rigid;
  std::vector<Point> points = {};
  algebra::Expr friction = {}, static_friction = {}, restitution = {};
  algebra::Expr stiffness = {}, exponent = {}, damping = {};
  std::optional<Rim> rim = std::nullopt;
  bool by_shape = false;
  int constraint = -1;  ///< of a tie

  /// Whether its normal force is whatever holds a gap or an equation at 0.
  [[nodiscard]] bool is_rigid() const { return kind != Kind::compliant && kind != Kind::dry; }
  /// Formulas leave these out, unless they are given a state.
  [[nodiscard]] bool is_unwritten() const { return kind == Kind::bounce || kind == Kind::stop; }
  /// What a compliant one's law gives at a gap that changes at this rate, though it should pull.
  [[nodiscard]] algebra::Expr pressure(algebra::Expr gap, algebra::Expr rate) const;
};

/// All that decides which smooth equations a contact obeys.
struct ContactMode {
  struct Point {
    ContactState state = ContactState::open;
    /// While sliding, the unit vector along the slip. With none, it follows the slip.
    std::vector<double> direction = {};
    bool is_impending = false;  ///< it is about to slide, and so has the static coefficient
  };

  std::vector<Point> points;
  std::optional<std::array<double, 2>> aim = std::nullopt;  ///< of a rim that lies flat
};

/// By the contact's number in the model.
using ContactModes = std::map<int, ContactMode>;

/// `contact 'floor'`, `the friction on line 4`, and so on.
std::string describe(const Contact& contact);

}  // namespace appell::model

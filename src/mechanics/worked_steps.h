// The worked solution of a formalism, as a lecturer would put it on the board.
#pragma once

#include "mechanics/basis.h"

namespace appell::mechanics {

/// What stands to the left of an equals sign, as text and as LaTeX.
struct Label {
  std::string text, latex;

  /// Puts names of the model where the patterns have `@`, in order.
  static Label of(std::string text, std::string latex, const std::vector<std::string>& names = {});
};

struct Line {
  Label label;
  Exprs values;  ///< a scalar, or a vector's components
};

struct Step {
  std::string title;
  std::vector<Line> lines;
};

/// Steps that nobody asked for are not kept.
class WorkedSteps {
 public:
  explicit WorkedSteps(bool wanted = false) : wanted_(wanted) {}

  [[nodiscard]] bool wanted() const { return wanted_; }
  [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }

  void step(std::string title);
  void write(const Label& label, Expr value);
  /// Leaves out the zero vector; and once `write_motion` has found the motion planar, the components that are always 0.
  void write(const Label& label, const Vec3& value);
  /// One line for each name, which goes where the patterns have `@`.
  void write_each(const std::string& text, const std::string& latex, const std::vector<std::string>& names,
                  const Exprs& values);

  /// Steps that several methods share: the centres of mass and their time derivatives of an order, with the bodies'
  /// turning; and the columns of h.
  void write_motion(System& system, int order, const Basis& basis);
  void write_directions(const System& system, const Basis& basis);

 private:
  void write_in_best_axes(System& system, const MassElement& element, const Label& label, const Vec3& value);

  bool wanted_, planar_ = false;
  std::vector<Step> steps_;
};

std::vector<std::string> names_of(const Exprs& symbols);
/// The names of the displacements that go with speeds: x for x', and pi_u for a quasi-velocity u.
std::vector<std::string> displacement_names(const Exprs& speeds);
/// Whether an element's turning takes energy.
bool turns(const MassElement& element);

}  // namespace appell::mechanics

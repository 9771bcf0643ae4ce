// Where every frame is and how it moves; and with that, the meaning of the model's waiting symbols.
//
// Names carry frames: R_WF takes F's axes to the world's, p_WF locates F's origin, and w_WF is F's angular velocity.
// The velocities v are the rates of plain coordinates and the angular velocities of attitudes. ∂/∂π is the derivative
// along the displacement that goes with a velocity: for a plain coordinate, ∂/∂q.
#pragma once

#include <set>

#include "algebra/derivative.h"
#include "algebra/integrate.h"
#include "model/model.h"

namespace appell::mechanics {

using algebra::Derivative;
using algebra::Expr;
using algebra::ExprMatrix;
using algebra::Exprs;
using algebra::isize;
using algebra::Mat3;
using algebra::Purpose;
using algebra::Vec3;

/// A velocity with an angular velocity, or a force with a torque.
struct Spatial {
  Vec3 linear, angular;
};

/// One step of the frame tree: a shift or a single turn. A frame's edge is a short chain of these.
struct Link {
  int parent = 0;
  Mat3 R_PL = algebra::identity();
  Vec3 p_PL;
  Spatial relative, velocity;  ///< of its origin and axes, seen from its parent and from the world; in its own axes

  /// A motion of the parent, at this link's origin and in its axes.
  [[nodiscard]] Spatial inherit(const Spatial& motion) const;
};

struct Pose {
  int link = 0;
  Vec3 p_WF, w_WF;
  Mat3 R_WF = algebra::identity();
  /// Where the frame ends in a constant shift: that shift, in its axes, and where it starts. A further shift joins it,
  /// so a joint far from the drawing's origin costs neither operations nor digits.
  Vec3 shift = {}, p_WA = {};

  /// Where a point is that is given in the frame's axes.
  [[nodiscard]] Vec3 point(const Vec3& local) const { return p_WA + R_WF * (shift + local); }
};

struct Resolution {
  Purpose purpose = Purpose::reading;  ///< for computing, parameters are put in as numbers, and fold away
  bool invent_values = false;          ///< for computing, give arbitrary values to parameters that have none
  bool keep_state_rates = false;       ///< leave z' as it is, and do not put in its ode
  int varied = 0;                      ///< for computing, the first so many parameters stay symbols all the same
  bool write_out_functions = false;    ///< for reading, put in each function's definition all the same
  bool released = false;               ///< some joints have been given all freedoms, to find their reactions
};

class Kinematics {
 public:
  /// `totals` resolves what takes mass and loads to know: the system's totals, reactions and operations.
  Kinematics(const model::Model& model, Resolution resolution, std::function<Expr(Expr)> totals);
  Kinematics(const Kinematics& other, std::function<Expr(Expr)> totals);
  Kinematics(const Kinematics&) = delete;
  Kinematics& operator=(const Kinematics&) = delete;
  ~Kinematics() = default;

  /// The expression with no waiting symbol left.
  Expr resolve(Expr e) { return resolve_(e); }
  /// The same, with an error at `span` if `what` reads a symbol of any tier but the `allowed` ones and parameters.
  Expr resolve(Expr e, algebra::Tiers allowed, text::Span span, const std::string& what);

  /// The total time derivative of a resolved expression, or of each entry of a vector.
  Expr rate(Expr e) { return rate_(e); }
  template <class Container>
  Container rates(const Container& values) {
    return algebra::each(rate_, values);
  }
  /// The variation of positions under the virtual displacement δπ = direction, time and velocities held.
  Derivative variation(const Exprs& direction);
  /// ∂f/∂π for each velocity.
  Exprs position_gradient(Expr f);
  /// d/dt ∂f/∂v − ∂f/∂π for each velocity, with the term w × ∂f/∂w for an attitude.
  Exprs euler_operator(Expr f) { return euler_operator(f, model_.velocities); }
  /// The same for some of them, in order and with all three of any attitude. Its cost is in keeping with their number.
  Exprs euler_operator(Expr f, const Exprs& velocities);

  /// Adds a link at a point of a frame, with that frame's axes; unless there is one already.
  int link_at(const Pose& pose, const Vec3& point);
  [[nodiscard]] bool is_released() const { return resolution_.released; }
  [[nodiscard]] const std::vector<Link>& links() const { return links_; }
  [[nodiscard]] const Pose& pose(int frame) const { return poses_[frame]; }
  /// The resolved turns that the model spelled out as matrices, with their frames.
  [[nodiscard]] const std::vector<std::pair<int, Mat3>>& matrices() const { return matrices_; }

 private:
  /// ∂f/∂by. Throws if f reads what may change with `by` in a way that its formula does not show.
  Expr partial(Expr f, Expr by);
  void resolve_parameters();
  Expr rate_of(Expr symbol);
  Expr rewrite(Expr e);
  Expr parameter(Expr symbol);
  Expr defined(Expr call);
  Expr meaning(Expr symbol);
  void add_frame(int index);
  int add_link(Link link);

  const model::Model& model_;
  Resolution resolution_;
  std::function<Expr(Expr)> totals_;
  algebra::Rewriter resolve_{[this](Expr e) { return rewrite(e); }};
  Derivative rate_{[this](Expr symbol) { return rate_of(symbol); },
                   {algebra::all_tiers & ~algebra::tiers(algebra::Tier::parameter)}};
  std::set<Expr> in_progress_;
  std::vector<Link> links_;
  std::vector<Pose> poses_;
  /// Each frame's R_WF as a matrix times a last turn, which a child's turn about the same axis joins.
  std::vector<std::pair<Mat3, model::Rotation>> last_turns_;
  std::vector<std::pair<int, Mat3>> matrices_;
  Exprs position_rates_;
};

}  // namespace appell::mechanics

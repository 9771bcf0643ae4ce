#include "language/beams.h"

#include <fmt/core.h>

#include <cmath>

#include "language/element_rod.h"

namespace appell::language {
namespace {

using namespace algebra;
constexpr int max_loaded_sections = 32;

/// The shapes depend on the sections that are loaded, so they wait for the end of the model.
class ModalBeam : public BeamBody {
 public:
  ModalBeam(const Statement& statement, const Keys& keys, Scope& scope, model::Model& model,
            std::set<std::string>& frozen)
      : BeamBody(statement, keys, scope, model, frozen),
        modes_(count(keys, "modes", 4, 1, flexible::max_rod_polynomials)) {
    add_coordinates(isize(strains_) * modes_);
  }

 private:
  void reduce(const Loaded& loaded) override {
    flexible::Rod rod(strains_, use_of(loaded));
    add_coordinates(isize(rod.kinds));
    beam_ = std::make_shared<flexible::Beam>(std::move(rod), length_, rigidities_, eta_);
    model::Flexible body = beam_->body(density_, polar_, preload(loaded));
    body.axis = [beam = beam_, length = length_](double share) {
      return Vec3{real(share) * length, 0, 0} + beam->deformation_at(share).position;
    };
    add_body(std::move(body), beam_->masses(density_, polar_), beam_->stiffnesses());
    for (const auto& [s, member] : sections_) place_section(s, member.index);

    const auto [turns, stretches] = beam_->turns_and_stretches();
    Exprs squares;
    for (const Vec3& turn : turns) squares.push_back(dot(turn, turn));
    limit_deformation(squares, each([](Expr stretch) { return stretch * stretch; }, stretches),
                      "give it 'elements' in place of 'modes', as in elements = 20, and it may bend without bound");
  }

  flexible::RodUse use_of(const Loaded& loaded) {
    flexible::RodUse use{
        modes_, 0, {}, stands_still(model_, frame) && !has_loaded_member(loaded), !model_.gravity.empty()};
    std::set<double> fixed;
    for (const auto& [s, member] : sections_) {
      if (!loaded.frames[member.index]) continue;
      use.cantilever = false;
      if (const std::optional<double> share = flexible::fixed_share(s, length_)) {
        if (*share <= 0 || *share >= 1 || !fixed.insert(*share).second) continue;
        use.places.push_back(*share);
      } else if (!moves(s) && !strains_.empty()) {
        const std::optional<double> value = frozen_value(s / length_);
        if (!value) continue;  // a model that lacks the number gives only formulas
        if (std::isfinite(*value)) use.places.push_back(*value);
      }
      ++use.sections;
    }
    if (strains_.empty()) return {};
    if (use.sections <= max_loaded_sections) return use;
    throw Error(fmt::format("'{}' is past the limit of {} loaded sections", name, max_loaded_sections),
                "make it a chain of shorter beams");
  }

  flexible::Preload preload(const Loaded& loaded) {
    Members& members = scope_.members();
    const Mat3 R_BW = transpose(members.axes(frame));
    Expr pull;
    for (const auto& [s, member] : sections_) {
      if (loaded.frames[member.index])
        pull -= s / length_ * dot(R_BW[0], std::get<Vec3>(members.get(member, "reaction")));
    }
    return {pull, apparent_gravity()[0], R_BW * members.omega(frame)};
  }

  void place_section(Expr s, int member) override {
    flexible::Placement placement = beam_->deformation(s);
    placement.position[0] = s + placement.position[0];
    place(member, placement);
  }

  [[nodiscard]] Vec3 deflection() const override { return beam_->deformation_at(1).position; }

  int modes_;
  std::shared_ptr<const flexible::Beam> beam_;
};

}  // namespace

std::unique_ptr<Body> read_beam(const Statement& statement, Scope& scope, model::Model& model,
                                std::set<std::string>& frozen) {
  const Keys keys(statement,
                  {"parent", "at", "rotate", "length", "density", "EA", "EIy", "EIz", "GJ", "polar", "modes",
                   "elements", "damping"},
                  scope, model);
  if (!keys.has("elements")) return std::make_unique<ModalBeam>(statement, keys, scope, model, frozen);
  if (!keys.has("modes")) return std::make_unique<ElementRod>(statement, keys, scope, model, frozen);
  throw model.sources.error(keys.syntax("modes").span, "a beam has 'modes' or 'elements', and not both",
                            "keep 'modes' if it bends only a little, and else 'elements'");
}

}  // namespace appell::language

// The part of a model that is built of joints. Its bodies are given in the coordinates of one drawing, so their origins
// tell nothing. Each rigid piece is drawn from its shapes, and from the points at which it is held or has mass.
#pragma once

#include "api/scene_survey.h"

namespace appell::drawing {

/// Clears `has_origin` of the frames that have only the drawing's.
void mark_drawing_origins(Survey& survey);

class Linkage {
 public:
  explicit Linkage(Survey& survey);

  /// Whether a joint carries the rigid piece that this frame is part of.
  [[nodiscard]] bool carries(int frame) const { return pieces_.contains(roots_[frame]); }
  /// Whether the frame only serves a joint, and stands for no point of it.
  [[nodiscard]] bool is_auxiliary(int frame) const { return auxiliary_.contains(frame); }
  /// Has the piece of the carrier reach to the origin of a frame.
  void reach(int carrier, int frame);
  /// Adds the bars of each piece, and a fixed pivot where a joint stands on the ground.
  void draw();

 private:
  /// All points are in the world, at the start.
  struct Piece {
    int body = 0;  ///< the frame that its bars are drawn in
    Points joints, others;
    std::vector<const Scene::Shape*> shapes;
  };

  void add_sides();
  void draw(const Piece& piece);

  Survey& survey_;
  std::vector<int> roots_;  // of each frame, the first of those that are one rigid piece with it
  std::map<int, Piece> pieces_;
  std::set<int> auxiliary_;
};

}  // namespace appell::drawing

// Random planar mechanisms with loops, events and servos, written so that their units and their origin can be set.
#pragma once

#include <fmt/format.h>

#include <cmath>
#include <random>
#include <string>
#include <vector>

namespace appell::test {

/// The numbers that a metre, a kilogram and a second are written as, and where the mechanism stands, in metres.
struct Units {
  double length = 1, mass = 1, time = 1, origin = 0;

  /// For `LoadOptions::set`.
  [[nodiscard]] std::vector<std::string> settings() const {
    return {fmt::format("L={}", length), fmt::format("M={}", mass), fmt::format("T={}", time),
            fmt::format("far={}", origin)};
  }
};

/// Each unit within 1e12 of 1. Every other seed also moves the origin by 1e6 lengths.
inline Units random_units(int seed) {
  std::mt19937 random(seed);
  const auto unit = [&] { return std::pow(10.0, static_cast<double>(random() % 2401) / 100 - 12); };
  return {unit(), unit(), unit(), seed % 2 == 0 ? 0 : 1e6};
}

/// A chain that hangs from a pivot or from a cart, with links on hinges, on slides, and on rods between Cartesian
/// coordinates. By the seed it has a loop, a servo on the cart, and a floor to bounce on.
///
/// Its parameters L, M, T and `far` are those of `Units`. Coordinates whose names start with x, y or s are lengths, and
/// those with x or y are measured from the origin; those with a are angles. Every output is a pure number, the same in
/// all units. All coordinates are guesses; `moving` gives them rates.
class RandomModel {
 public:
  explicit RandomModel(int seed, bool moving = true) : random_(seed), moving_(moving) {
    text = "param L = 1, M = 1, T = 1, far = 0\nparam X = far*L, Y = -0.7*far*L, N = M*L/T^2\n";
    text += "gravity [0, -9.81*L/T^2]\n";
    add_base();
    const int links = 1 + pick(3);
    for (int i = 1; i <= links; ++i) add_link(i);
    if (links > 1 && pick(2) == 0) add_loop(links);
    if (pick(2) == 0) {
      text += fmt::format("event floor(when = P{}.origin.y - Y - ({:.3f})*L, action = bounce(0.8))\n", links, y_ - 0.3);
    }
    text += fmt::format("output across = (P{0}.origin.x - X)/L, up = (P{0}.origin.y - Y)/L\n", links);
  }

  std::string text;
  std::vector<std::string> coordinates;

  /// The unit of a coordinate or of a derivative of one.
  static double unit_of(const std::string& name, const Units& units) {
    const auto primes = static_cast<double>(name.size() - 1 - name.find_last_not_of('\''));
    return (name[0] == 'a' ? 1 : units.length) / std::pow(units.time, primes);
  }

  /// Its value in metres and seconds, from the mechanism's own place.
  static double in_si(const std::string& name, double value, const Units& units) {
    const double share = name.back() == '\'' ? 0 : name[0] == 'x' ? 1 : name[0] == 'y' ? -0.7 : 0;
    return (value - share * units.origin * units.length) / unit_of(name, units);
  }

 private:
  int pick(unsigned count) { return static_cast<int>(random_() % count); }
  double between(double low, double high) { return low + (high - low) * pick(1001) / 1000; }

  void add_coordinate(const std::string& name, const std::string& guess) {
    coordinates.push_back(name);
    text += fmt::format("coord {} ~ {}\n", name, guess);
    const double rate = between(-1, 1);
    if (moving_) text += fmt::format("initial {}' ~ {:.3f}{}/T\n", name, rate, name[0] == 'a' ? "" : "*L");
  }

  void add_base() {
    const int kind = pick(3);
    if (kind == 0) {
      text += "frame P0(at = [X, Y])\n";
      return;
    }
    add_coordinate("x0", "X + 0.1*L");
    text += fmt::format("particle P0(mass = {:.3f}*M, at = [x0, Y])\n", between(1, 3));
    if (kind == 1) {
      text += fmt::format("potential {:.3f}*N/L*(x0 - X)^2/2\n", between(20, 60));
      return;
    }
    text += "input F\nforce(on = x0, value = F)\noutput push = F/N\n";
    text += "servo drive(hold = x0 - X - 0.05*L, by = F, erugin = -5*x0'/T - 6*(x0 - X - 0.05*L)/T^2)\n";
  }

  void add_link(int i) {
    const double length = between(0.5, 1.5), angle = between(-0.6, 0.6), mass = between(0.5, 2);
    x_ += length * std::sin(angle);
    y_ -= length * std::cos(angle);
    const int kind = pick(4);
    if (kind < 2) {
      add_coordinate(fmt::format("a{}", i), fmt::format("{:.3f}", angle));
      std::string reach = fmt::format("{:.3f}*L", length);
      if (kind == 1) {
        add_coordinate(fmt::format("s{}", i), reach);
        text += fmt::format("potential {:.3f}*N/L*(s{} - {})^2/2\n", between(200, 600), i, reach);
        reach = fmt::format("s{}", i);
      }
      text += fmt::format(
          "body B{0}(at = P{1}.origin, rotate = rotz(a{0}), mass = {2:.3f}*M, com = [0, -0.4*L], inertia = "
          "0.1*M*L^2)\nparticle P{0}(parent = B{0}, mass = 0.3*M, at = [0, -{3}])\n",
          i, i - 1, mass, reach);
      if (pick(2) == 0) text += fmt::format("dissipation {:.3f}*N*L*T*a{}'^2/2\n", between(0.1, 1), i);
      return;
    }
    add_coordinate(fmt::format("x{}", i), fmt::format("X + ({:.2f})*L", x_));
    add_coordinate(fmt::format("y{}", i), fmt::format("Y + ({:.2f})*L", y_));
    text += fmt::format("particle P{0}(mass = {1:.3f}*M, at = [x{0}, y{0}])\n", i, mass);
    if (kind == 2) {
      text += fmt::format("constraint rod{0}: norm(P{0}.origin - P{1}.origin)^2 = ({2:.3f}*L)^2\n", i, i - 1, length);
      text += fmt::format("output pull{0} = rod{0}.multiplier*L/N\n", i);
    } else {
      text += fmt::format("spring(from = P{}, to = P{}, stiffness = {:.3f}*N/L, length = {:.3f}*L)\n", i - 1, i,
                          between(200, 600), length);
    }
  }

  /// Ties the last point to the ground, by a rod or by a rail.
  void add_loop(int last) {
    if (pick(2) == 0) {
      text += fmt::format("constraint loop: P{}.origin.x = X + ({:.2f})*L\n", last, x_);
    } else {
      text += fmt::format("frame post(at = [X + ({:.2f})*L, Y + ({:.2f})*L])\n", x_ + 1.2, y_ + 0.5);
      text += fmt::format("constraint loop: norm(P{}.origin - post.origin) = 1.3*L\n", last);
    }
    text += "output tie = loop.multiplier/N\n";
  }

  std::mt19937 random_;
  bool moving_;
  double x_ = 0, y_ = 0;  // of the last point, in metres
};

}  // namespace appell::test

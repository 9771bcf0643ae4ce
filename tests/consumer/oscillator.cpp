#include <appell/appell.h>

#include <cmath>
#include <iostream>

int main() {
  const char* text = "param k = 1\ncoord x = 1\nkinetic x'^2/2\npotential k*x^2/2\n";
  try {
    appell::Model model = appell::Model::parse(text, "oscillator", {.set = {"k=4"}});
    std::cout << appell::to_text(model.derive({.method = "lagrange"}));
    const double x = model.simulate({.until = 1, .tolerance = 1e-10})["x"].back();
    return std::abs(x - std::cos(2.0)) < 1e-8 ? 0 : 1;
  } catch (const appell::Error& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}

#include "api/formula_printer.h"

#include <fmt/core.h>

namespace appell {

using namespace algebra;

FormulaPrinter::FormulaPrinter(Model::Data& data, const std::string& at)
    : data_(data),
      had_decimals_(data.graph.has_decimals),
      at_(at.empty() ? std::map<Expr, Expr>() : data.reader->values_at(at)),
      put_(at_) {
  const model::Model& model = data.reader->model();
  for (const model::Assumption& given : model.assumptions)
    assumptions.add(model.sources.at(given.span, [&] { return data.symbolic().kinematics.resolve(given.gap); }),
                    given.strict);
  for (const model::Servo& servo : model.servos) {
    if (servo.effort) efforts_[servo.by] = data.symbolic().kinematics.resolve(*servo.effort);
  }
}

/// The decimals of one command's options do not change what the next prints.
FormulaPrinter::~FormulaPrinter() { data_.graph.has_decimals = had_decimals_; }

Expr FormulaPrinter::finished(Expr e) {
  const Expr plain = assumptions(plain_angles_(efforts_.empty() ? e : Rewriter(efforts_)(e)));
  return at_.empty() ? plain : assumptions(plain_angles_(put_(plain)));
}

Exprs FormulaPrinter::shortest(const ExprMatrix& forms) {
  Exprs best = forms[0];
  ZeroTest is_zero;
  const auto size_of = [&](Expr e) {
    const Formula formula = closed_forms({finished(e)})[0];
    return formula ? formula->size : std::numeric_limits<int>::max();
  };
  for (int i = 0; i < isize(best); ++i) {
    Exprs rivals;
    for (const Exprs& form : forms) {
      if (!contains(rivals, form[i])) rivals.push_back(form[i]);
    }
    std::vector<int> sizes(rivals.size());
    if (std::ranges::any_of(rivals, std::ref(is_zero))) rivals = {0};
    if (rivals.size() > 1) std::ranges::transform(rivals, sizes.begin(), size_of);
    best[i] = rivals[std::ranges::min_element(sizes) - sizes.begin()];
  }
  return best;
}

void FormulaPrinter::note_idle_settings() const {
  const std::vector<std::string>& names = data_.reader->started();
  if (names.empty() || !at_.empty()) return;
  data_.notify(
      fmt::format("note: --set gives {} an initial value, which these formulas do not read. To put a value into them, "
                  "write --at \"{}=…\"",
                  text::listed(names), names[0]));
}

void FormulaPrinter::print_starts_as_written() {
  data_.graph.has_decimals = data_.graph.has_decimals || data_.reader->starts_at_decimals();
}

std::vector<NamedPart> FormulaPrinter::named_parts() {
  mechanics::System& system = data_.symbolic();
  const model::Model& model = system.model;
  std::vector<NamedPart> parts;
  for (const model::Quantity& let : model.lets) {
    for (int i = 0; i < isize(let.values); ++i) {
      try {
        parts.push_back({let.values.size() == 1 ? let.name : let.name + "." + "xyz"[i],
                         finished(system.kinematics.resolve(let.values[i])), true});
      } catch (const Error&) {
        break;  // it is in no formula
      }
    }
  }
  const auto add_vector = [&](const std::string& stem, const Vec3& vector) {
    for (int i = 0; i < 3; ++i)
      parts.push_back({free_name(model, fmt::format("{}[{}]", stem, i + 1)), assumptions(vector[i]), false});
  };
  for (int frame = 1; frame < isize(model.frames); ++frame) {
    const std::string& name = model.frames[frame].name;
    const mechanics::Pose& pose = system.kinematics.pose(frame);
    const auto& [v, w] = system.kinematics.links()[pose.link].velocity;
    for (int i = 0; i < 3; ++i) add_vector(fmt::format("R_{}[{}]", name, i + 1), pose.R_WF[i]);
    add_vector("r_" + name, pose.p_WF);
    add_vector("omega_" + name, w);
    add_vector("v_" + name, v);
    add_vector("alpha_" + name, system.kinematics.rates(w));
    add_vector("dv_" + name, system.kinematics.rates(v));
    add_vector("omegaW_" + name, pose.w_WF);
    add_vector("vW_" + name, system.kinematics.rates(pose.p_WF));
  }
  return parts;
}

void FormulaPrinter::add(std::vector<Statement>& place, const std::vector<std::pair<std::string, Exprs>>& values) {
  place.resize(values.size());
  for (int i = 0; i < isize(values); ++i) {
    place[i].name = printed_name(values[i].first);
    add(place[i].value, values[i].second);
  }
}

void FormulaPrinter::add(std::vector<Statement>& place, const std::vector<std::pair<Expr, Expr>>& pairs) {
  std::vector<std::pair<std::string, Exprs>> values;
  values.reserve(pairs.size());
  for (const auto& [symbol, value] : pairs) values.emplace_back(symbol.symbol().text(), Exprs{value});
  add(place, values);
}

void FormulaPrinter::add(std::vector<Step>& place, const mechanics::WorkedSteps& worked) {
  place.reserve(worked.steps().size());
  for (const mechanics::Step& step : worked.steps()) {
    if (step.lines.empty()) continue;
    std::vector<Statement>& lines =
        place.emplace_back(Step{step.title, std::vector<Statement>(step.lines.size())}).lines;
    for (int i = 0; i < isize(lines); ++i) {
      lines[i].name = {step.lines[i].label.text, step.lines[i].label.latex};
      add(lines[i].value, step.lines[i].values);
    }
  }
}

void FormulaPrinter::add(Expression& place, Expr value) {
  places_.push_back(&place);
  values_.push_back(value);
}

void FormulaPrinter::add(std::vector<Expression>& place, const Exprs& values) {
  place.resize(values.size());
  for (int i = 0; i < isize(values); ++i) add(place[i], values[i]);
}

void FormulaPrinter::add(Array& place, Array::Shape shape, const ExprMatrix& rows) {
  place.shape = shape;
  place.rows.resize(rows.size());
  for (int i = 0; i < isize(rows); ++i) add(place.rows[i], rows[i]);
}

void FormulaPrinter::add(Array& place, const Exprs& values) {
  add(place, values.size() == 1 ? Array::Shape::scalar : Array::Shape::vector, {values});
}

std::vector<Statement> FormulaPrinter::run() {
  const Readable readable =
      make_readable(each([this](Expr e) { return finished(e); }, values_), [this] { return named_parts(); });
  for (int i = 0; i < isize(places_); ++i) *places_[i] = printed(readable.formulas[i]);
  std::vector<Statement> definitions;
  definitions.reserve(readable.definitions.size());
  for (const auto& [name, formula] : readable.definitions)
    definitions.push_back({printed_name(name), {Array::Shape::scalar, {{printed(formula)}}}});
  return definitions;
}

Expression printed(const Formula& formula) { return {to_text(formula), to_latex(formula)}; }

Expression printed_name(const std::string& name) { return {name, name_to_latex(name)}; }

}  // namespace appell

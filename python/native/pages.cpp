#include "appell/page.h"
#include "bindings.h"

namespace appell::python {

void bind_pages(nb::class_<Session>& session) {
  using namespace nb::literals;
  session.def(
      "simulation_page",
      [](Session& s, double until, std::optional<double> every, std::optional<double> tolerance,
         const Numeric& numeric) {
        return to_bytes(s.run([=](Model& m, const Stop& stop) {
          return simulation_page(m, {until, every, tolerance, numeric_of(numeric), [&](double) { return !stop; }}).html;
        }));
      },
      "until"_a, "every"_a.none(), "tol"_a.none(), "numeric"_a);
  session.def("derivation_page", [](Session& s, const Deriving& options) {
    return to_bytes(s.run([=](Model& m, const Stop&) { return derivation_page(m, derive_options_of(options)); }));
  });
  session.def("linearization_page", [](Session& s, bool at_rest, const Numeric& numeric) {
    return to_bytes(s.run([=](Model& m, const Stop&) {
      return linearization_page(m, {at_rest, numeric_of(numeric)});
    }));
  });
  session.def("root_locus_page", [](Session& s, const Span& span, bool at_rest, const Numeric& numeric) {
    return to_bytes(s.run([=](Model& m, const Stop&) {
      return root_locus_page(m, m.root_locus(range_of(span), {at_rest, numeric_of(numeric)}));
    }));
  });
  session.def("sweep_page", [](Session& s, const Names& names, nb::handle columns, const Names& status, double until) {
    SweepTable table{names, to_rows(columns), status, {}};
    table.summary.finished = true;
    return to_bytes(
        s.run([table = std::move(table), until](Model& m, const Stop&) { return sweep_page(m, table, until); }));
  });
}

}  // namespace appell::python

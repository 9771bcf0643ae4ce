// The class appell.Functions: a model's compiled functions, on NumPy's arrays.
#include "appell/functions.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>

#include "bindings.h"

namespace appell::python {
namespace {

using Kind = Functions::Kind;

/// An argument, as one vector for all states, or as a column for each of `count`.
Strided<const double> vectors(const Buffer& given, const char* name, const Names& entries, std::optional<Index> count) {
  const bool fits = given.dimensions() > 0 && given.size(0) == std::ssize(entries);
  if (fits && given.dimensions() == 1) return {given.data(), given.stride(0), 0};
  if (fits && given.dimensions() == 2 && given.size(1) == count)
    return {given.data(), given.stride(0), given.stride(1)};
  std::vector<Index> shape(given.dimensions());
  for (int axis = 0; axis < given.dimensions(); ++axis) shape[axis] = given.size(axis);
  throw Error(fmt::format("{} has the shape ({})", name, fmt::join(shape, ", ")),
              fmt::format("give {} numbers, for [{}]; a batch has a column for each state", entries.size(),
                          fmt::join(entries, ", ")));
}

std::vector<int> whole_numbers(nb::handle given) {
  const Buffer buffer(given);
  if (buffer.dimensions() != 1)
    throw Error("the contacts' states are no list", "give one number for each of contact_names");
  std::vector<int> numbers(buffer.size(0));
  constexpr double no_state = 9;
  for (Index i = 0; i < std::ssize(numbers); ++i) {
    const double value = buffer.data()[i * buffer.stride(0)];
    numbers[i] = static_cast<int>(std::abs(value) < no_state && value == std::floor(value) ? value : no_state);
  }
  return numbers;
}

class Compiled {
 public:
  Compiled(Functions&& functions, std::shared_ptr<Notes> notes)
      : shared_(std::make_shared<Shared>(std::move(functions))), notes_(std::move(notes)) {}

  [[nodiscard]] const Functions& functions() const { return shared_->functions; }

  nb::object call(Kind kind, nb::handle t, nb::handle y, nb::handle u = nb::none(), nb::handle a = {},
                  nb::handle contacts = nb::none()) {
    const Functions& f = functions();
    const Buffer states(y);
    const std::optional<Index> count = states.dimensions() == 2 ? std::optional(states.size(1)) : std::nullopt;
    Functions::Arguments given{.y = vectors(states, "y", f.states, count), .batch = count.has_value()};
    double time = 0;
    std::optional<Buffer> times, inputs, accelerations;
    if (nb::isinstance<nb::float_>(t) || nb::isinstance<nb::int_>(t)) {
      time = nb::cast<double>(t);
      given.t = {&time, 0, 0};
    } else if (times.emplace(t).dimensions() == 0 || (times->dimensions() == 1 && times->size(0) == count)) {
      given.t = {times->data(), 0, times->dimensions() == 0 ? 0 : times->stride(0)};
    } else {
      throw Error("t has the wrong shape", "give one time, or one for each state of a batch");
    }
    if (!u.is_none()) given.u = vectors(inputs.emplace(u), "u", f.inputs, count);
    if (a.is_valid()) given.a = vectors(accelerations.emplace(a), "a", f.velocities, count);
    const std::vector<int> states_of_contacts = contacts.is_none() ? std::vector<int>() : whole_numbers(contacts);
    given.contacts = states_of_contacts;
    prepare(kind, given.u.data != nullptr);

    nb::object result = allocate(kind, count);
    const Buffer buffer(result);
    const Strided<double> results{buffer.data(), count.value_or(1), 1};
    // One state keeps the GIL, since releasing it would cost more than the work.
    if (std::unique_lock lock(shared_->mutex, std::try_to_lock); lock && !count) {
      shared_->functions.evaluate(kind, given, results);
    } else {
      lock = {};
      in_blocks(kind, given, results, count.value_or(1));
    }
    if (kind == Kind::outputs) nb::module_::import_("appell.errors").attr("tell")(notes_->take());
    return result;
  }

  nb::tuple reset(double t, nb::handle y) {
    const Buffer buffer(y);
    const Strided<const double> given = vectors(buffer, "y", functions().states, std::nullopt);
    std::vector<double> after(functions().states.size());
    for (Index i = 0; i < std::ssize(after); ++i) after[i] = given(i, 0);
    const std::vector<int> contacts = [&] {
      const nb::gil_scoped_release release;
      const std::scoped_lock lock(shared_->mutex);
      return shared_->functions.reset(t, after);
    }();
    nb::module_::import_("appell.errors").attr("tell")(notes_->take());
    return nb::make_tuple(to_array({after})[nb::int_(0)], contacts);
  }

 private:
  struct Shared {
    explicit Shared(Functions&& functions) : functions(std::move(functions)) {}
    Functions functions;
    std::mutex mutex;
  };

  void prepare(Kind kind, bool with_inputs) {
    bool& ready = ready_.at(static_cast<int>(kind)).at(with_inputs ? 1 : 0);
    if (ready) return;
    interruptibly([shared = shared_, kind, with_inputs](const Stop&) {
      const std::scoped_lock lock(shared->mutex);
      shared->functions.prepare(kind, with_inputs);
    });
    ready = true;
  }

  [[nodiscard]] nb::object allocate(Kind kind, std::optional<Index> count) const {
    const Functions& f = functions();
    const bool by_velocity = kind == Kind::mass_matrix || kind == Kind::inverse_dynamics;
    const std::size_t n = (by_velocity                ? f.velocities
                           : kind == Kind::outputs    ? f.outputs
                           : kind == Kind::conditions ? f.contacts
                                                      : f.states)
                              .size();
    if (kind != Kind::jacobian && kind != Kind::mass_matrix)
      return count ? empty_(nb::make_tuple(n, *count)) : empty_(n);
    return empty_(count ? nb::make_tuple(n, n, *count) : nb::make_tuple(n, n));
  }

  /// Without the GIL, which it takes back now and then to look for Ctrl-C.
  void in_blocks(Kind kind, const Functions::Arguments& given, Strided<double> results, Index count) {
    constexpr Index block = 64;
    for (Index first = 0; first < count;) {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      const nb::gil_scoped_release release;
      const std::scoped_lock lock(shared_->mutex);
      for (const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(30);
           first < count && std::chrono::steady_clock::now() < end;) {
        shared_->functions.evaluate(kind, given, results, first, std::min(block, count - first));
        first += block;
      }
    }
  }

  std::shared_ptr<Shared> shared_;
  std::shared_ptr<Notes> notes_;
  std::array<std::array<bool, 2>, 7> ready_{};  // for each kind, without inputs and with them
  nb::object empty_ = nb::module_::import_("numpy").attr("empty");
};

}  // namespace

void bind_functions(nb::module_& module, nb::class_<Session>& session) {
  using namespace nb::literals;
  using Any = nb::handle;
  nb::class_<Compiled> type(module, "Functions",
                            "A model's compiled functions. A batch has its states along the last axis.");
  for (const auto& [name, kind, help] :
       {std::tuple("rhs", Kind::rhs,
                   "dy/dt, or NaN where t is not 0 and there is no value. With u, those values replace the model's own "
                   "inputs."),
        std::tuple("jacobian", Kind::jacobian, "The exact derivative of `rhs` by y. With u, the inputs are held."),
        std::tuple("mass_matrix", Kind::mass_matrix, "The mass matrix, in the order of `velocity_names`.")}) {
    type.def(
        name,
        [which = kind](Compiled& c, Any t, Any y, Any u, Any contacts) { return c.call(which, t, y, u, {}, contacts); },
        "t"_a, "y"_a, "u"_a.none() = nb::none(), "contacts"_a.none() = nb::none(), help);
  }
  type.def(
          "inverse_dynamics",
          [](Compiled& c, Any t, Any y, Any a, Any u) { return c.call(Kind::inverse_dynamics, t, y, u, a); }, "t"_a,
          "y"_a, "a"_a, "u"_a.none() = nb::none(),
          "The generalized forces that must be added to the model's loads for the accelerations a.")
      .def(
          "outputs",
          [](Compiled& c, Any t, Any y, Any contacts) { return c.call(Kind::outputs, t, y, nb::none(), {}, contacts); },
          "t"_a, "y"_a, "contacts"_a.none() = nb::none(), "The values of `output_names`.")
      .def(
          "project",
          [](Compiled& c, Any t, Any y, Any contacts) { return c.call(Kind::project, t, y, nb::none(), {}, contacts); },
          "t"_a, "y"_a, "contacts"_a.none() = nb::none(), "y, moved onto the constraints.")
      .def(
          "conditions",
          [](Compiled& c, Any t, Any y, Any contacts) {
            return c.call(Kind::conditions, t, y, nb::none(), {}, contacts);
          },
          "t"_a, "y"_a, "contacts"_a, "For each of `contact_names`, a value that falls below 0 where its state ends.")
      .def("reset", &Compiled::reset, "t"_a, "y"_a,
           "y after any impact, and the states of the contacts. Call it at t = 0, and wherever a state has ended.")
      .def_prop_ro(
          "contact_names", [](Compiled& c) { return c.functions().contacts; },
          "The points of contact. The state of each is 0 if it is open, 1 or -1 if it slides that way, and 2 if it "
          "sticks.")
      .def_prop_ro(
          "y0", [](Compiled& c) { return nb::object(to_array({c.functions().start})[nb::int_(0)]); },
          "The assembled initial state.")
      .def_prop_ro(
          "state_names", [](Compiled& c) { return c.functions().states; }, "The entries of y.")
      .def_prop_ro(
          "input_names", [](Compiled& c) { return c.functions().inputs; }, "The entries of u.")
      .def_prop_ro(
          "velocity_names", [](Compiled& c) { return c.functions().velocities; }, "The velocities, whose rates are a.")
      .def_prop_ro(
          "output_names", [](Compiled& c) { return c.functions().outputs; }, "The columns of `simulate`, without t.");
  session.def("compile", [](Session& s, const Numeric& numeric) {
    return Compiled(s.run([=](Model& m, const Stop&) { return Functions(m, numeric_of(numeric)); }), s.notes);
  });
}

}  // namespace appell::python

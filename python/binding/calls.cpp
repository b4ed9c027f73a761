// Long calls: their progress, their notes, and Ctrl-C.
#include "python/binding/binding.hpp"

namespace vqmorph::python {

void run_observed(nb::handle listener, const std::function<void(const Observer&)>& work) {
  std::optional<nb::python_error> raised;
  const auto in_python = [&](const auto& call) {
    const nb::gil_scoped_acquire gil;
    try {
      if (!raised) {
        call();
      }
    } catch (nb::python_error& error) {
      raised.emplace(std::move(error));
    }
  };
  const Observer observer{
      .on_progress =
          [&](const Progress& now) {
            in_python(
                [&] { listener.attr("progress")(now.task, now.done, now.total, now.detail); });
          },
      .on_note =
          [&](const std::string& line) {
            in_python([&] { listener.attr("note")(as_text(line)); });
          },
      .cancelled =
          [&] {
            in_python([] {
              if (PyErr_CheckSignals() != 0) {
                throw nb::python_error();
              }
            });
            return raised.has_value();
          }};
  try {
    const nb::gil_scoped_release no_gil;
    work(observer);
  } catch (const Cancelled&) {  // NOLINT(bugprone-empty-catch): what asked for it follows.
  }
  if (raised) {
    throw nb::python_error(std::move(*raised));
  }
}

}  // namespace vqmorph::python

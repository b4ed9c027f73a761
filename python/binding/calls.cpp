// Long calls: their progress, their notes, Ctrl-C, and the interpreter's exit.
#include <pthread.h>

#include <thread>

#include "python/binding/binding.hpp"

namespace vqmorph::python {
namespace {

/// The GIL guards these.
int calls_in_progress = 0;
std::optional<std::thread::id> exiting_thread;

/// The calls of a forked child's other threads will never end.
const int kForkHandler = pthread_atfork(nullptr, nullptr, [] { calls_in_progress = 0; });

/// SystemExit ends a thread in silence.
void stop_if_exiting() {
  if (exiting_thread && exiting_thread != std::this_thread::get_id()) {
    PyErr_SetNone(PyExc_SystemExit);
    throw nb::python_error();
  }
}

}  // namespace

WithoutGil::WithoutGil() : state_((stop_if_exiting(), ++calls_in_progress, PyEval_SaveThread())) {}

WithoutGil::~WithoutGil() {
  restore_waiting();
  PyEval_RestoreThread(state_);
  --calls_in_progress;
}

void end_calls() {
  exiting_thread = std::this_thread::get_id();
  while (calls_in_progress > 0) {
    const nb::gil_scoped_release no_gil;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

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
              stop_if_exiting();
              if (PyErr_CheckSignals() != 0) {
                throw nb::python_error();
              }
            });
            return raised.has_value();
          }};
  try {
    const WithoutGil no_gil;
    work(observer);
  } catch (const Cancelled&) {  // NOLINT(bugprone-empty-catch): what asked for it follows.
  }
  if (raised) {
    throw nb::python_error(std::move(*raised));
  }
}

}  // namespace vqmorph::python

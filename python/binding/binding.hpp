// The extension module vqmorph._core. It only carries values across; _core.pyi lists what it has.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <optional>

#include "base/code_matrix.hpp"
#include "base/observer.hpp"
#include "explore/descriptors.hpp"

namespace vqmorph::python {

namespace nb = nanobind;

template <class T, class... More>
using Given = nb::ndarray<const T, nb::c_contig, nb::device::cpu, More...>;

/// It takes over the values, with no copy.
template <class T>
nb::object as_array(std::vector<T> values, std::initializer_list<std::size_t> shape) {
  auto* owned = new std::vector<T>(std::move(values));
  const nb::capsule owner(owned,
                          [](void* all) noexcept { delete static_cast<std::vector<T>*>(all); });
  return nb::cast(nb::ndarray<nb::numpy, T>(owned->data(), shape, owner));
}

/// A file's name or an id need not be valid UTF-8.
nb::str as_text(std::string_view bytes);

/// Each name, with an array of numbers or a list of texts.
nb::dict as_columns(io::Table table);
io::Table table_from(const nb::dict& columns);
CodeMatrix codes_from(const Given<Code, nb::ndim<2>>& array);

/// Lets other threads run for as long as it lives. Use it in place of nb::gil_scoped_release: a
/// thread that asks for the GIL back from an interpreter that has ended is killed in mid-call,
/// which aborts the process.
class WithoutGil {
 public:
  /// Raises SystemExit once another thread has called `end_calls`.
  WithoutGil();
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil();

 private:
  PyThreadState* state_;
};

/// At exit, cancels other threads' calls with SystemExit, and waits for them.
void end_calls();

/// Runs `work` without the GIL. `listener` has the methods progress and note. An exception that
/// either raises, or that a signal does, cancels the work and is raised from here.
void run_observed(nb::handle listener, const std::function<void(const Observer&)>& work);

/// The same for work that gives a value.
template <class Work>
auto observed(nb::handle listener, const Work& work) {
  std::optional<std::invoke_result_t<Work, const Observer&>> result;
  run_observed(listener, [&](const Observer& observer) { result.emplace(work(observer)); });
  return std::move(*result);  // NOLINT(bugprone-unchecked-optional-access)
}

/// The package's t-SNE, which may be called from any thread.
std::vector<float> lay_out_by_tsne(const Descriptors& descriptors);

void bind_exploring(nb::module_& module);
void bind_images(nb::module_& module);
void bind_codes(nb::module_& module);
void bind_model(nb::module_& module);
void bind_classes(nb::module_& module);

}  // namespace vqmorph::python

#include "base/columns.hpp"
#include "io/images/sources.hpp"
#include "io/results/json.hpp"
#include "io/tables/foreign_formats.hpp"
#include "pipeline/recipe.hpp"
#include "python/binding/binding.hpp"
#include "tools/commands.hpp"

namespace vqmorph::python {
namespace {

/// The types live as long as the process, as the module does.
void bind_errors(nb::module_& module) {
  static PyObject* error =
      PyErr_NewExceptionWithDoc("vqmorph.Error", "A fault in the input, the files or the machine.",
                                PyExc_ValueError, nullptr);
  static PyObject* invalid_option = PyErr_NewExceptionWithDoc(
      "vqmorph.InvalidOption", "An option is out of range, or does not go with another.", error,
      nullptr);
  module.attr("Error") = nb::handle(error);
  module.attr("InvalidOption") = nb::handle(invalid_option);
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const InvalidOption& fault) {
      PyErr_SetObject(invalid_option, as_text(fault.what()).ptr());
    } catch (const Error& fault) {
      PyErr_SetObject(error, as_text(fault.what()).ptr());
    } catch (const std::filesystem::filesystem_error& fault) {
      PyErr_SetObject(PyExc_OSError,
                      nb::make_tuple(fault.code().value(), as_text(fault.what())).ptr());
    }
  });
}

std::string convert_by_astropy(const io::Path& path, std::string_view format) {
  const nb::gil_scoped_acquire gil;
  try {
    return nb::cast<std::string>(
        nb::module_::import_("vqmorph._tables").attr("as_ecsv")(path, as_text(format)));
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_Exception)) {
      throw;
    }
    fail("{}: astropy cannot read it: {}", path.string(), nb::str(error.value()).c_str());
  }
}

/// Arguments come as bytes, as the system gave them.
template <auto kMain, auto... kMore>
int run_command(const std::vector<nb::bytes>& arguments) {
  std::vector<const char*> pointers;
  std::ranges::transform(arguments, std::back_inserter(pointers), &nb::bytes::c_str);
  const WithoutGil no_gil;
  return kMain(static_cast<int>(pointers.size()), pointers.data(), kMore...);
}

void bind(nb::module_& module) {
  nb::set_leak_warnings(false);  // A daemon thread may hold our objects to the end.
  bind_errors(module);
  bind_images(module);
  bind_codes(module);
  bind_model(module);
  bind_classes(module);
  bind_exploring(module);
  io::set_table_converter(convert_by_astropy);
  module.def("end_calls", end_calls);
  module.def("creator", io::creator);
  module.def("vqtrain", run_command<vqtrain_main>);
  module.def("hcluster", run_command<hcluster_main, lay_out_by_tsne>);
  module.def("describe_column", [](const std::string& name) {
    const ColumnDescription found = describe_column(name);
    return std::pair(std::string(found.unit), std::string(found.text));
  });
  module.def("read_options", [] {
    nb::dict all;
    for (const io::ReadOption& option : io::read_option_table()) {
      if (!option.help.empty()) {
        const nb::object unset =
            std::visit([](auto field) { return nb::cast(io::ReadOptions().*field); }, option.field);
        all[option.name.c_str()] = nb::make_tuple(unset, option.low, option.high);
      }
    }
    return all;
  });
  module.def("setting_names", [] {
    io::Texts names;
    std::ranges::transform(settings(), std::back_inserter(names), &Setting::name);
    return names;
  });
}

}  // namespace
}  // namespace vqmorph::python

// NOLINTNEXTLINE: the library's macro.
NB_MODULE(_core, module) { vqmorph::python::bind(module); }

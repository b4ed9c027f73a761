// What the two programs' command lines share. Only their main files reach it: CLI11 is slow to
// compile.
#pragma once

#include <omp.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <functional>
#include <iostream>
#include <tuple>

#include "io/images/sources.hpp"
#include "io/results/outputs.hpp"
#include "io/text.hpp"
#include "pipeline/compute.hpp"
#include "tools/console.hpp"
#include "tools/mpi.hpp"

namespace vqmorph {

/// A decimal number in [low, high]. CLI::Range lets NaN through and reads 010 as eight.
template <class T>
CLI::Validator within(T low, T high) {
  return {[=](std::string& text) {
            const std::optional<T> value = io::parse_number<T>(text);
            if (value && *value >= low && *value <= high) {
              text = fmt::format("{}", *value);
              return std::string();
            }
            return fmt::format("{} is not a {}number from {} to {}", text,
                               std::is_integral_v<T> ? "whole " : "", low, high);
          },
          ""};
}

class CommandLine {
 public:
  CommandLine(const std::string& name, const std::string& purpose, const std::string& output)
      : app(purpose, name) {
    app.get_formatter()->column_width(34);
    app.set_version_flag("--version", io::creator());
    if (!output.empty()) {
      require(app.add_option("-o,--output", destination.path, output)->type_name("PATH"));
    }
    choice("--device", device_, {"auto", "cpu", "cuda"}, "Where to compute");
    number("--threads", compute.threads, 1, 1024, "CPU threads")->default_str("all");
    seed_option_ = number("--seed", seed_, 0, UINT64_MAX, "Seed of all random choices");
    app.add_flag("--force", destination.force, "Replace existing results");
    app.add_flag("--quiet", console.quiet, "Print nothing but errors");
  }

  template <class T>
  CLI::Option* number(const std::string& name, T& value, std::type_identity_t<T> low,
                      std::type_identity_t<T> high, const std::string& help) {
    return app.add_option(name, value, help)
        ->transform(within(low, high))
        ->capture_default_str()
        ->type_name(std::is_integral_v<T> ? "N" : "X");
  }

  CLI::Option* choice(const std::string& name, std::string& value,
                      const std::vector<std::string>& choices, const std::string& help) {
    return app.add_option(name, value, help)
        ->check(CLI::IsMember(choices))
        ->capture_default_str()
        ->type_name("");
  }

  /// For the commands whose work is on a back end.
  void add_kernel_option() {
    app.add_option("--kernel", compute.kernel,
                   "A variant from the kernel lab, in place of the shipped kernel")
        ->type_name("VARIANT");
  }

  /// CLI11 would report a missing option before an unknown one, which is the likelier cause.
  void require(CLI::Option* option) { required_.push_back(option); }

  /// Options added from now on are listed under this heading.
  void heading(const std::string& text) { app.option_defaults()->group(text); }

  void add_read_options(io::Sources& sources) {
    io::ReadOptions& options = sources.options;
    heading("Files that can be read in more than one way");
    app.add_option("--hdu", options.hdu, "The FITS HDU of the image: a name, or a number from 0");
    app.add_option("--band", options.band, "A name or a number from 0; or several, as g,r,z");
    app.add_flag("--stack", options.stack, "Each plane, HDU or dataset is a galaxy");
    app.add_option("--dataset", options.dataset, "The HDF5 dataset of the images");
    app.add_flag("--stretched", options.stretched, "The pixels are not linear in flux");

    heading("Cutouts and sizes");
    CLI::Option* box = number("--box", options.box, io::kMinBox, io::kMaxBox,
                              "Pixels a side to take, and resample to the stamp")
                           ->default_str("");
    CLI::Option* catalogue =
        app.add_option("--catalogue,--catalog", sources.catalogue,
                       "Positions to cut out of the INPUT frames, or stamps' radii")
            ->type_name("TABLE");
    const auto column = [&](const char* name, std::string& value, const char* help) {
      return app.add_option(name, value, help)->type_name("NAME")->needs(catalogue);
    };
    column("--id-column", options.id_column, "Its ids, if not id, objid, ...");
    column("--ra-column", options.ra_column, "Its right ascensions, if not ra, ...");
    column("--dec-column", options.dec_column, "Its declinations, if not dec, ...");
    CLI::Option* radius =
        column("--radius-column", options.radius_column, "Radii that size each box")->excludes(box);
    choice("--radius-unit", options.radius_unit, {"pixel", "arcsec", "arcmin", "deg"},
           "If the table does not say")
        ->needs(radius);
    number("--box-radii", options.box_radii, 0.1, 1000, "A box's side, in those radii")
        ->default_str("8")
        ->needs(radius);
    number("--pixel-scale", options.pixel_scale, 1e-6, 1e6, "Arcseconds, of stamps with no WCS")
        ->default_str("")
        ->needs(radius);
  }

  /// Parses the arguments after the first, and throws CLI11's errors for `guarded_main`.
  void parse(int count, const char* const* arguments) {
    try {
      app.parse(count, arguments);
    } catch (const CLI::Success& request) {
      app.exit(request);
      throw;
    }
    for (const CLI::Option* option : required_) {
      if (option->empty() || std::ranges::count(option->results(), "") > 0) {
        throw CLI::RequiredError(option->get_name());
      }
    }
    if (!seed_option_->empty()) {
      seed = seed_;
    }
    if (compute.threads > 0) {
      omp_set_num_threads(compute.threads);
    }
    if (device_ != "auto") {
      compute.device = device_ == "cpu" ? Device::kCpu : Device::kCuda;
    }
  }

  /// The processes that share this command's output. Only the first of them speaks.
  std::unique_ptr<Ranks> ranks() {
    std::unique_ptr<Ranks> joined = join_ranks(destination.path);
    console.quiet = console.quiet || joined->rank > 0;
    return joined;
  }

  CLI::App app;
  io::Destination destination;
  Compute compute;
  std::optional<std::uint64_t> seed;
  Console console;

 private:
  std::string device_ = "auto";
  std::uint64_t seed_ = 0;
  CLI::Option* seed_option_ = nullptr;
  std::vector<CLI::Option*> required_;
};

/// The one place where errors are caught: each becomes one line and an exit status.
inline int guarded_main(const char* program, const std::function<void()>& body) noexcept {
  // A file-size quota should fail the write, which can be cleaned up after, not end the process.
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
  // Nor should a run end because whoever read its progress has gone.
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  const auto report = [program](const std::string& message, int status) {
    std::cerr << program << ": " << one_line(message) << (status == 2 ? " (see --help)\n" : "\n");
    return status;
  };
  try {
    body();
    return 0;
  } catch (const CLI::Success&) {
    return 0;
  } catch (const AnotherRankFailed&) {
    return 0;  // Or mpirun might stop that rank before it has given the reason.
  } catch (const CLI::ParseError& error) {
    return report(error.what(), 2);
  } catch (const InvalidOption& error) {
    return report(error.what(), 2);
  } catch (const std::bad_alloc&) {
    return report("out of memory", 1);
  } catch (const std::exception& error) {
    return report(error.what(), 1);
  }
}

}  // namespace vqmorph

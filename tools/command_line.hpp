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

inline std::string flag_of(const std::string& name) {
  return with_flags(fmt::format("`{}`", name));
}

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
    heading("Reading the images");
    app.add_option("--catalogue,--catalog", sources.catalogue,
                   "Positions to cut out of the INPUT frames, or stamps' radii")
        ->type_name("TABLE");
    for (const io::ReadOption& option : io::read_option_table()) {
      if (!option.help.empty()) {
        CLI::Option* added = std::visit(
            [&](auto field) { return add(option, sources.options.*field); }, option.field);
        if (!option.needs.empty()) {
          added->needs(flag_of(option.needs));
        }
      }
    }
    app.get_option("--radius-column")->excludes("--box");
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
  template <class T>
  CLI::Option* add(const io::ReadOption& option, T& value) {
    const std::string flag = flag_of(option.name);
    if constexpr (std::is_same_v<T, bool>) {
      return app.add_flag(flag, value, option.help);
    } else if constexpr (std::is_arithmetic_v<T>) {
      return number(flag, value, static_cast<T>(option.low), static_cast<T>(option.high),
                    option.help)
          ->default_str("");
    } else {
      return option.choices.empty() ? app.add_option(flag, value, option.help)->type_name("NAME")
                                    : choice(flag, value, option.choices, option.help);
    }
  }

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

#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "runtime/model.hpp"
#include "study/fit/fit_options.hpp"
#include "study/inputs/assembly.hpp"
#include "study/plot/graph.hpp"
#include "study/results/result_file.hpp"

namespace kernelc::study {

/// A model, its inputs, and what to make of its results: all that `kernelc run` can be told.
struct Study {
  std::filesystem::path model_file;
  std::optional<Model> model;  ///< in place of the file
  LoadOptions load;
  std::optional<std::filesystem::path> study_file;
  InputOptions inputs;
  std::uint64_t seed = 0;
  std::int64_t first = 0;
  Sampling sampling = Sampling::random;
  bool is_for_sensitivity = false;
  FitOptions fit;
  std::optional<std::vector<std::string>> keep;
  std::optional<Destination> out;
  bool resumes = false;
  std::optional<std::filesystem::path> plot;
  std::vector<Graph> graphs;
  std::optional<std::filesystem::path> trace;
  std::optional<Device> device;  ///< unset for `auto`
  std::optional<Mode> mode;
  int threads = 0;  ///< 0: the runtime's default
  bool json = false;

  [[nodiscard]] bool writes(Destination::Format format) const { return out && out->format == format; }
};

/// Who hears of the work as it goes. Only `progress` may be empty.
struct Listener {
  Progress progress;
  Warn warn;
  /// Takes the compiler's warnings, which are ready to print.
  Warn take_diagnostics;

  [[nodiscard]] Interruption interruption() const {
    return progress ? [tell = progress] { tell(0, 0); } : Interruption();
  }
};

}  // namespace kernelc::study

#include "study/inputs/input_files.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "study/files/input_file.hpp"
#include "study/files/npz_reader.hpp"
#include "study/inputs/csv_inputs.hpp"
#include "study/inputs/input_names.hpp"
#include "study/results/folder_names.hpp"
#include "support/error.hpp"

namespace kernelc::study {
namespace {

namespace fs = std::filesystem;

std::vector<GivenInput> read_arrays(const fs::path& path, std::span<const std::string> names,
                                    const std::function<NpyReader(std::size_t)>& open,
                                    const Description& model, const Warn& warn) {
  std::vector<GivenInput> inputs;
  std::vector<std::string> ignored;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const InputInfo* input = model.find_input(names[i]);
    if (input == nullptr) {
      ignored.push_back(names[i]);
    } else if (std::ranges::find(inputs, input, &GivenInput::info) != inputs.end()) {
      throw Error(fmt::format("{}: two arrays give `{}`", path.string(), input->name));
    } else {
      inputs.push_back({input, values_for(*input, open(i)), path.string()});
    }
  }
  if (inputs.empty()) refuse_file_of_no_input(model, ignored, path.string());
  warn_of_ignored_names(model, ignored, path.string(), warn);
  return inputs;
}

std::vector<GivenInput> read_folder(const fs::path& folder, const Description& model, const Warn& warn) {
  if (fs::exists(folder / unfinished_record))
    throw Error(fmt::format("--in {}: the run that writes it is unfinished", folder.string()));
  std::vector<std::string> names;
  for (const fs::path& array : arrays_in_folder(folder)) names.push_back(array.stem());
  if (names.empty()) throw Error(fmt::format("--in {}: the folder has no .npy file", folder.string()));
  std::ranges::sort(names);
  const auto open = [&](std::size_t i) { return NpyReader(folder / (names[i] + ".npy")); };
  return read_arrays(folder, names, open, model, warn);
}

}  // namespace

std::vector<fs::path> arrays_in_folder(const fs::path& folder) {
  std::vector<fs::path> arrays;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() == ".npy") arrays.push_back(entry.path());
  }
  return arrays;
}

StoredArray read_table_file(const fs::path& path, const InputInfo& input) {
  return read_csv_table(path, input);
}

Table read_input_file(const fs::path& path, const Description& model, const ColumnRules&, const Warn& warn) {
  if (has_extension(path, ".npy")) {
    throw Error(
        fmt::format("--in {0}: a .npy file does not name its input; use --set NAME=@{0}", path.string()));
  }
  if (std::error_code ignored; fs::is_directory(path, ignored)) return {read_folder(path, model, warn)};
  if (!has_extension(path, ".npz")) return {read_csv_inputs(path, model, warn)};
  const NpzReader archive(path);
  return {read_arrays(path, archive.names(), std::bind_front(&NpzReader::open, &archive), model, warn)};
}

}  // namespace kernelc::study

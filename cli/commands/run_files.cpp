#include "cli/commands/run_files.hpp"

#include <fmt/format.h>

#include "study/inputs/input_files.hpp"
#include "study/results/folder_names.hpp"

namespace kernelc::cli {

FileUses files_named_by(const RunCommand& command) {
  FileUses files;
  files.reads(command.model.file, "the model");
  if (command.study) files.reads(*command.study, "the study");
  for (const std::filesystem::path& input : command.inputs.files) {
    std::error_code absent;
    const bool is_folder = std::filesystem::is_directory(input, absent);
    files.reads(input, is_folder ? "the folder that is read by --in" : "read by --in");
    if (!is_folder) continue;
    for (const std::filesystem::path& array : arrays_in_folder(input)) files.reads(array, "read by --in");
  }
  for (const Setting& setting : command.inputs.settings) {
    if (const auto* table = std::get_if<std::filesystem::path>(&setting.value))
      files.reads(*table, fmt::format("read for `{}`", setting.name));
  }
  if (command.out) files.writes(command.out->path, "the results");
  if (command.plot) files.writes(*command.plot, "the plot");
  return files;
}

void add_files_of_model(FileUses& files, const RunCommand& command, const Model& model,
                        std::span<const Column> columns) {
  if (!model.is_built() && (command.out || command.plot)) {
    const StoredModel stored = decode_model(model.save(), "the model");
    for (const SavedSource::File& file : std::get<SavedSource>(stored).files)
      files.reads(file.path, "the model's source");
  }
  if (!command.out || command.out->format != Destination::Format::folder) return;
  std::vector<std::string> names = {finished_record, unfinished_record, next_record};
  for (const Column& column : columns)
    names.insert(names.end(), {whole_array(column.name), partial_array(column.name)});
  for (const std::string& name : names) files.writes(command.out->path / name, "part of the results");
}

}  // namespace kernelc::cli

#include "study/running/run_files.hpp"

#include <fmt/format.h>

#include "study/inputs/input_files.hpp"
#include "study/results/folder_names.hpp"

namespace kernelc::study {

FileUses files_named_by(const Study& study) {
  FileUses files;
  if (!study.model) files.reads(study.model_file, "the model");
  if (study.study_file) files.reads(*study.study_file, "the study");
  for (const std::filesystem::path& input : study.inputs.files) {
    std::error_code absent;
    const bool is_folder = std::filesystem::is_directory(input, absent);
    files.reads(input, is_folder ? "the folder that is read by --in" : "read by --in");
    if (!is_folder) continue;
    for (const std::filesystem::path& array : arrays_in_folder(input)) files.reads(array, "read by --in");
  }
  for (const Setting& setting : study.inputs.settings) {
    if (const auto* table = std::get_if<std::filesystem::path>(&setting.value))
      files.reads(*table, fmt::format("read for `{}`", setting.name));
  }
  const auto note_list = [&](const Sweep& sweep) {
    if (const auto* list = sweep.list ? std::get_if<std::filesystem::path>(&*sweep.list) : nullptr)
      files.reads(*list, "read for " + sweep.origin());
  };
  std::ranges::for_each(study.inputs.sweeps, note_list);
  if (study.inputs.times) note_list(*study.inputs.times);
  if (study.trace) files.writes(*study.trace, "the trace");
  if (study.out) files.writes(study.out->path, "the results");
  if (study.plot) files.writes(*study.plot, "the plot");
  return files;
}

void add_files_of_model(FileUses& files, const Study& study, const Model& model,
                        std::span<const Column> columns) {
  if (!model.is_built() && (study.out || study.plot || study.trace)) {
    const StoredModel stored = decode_model(model.save(), "the model");
    for (const SavedSource::File& file : std::get<SavedSource>(stored).files)
      files.reads(file.path, "the model's source");
  }
  if (!study.writes(Destination::Format::folder)) return;
  std::vector<std::string> names = {finished_record, unfinished_record, next_record};
  for (const Column& column : columns)
    names.insert(names.end(), {whole_array(column.name), partial_array(column.name)});
  if (model.description().find_input(times_input) != nullptr)
    names.insert(names.end(), {whole_array("t"), partial_array("t")});
  for (const std::string& name : names) files.writes(study.out->path / name, "part of the results");
}

}  // namespace kernelc::study

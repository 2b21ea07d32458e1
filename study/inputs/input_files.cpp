#include "study/inputs/input_files.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "study/files/input_file.hpp"
#include "study/files/npz_reader.hpp"
#include "study/results/folder_names.hpp"
#include "study/tables/csv_inputs.hpp"
#include "study/tables/headings.hpp"
#include "support/error.hpp"

namespace kernelc::study {
namespace {

namespace fs = std::filesystem;

Label label_of_array(const std::string& name, NpyReader array, const Cursor& cursor) {
  if (array.shape().empty())
    cursor.fail(fmt::format("{} is a single value, so --keep has no rows to copy", cite(name)));
  const DType type = array.own_type();
  Column column{name, type, without_sample_axis(array.shape())};
  return {std::move(column), std::move(array).store_as(type, name)};
}

Table read_arrays(const fs::path& path, std::span<const std::string> names,
                  const std::function<NpyReader(std::size_t)>& open, const HeadingMatcher& matcher,
                  const Warn& warn) {
  const Cursor cursor{.origin = path.string(), .names = names};
  std::vector<Heading> headings;
  for (const std::string& name : names) headings.push_back({name});
  MatchedHeadings matched = matcher.match(headings, cursor, warn);
  Table table{.findings = std::move(matched.findings), .origin = cursor.origin, .holds_arrays = true};
  for (const auto& [column, input, element, reason] : matched.claims) {
    if (!element.indices.empty() || element.part != Part::whole)
      cursor.fail(fmt::format("{} would give only a part of `{}`; store it as one array", cite(names[column]),
                              input->name));
    if (std::ranges::count(table.inputs, input, &GivenInput::info) > 0)
      cursor.fail(fmt::format("two arrays give `{}`", input->name));
    if (matcher.levels_of(*input) != nullptr)
      cursor.fail(fmt::format("--levels is for columns of text, but `{}` comes from an array", input->name));
    table.inputs.push_back({input, values_for(*input, open(column)), cursor.origin});
  }
  for (const auto& [column, name] : matched.labels)
    table.labels.push_back(label_of_array(name, open(column), cursor));
  return table;
}

Table read_folder(const fs::path& folder, const HeadingMatcher& matcher, const Warn& warn) {
  if (fs::exists(folder / unfinished_record))
    throw Error(fmt::format("--in {}: the run that writes it is unfinished", folder.string()));
  std::vector<std::string> names;
  for (const fs::path& array : arrays_in_folder(folder)) names.push_back(array.stem());
  if (names.empty()) throw Error(fmt::format("--in {}: the folder has no .npy file", folder.string()));
  std::ranges::sort(names);
  const auto open = [&](std::size_t i) { return NpyReader(folder / (names[i] + ".npy")); };
  return read_arrays(folder, names, open, matcher, warn);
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

Table read_input_file(const fs::path& path, const Description& model, const ColumnRules& rules,
                      const Warn& warn) {
  if (has_extension(path, ".npy")) {
    throw Error(
        fmt::format("--in {0}: a .npy file does not name its input; use --set NAME=@{0}", path.string()));
  }
  const HeadingMatcher matcher(model, rules, !rules.by);
  if (std::error_code ignored; fs::is_directory(path, ignored)) return read_folder(path, matcher, warn);
  if (!has_extension(path, ".npz")) return read_csv_inputs(path, model, rules, warn);
  const NpzReader archive(path);
  return read_arrays(path, archive.names(), std::bind_front(&NpzReader::open, &archive), matcher, warn);
}

}  // namespace kernelc::study

#include "study/running/kept_results.hpp"

#include <fmt/format.h>

#include <set>

#include "study/inputs/input_names.hpp"
#include "study/text/decoder.hpp"
#include "study/text/element_name.hpp"
#include "study/text/wording.hpp"
#include "support/error.hpp"
#include "support/nearest_name.hpp"

namespace kernelc::study {
namespace {

bool is_in_ensemble(const Ensemble& ensemble, const std::string& name) {
  const auto is_swept_as = [&](const VaryingInput& input) {
    return input.swept() != nullptr && (name == result_name(*input.info) || name == input.info->alias);
  };
  return std::ranges::any_of(ensemble.varying, is_swept_as) || (name == "t" && ensemble.times() != nullptr) ||
         std::ranges::any_of(ensemble.labels,
                             [&](const Label& label) { return label.column.name == name; }) ||
         std::ranges::any_of(ensemble.ragged, [&](const RaggedColumn& label) {
           return label.info == nullptr && label.column.name == name;
         });
}

[[noreturn]] void refuse_to_keep(const std::string& name, const Description& model,
                                 const Ensemble& ensemble) {
  std::vector<std::string> known;
  for (const ResultInfo& result : model.results) {
    if (result.is_for_users()) known.push_back(result.name);
  }
  for (const auto& others : {model.lets, ensemble.other_headings}) {
    std::ranges::copy_if(others, std::back_inserter(known),
                         [&](const std::string& other) { return model.find_result(other) == nullptr; });
  }
  const bool has_other_encoding =
      std::ranges::any_of(ensemble.other_headings, [](const std::string& heading) {
        return heading.find("\\x") != std::string::npos || !to_utf32(heading);
      });
  throw Error(
      fmt::format("`{}` has no result {} to keep; {}{}", model.name, cite(name), suggestion(name, known),
                  has_other_encoding ? "\n  hint: a heading is not UTF-8; save the file as CSV UTF-8" : ""));
}

Column column_of_result(const std::string& name, const Array& values, const Description& model,
                        const Ensemble& ensemble) {
  Column column{name, values.type(), without_sample_axis(values.shape())};
  const ResultInfo* result = model.find_result(name);
  if (result == nullptr || !model.is_ragged(result->shape)) return column;
  column.size = model.sizes[size_named_by(result->shape[0])];
  column.lengths = ensemble.lengths_for(result->shape, model);
  if (column.lengths) column.shape = with_sample_axis(column.lengths->longest(), column.shape);
  return column;
}

}  // namespace

bool is_saved_at_times(const Description& model, std::string_view name) {
  const ResultInfo* result = model.find_result(whole_of(name));
  return result != nullptr && is_saved_at_times(*result, model);
}

std::optional<std::string> name_of_times(const Description& model, const std::string& name) {
  if (is_saved_at_times(model, name)) return "t";
  return model.find_result(times_of(name)) != nullptr ? std::optional(times_of(name)) : std::nullopt;
}

KeptResults::KeptResults(const Description& model, const Ensemble& ensemble,
                         const std::optional<std::vector<std::string>>& keep)
    : model_(model), ensemble_(ensemble) {
  if (!keep) return;
  names_.emplace();
  std::vector<std::string> wanted = *keep;
  if (ensemble.times() != nullptr && std::ranges::count(wanted, end_time_result) == 0)
    wanted.emplace_back(end_time_result);
  const bool is_fit = model.find_result(fit_names::converged) != nullptr;
  if (is_fit && std::ranges::count(wanted, fit_names::converged) == 0)
    wanted.emplace_back(fit_names::converged);
  if (std::ranges::count(wanted, "status") == 0) wanted.emplace_back("status");
  for (const std::string& name : wanted) {
    if (is_in_ensemble(ensemble, name)) continue;
    const ElementName element = parse_element_name(name);
    if (element.part != Part::whole || model.find_result(element.array) == nullptr)
      refuse_to_keep(name, model, ensemble);
    names_->push_back({element.array, element.indices, name});
  }
}

std::optional<std::vector<std::string>> KeptResults::wholes() const {
  if (!names_) return std::nullopt;
  std::vector<std::string> wholes;
  std::set<std::string_view> seen;
  for (const Name& name : *names_) {
    if (seen.insert(name.whole).second) wholes.push_back(name.whole);
  }
  return wholes;
}

void KeptResults::bind(std::span<const NamedArray> results, std::vector<Column>& columns,
                       std::vector<const Array*>& arrays) {
  const auto add = [&](const std::string& name, const Array& values) {
    columns.push_back(column_of_result(name, values, model_, ensemble_));
    arrays.push_back(&values);
  };
  if (!names_) {
    for (const auto& [name, values] : results) add(name, values);
    return;
  }
  std::map<std::string_view, const Array*> by_name;
  for (const auto& [name, values] : results) by_name.emplace(name, &values);
  for (const Name& name : *names_) {
    const Array& whole = *by_name.at(name.whole);
    add(name.spelling, name.indices.empty() ? whole : add_slice(name, whole));
  }
}

// The indices are those of the model's own text, so they pass over the axis that `--times` adds.
const Array& KeptResults::add_slice(const Name& name, const Array& whole) {
  if (model_.is_ragged(model_.find_result(name.whole)->shape)) {
    throw Error(fmt::format("--keep: not every sample need have `{}`; keep all of `{}`, or make it an output",
                            name.spelling, name.whole));
  }
  const auto own_axes = whole.shape().begin() + (is_saved_at_times(model_, name.whole) ? 2 : 1);
  const Shape own(own_axes, whole.shape().end());
  const auto rest = own.begin() + std::min(std::ssize(own), std::ssize(name.indices));
  const std::optional<std::int64_t> position = position_in({own.begin(), rest}, {name.whole, name.indices});
  if (!position) {
    throw Error(fmt::format("--keep: there is no element `{}`: `{}` has shape {}, and indices start at 0",
                            name.spelling, name.whole, to_string(own)));
  }
  Shape shape(whole.shape().begin(), own_axes);
  const std::int64_t blocks = element_count(without_sample_axis(shape));
  shape.insert(shape.end(), rest, own.end());
  const std::int64_t bytes = bytes_of(whole.type(), {rest, own.end()});
  slices_.push_back(
      {&whole, Array(whole.type(), shape), blocks, bytes_of(whole.type(), own), *position * bytes, bytes});
  return slices_.back().values;
}

void KeptResults::gather(std::int64_t rows) {
  for (Slice& slice : slices_) {
    const std::byte* from = slice.whole->bytes().data() + slice.offset;
    std::byte* to = slice.values.bytes().data();
    for (std::int64_t block = 0; block < rows * slice.blocks; ++block)
      std::copy_n(from + block * slice.block_bytes, slice.bytes, to + block * slice.bytes);
  }
}

}  // namespace kernelc::study

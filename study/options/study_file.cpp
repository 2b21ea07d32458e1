#include "study/options/study_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include "study/files/text_file.hpp"
#include "study/options/options.hpp"
#include "study/options/values.hpp"
#include "study/text/wording.hpp"
#include "study/usage_error.hpp"
#include "support/nearest_name.hpp"

namespace kernelc::study {
namespace {

namespace fs = std::filesystem;

struct Entry {
  std::string name;
  const toml::node* value;
  toml::source_position place;
};

/// In the file's order, which toml++ does not keep.
std::vector<Entry> entries_of(const toml::table& table) {
  std::vector<Entry> entries;
  for (const auto& [key, value] : table)
    entries.push_back({std::string(key.str()), &value, key.source().begin});
  std::ranges::sort(entries, [](const Entry& a, const Entry& b) { return a.place < b.place; });
  return entries;
}

/// `solve.t1 = 5` makes a table `solve`, which is undone here.
std::vector<Entry> inputs_of(const toml::table& table) {
  std::vector<Entry> inputs;
  for (const Entry& entry : entries_of(table)) {
    if ((entry.name != "solve" && entry.name != "fit") || !entry.value->is_table()) {
      inputs.push_back(entry);
      continue;
    }
    for (const Entry& key : entries_of(*entry.value->as_table()))
      inputs.push_back({entry.name + '.' + key.name, key.value, key.place});
  }
  std::ranges::sort(inputs, [](const Entry& a, const Entry& b) { return a.place < b.place; });
  return inputs;
}

class StudyReader {
 public:
  StudyReader(fs::path file, const std::set<std::string>& on_command_line)
      : file_(std::move(file)), on_command_line_(on_command_line) {}

  Study read() && {
    const toml::table study = parse();
    for (const Entry& entry : entries_of(study)) read_key(entry);
    if (study_.model_file.empty())
      throw Error(
          fmt::format("{}: a study must name its model, as in `model = \"orbit.dsl\"`", file_.string()));
    study_.study_file = file_;
    study_.inputs.files_beat_study = on_command_line_.contains("in");
    // The study's wish to resume goes with its own folder.
    study_.resumes &= !on_command_line_.contains("out");
    return std::move(study_);
  }

 private:
  [[nodiscard]] std::string place_of(toml::source_position place) const {
    return fmt::format("{}, line {}", file_.string(), place.line);
  }
  [[noreturn]] void fail(toml::source_position place, std::string_view cause) const {
    throw Error(fmt::format("{}: {}", place_of(place), cause));
  }

  [[nodiscard]] toml::table parse() const {
    const std::string text = read_text_file(file_);
    try {
      return toml::parse(text);
    } catch (const toml::parse_error& error) {
      fail(error.source().begin, error.description());
    }
  }

  void require_known(const Entry& entry, const std::vector<std::string>& known,
                     std::string_view owner) const {
    if (std::ranges::count(known, entry.name) > 0) return;
    fail(entry.place,
         fmt::format("{} has no key {}; {}", owner, cite(entry.name), suggestion(entry.name, known)));
  }

  /// As it would be written on the command line.
  [[nodiscard]] std::string text_of(const toml::node& value) const {
    if (const auto* text = value.as_string()) return text->get();
    if (const auto* whole = value.as_integer()) return std::to_string(whole->get());
    if (const auto* real = value.as_floating_point()) return fmt::to_string(real->get());
    if (const auto* truth = value.as_boolean()) return fmt::to_string(truth->get());
    if (!value.is_array()) fail(value.source().begin, "expected a number, a string, a bool or a list");
    std::vector<std::string> items;
    for (const toml::node& item : *value.as_array()) items.push_back(text_of(item));
    return fmt::format("[{}]", fmt::join(items, ","));
  }

  [[nodiscard]] std::string path_of(const toml::node& value) const {
    if (!value.is_string() || text_of(value).empty())
      fail(value.source().begin, "expected a path, in quotes");
    return file_.parent_path() / text_of(value);
  }

  [[nodiscard]] std::string range_of(const Entry& sweep) const {
    const toml::table* range = sweep.value->as_table();
    if (range == nullptr) return text_of(*sweep.value);
    for (const Entry& entry : entries_of(*range))
      require_known(entry, {"from", "to", "count", "log"}, "a sweep");
    const auto field = [&](const char* key) {
      if (!range->contains(key))
        fail(sweep.place, fmt::format("the sweep of {} lacks `{}`", cite(sweep.name), key));
      return text_of(*range->get(key));
    };
    const bool is_logarithmic = range->contains("log") && truth_of(*range->get("log"));
    return fmt::format("{}:{}:{}{}", field("from"), field("to"), field("count"),
                       is_logarithmic ? ":log" : "");
  }

  [[nodiscard]] bool truth_of(const toml::node& value) const {
    if (!value.is_boolean()) fail(value.source().begin, "expected true or false, without quotes");
    return value.as_boolean()->get();
  }

  void read_key(const Entry& entry) {
    std::vector<std::string> known = {"model"};
    for (const Option& option : run_options()) known.push_back(option.key);
    require_known(entry, known, "a study");
    if (entry.name == "model") {
      study_.model_file = path_of(*entry.value);
      return;
    }
    const Option& option = *std::ranges::find(run_options(), entry.name, &Option::key);
    if (entry.value->is_table() && is_by_input(option)) {
      for (const Entry& input : inputs_of(*entry.value->as_table()))
        apply(option, input.name + '=' + text_for_input(option, input), input.place);
    } else if (entry.name == "times") {
      apply(option, range_of(entry), entry.place);
    } else if (entry.value->is_array() && option.form == Option::Form::repeated) {
      if (entry.name == "keep") apply(option, "[]", entry.place);
      for (const toml::node& item : *entry.value->as_array()) read_value(option, item);
    } else {
      read_value(option, *entry.value);
    }
  }

  /// The command line overrules these input by input, and any other option as a whole.
  [[nodiscard]] static bool is_by_input(const Option& option) {
    return option.key == "set" || option.key == "sweep" || option.key == "column" || option.key == "levels";
  }

  [[nodiscard]] std::string text_for_input(const Option& option, const Entry& input) const {
    if (option.key == "sweep") return range_of(input);
    if (option.key == "column") return quoted_name(text_of(*input.value));
    if (option.key == "set" || !input.value->is_array()) return text_of(*input.value);
    std::vector<std::string> levels;
    for (const toml::node& level : *input.value->as_array()) levels.push_back(quoted_name(text_of(level)));
    return fmt::to_string(fmt::join(levels, ","));
  }

  void read_value(const Option& option, const toml::node& value) {
    const bool is_path =
        option.key == "in" || option.key == "out" || option.key == "plot" || option.key == "trace";
    const std::string text = option.form == Option::Form::flag ? fmt::to_string(truth_of(value))
                             : is_path                         ? path_of(value)
                                                               : text_of(value);
    apply(option, text, value.source().begin);
  }

  void apply(const Option& option, const std::string& text, toml::source_position place) {
    Study overruled;
    Study& study = on_command_line_.contains(option.key) && !is_by_input(option) ? overruled : study_;
    try {
      option.apply(study, text);
    } catch (const UsageError& error) {
      const std::string_view message = error.what();
      const std::string name = text.substr(0, text.find('='));
      const bool is_astray = is_by_input(option) &&
                             (name == "model" || std::ranges::count(run_options(), name, &Option::key) > 0);
      fail(place, fmt::format("{}{}", message.substr(message.find_first_not_of('-')),
                              is_astray ? "\n  hint: a key of the study goes above the first [table]" : ""));
    }
    if (option.key == "set") {
      study.inputs.settings.back().place = place_of(place);
      start_from_folder(study.inputs.settings.back().value);
    } else if (option.key == "sweep" || option.key == "times") {
      Sweep& sweep = option.key == "times" ? *study.inputs.times : study.inputs.sweeps.back();
      sweep.place = place_of(place);
      if (sweep.list) start_from_folder(*sweep.list);
    }
  }

  void start_from_folder(GivenValue& value) const {
    if (auto* path = std::get_if<fs::path>(&value)) *path = file_.parent_path() / *path;
  }

  fs::path file_;
  const std::set<std::string>& on_command_line_;
  Study study_;
};

}  // namespace

Study read_study(const fs::path& file, const std::set<std::string>& on_command_line) {
  return StudyReader(file, on_command_line).read();
}

}  // namespace kernelc::study

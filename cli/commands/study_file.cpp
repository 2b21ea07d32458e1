#include "cli/commands/study_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include "cli/commands/run_options.hpp"
#include "study/files/text_file.hpp"
#include "study/text/wording.hpp"
#include "study/usage_error.hpp"
#include "support/nearest_name.hpp"

namespace kernelc::cli {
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
    if (entry.name != "solve" || !entry.value->is_table()) {
      inputs.push_back(entry);
      continue;
    }
    for (const Entry& key : entries_of(*entry.value->as_table()))
      inputs.push_back({"solve." + key.name, key.value, key.place});
  }
  std::ranges::sort(inputs, [](const Entry& a, const Entry& b) { return a.place < b.place; });
  return inputs;
}

class StudyReader {
 public:
  StudyReader(fs::path file, const std::set<std::string>& on_command_line)
      : file_(std::move(file)), on_command_line_(on_command_line) {}

  RunCommand read() && {
    const toml::table study = parse();
    for (const Entry& entry : entries_of(study)) read_key(entry);
    if (run_.model.file.empty())
      throw Error(
          fmt::format("{}: a study must name its model, as in `model = \"orbit.dsl\"`", file_.string()));
    run_.study = file_;
    run_.inputs.files_beat_study = on_command_line_.contains("in");
    // The study's wish to resume goes with its own folder.
    run_.resumes &= !on_command_line_.contains("out");
    return std::move(run_);
  }

 private:
  [[nodiscard]] std::string place_of(toml::source_position place) const {
    return fmt::format("{}, line {}", file_.string(), place.line);
  }
  [[noreturn]] void fail(toml::source_position place, std::string_view cause) const {
    throw Error(fmt::format("{}: {}", place_of(place), cause));
  }

  [[nodiscard]] toml::table parse() const {
    const std::string text = study::read_text_file(file_);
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
    for (const RunOption& option : run_options()) known.push_back(option.key());
    require_known(entry, known, "a study");
    if (entry.name == "model") {
      run_.model.file = path_of(*entry.value);
      return;
    }
    const RunOption& option = *std::ranges::find(run_options(), entry.name, &RunOption::key);
    if (entry.value->is_table() && (entry.name == "set" || entry.name == "sweep")) {
      for (const Entry& input : inputs_of(*entry.value->as_table()))
        apply(option, input.name + '=' + (entry.name == "set" ? text_of(*input.value) : range_of(input)),
              input.place);
    } else if (entry.value->is_array() && option.form == RunOption::Form::repeated) {
      if (entry.name == "keep" && !on_command_line_.contains("keep")) run_.keep.emplace();
      for (const toml::node& item : *entry.value->as_array()) read_value(option, item);
    } else {
      read_value(option, *entry.value);
    }
  }

  void read_value(const RunOption& option, const toml::node& value) {
    const bool is_path = option.key() == "in" || option.key() == "out" || option.key() == "plot";
    const std::string text = option.form == RunOption::Form::flag ? fmt::to_string(truth_of(value))
                             : is_path                            ? path_of(value)
                                                                  : text_of(value);
    apply(option, text, value.source().begin);
  }

  void apply(const RunOption& option, const std::string& text, toml::source_position place) {
    const std::string key = option.key();
    RunCommand unused;
    try {
      option.apply(on_command_line_.contains(key) && key != "set" && key != "sweep" ? unused : run_, text);
    } catch (const UsageError& error) {
      const std::string_view message = error.what();
      fail(place, message.substr(message.find_first_not_of('-')));
    }
    if (key == "sweep") run_.inputs.sweeps.back().place = place_of(place);
    if (key != "set") return;
    Setting& setting = run_.inputs.settings.back();
    setting.place = place_of(place);
    if (auto* path = std::get_if<fs::path>(&setting.value)) *path = file_.parent_path() / *path;
  }

  fs::path file_;
  const std::set<std::string>& on_command_line_;
  RunCommand run_;
};

}  // namespace

RunCommand read_study(const fs::path& file, const std::set<std::string>& on_command_line) {
  return StudyReader(file, on_command_line).read();
}

}  // namespace kernelc::cli

// All that the `kernelc` command can do, for C++20. <kernelc/commands.h> has the details of each field.
#pragma once

#include <kernelc/commands.h>

#include <deque>
#include <kernelc/kernelc.hpp>
#include <variant>

namespace kernelc::inline api {

/// One option: `--sweep k=1,2` is {"sweep", "k=1,2"}. `set`, `sweep` and `times` may take an `Input`.
struct Setting {
  std::string key;
  std::variant<std::string, Input> value;
};

/// A column of a table in memory, which is read by the rules of `--in`.
struct TableColumn {
  struct Texts {
    std::string heading;
    std::vector<std::string> cells;
  };

  std::variant<Input, Texts> values;
  bool is_index = false;  ///< spares the warning if it gives no input
};

enum class Holding {
  what_fits = KERNELC_HOLD_WHAT_FITS,
  all = KERNELC_HOLD_ALL,
  nothing = KERNELC_HOLD_NOTHING
};
enum class Notice { warning = KERNELC_WARNING, diagnostics = KERNELC_DIAGNOSTICS };

struct Command {
  std::filesystem::path file{};
  std::optional<Model> model{};  ///< for a study, in place of the file
  std::vector<Setting> settings{};
  std::optional<std::vector<TableColumn>> table{};
  std::optional<std::filesystem::path> cache_folder{};  ///< unset: the usual one; empty: no cache
  Holding holding = Holding::what_fits;
  bool uses_mpi = false;
  // An outcome goes on using these.
  Progress progress{};
  std::stop_token stop{};
  std::function<void(Notice, std::string_view)> notify{};  ///< must not throw
};

namespace detail {

/// Settings as the C API takes them. The originals must outlive this.
class CSettings {
 public:
  explicit CSettings(std::span<const Setting> settings) {
    for (const auto& [key, value] : settings) {
      const auto* text = std::get_if<std::string>(&value);
      if (text != nullptr && text->find('\0') != std::string::npos)
        throw UsageError('`' + key + "` holds a zero byte");
      all.push_back(
          {key.c_str(), text != nullptr ? text->c_str() : nullptr,
           text != nullptr ? nullptr : &arrays_.emplace_back(describe_input(std::get<Input>(value)))});
    }
  }
  CSettings(const CSettings&) = delete;
  CSettings& operator=(const CSettings&) = delete;

  std::vector<kernelc_setting> all;

 private:
  std::deque<kernelc_input> arrays_;
};

/// Takes a command's callbacks through the C API.
class Callbacks {
 public:
  explicit Callbacks(const Command& command)
      : watcher(command.progress, command.stop), notify_(command.notify) {
    watcher.attach_to(relay_);
  }

  void attach_to(kernelc_command& command) {
    command.context = this;
    command.progress = relay_.progress != nullptr ? tell_progress : nullptr;
    command.notify = notify_ ? tell_notice : nullptr;
  }

  /// Calls a function whose last argument is the place for its text.
  std::string text_from(auto function, auto... arguments) {
    char* text = nullptr;
    watcher.check(function(arguments..., &text));
    return std::unique_ptr<char, void (*)(char*)>(text, kernelc_text_free).get();
  }

  Watcher watcher;

 private:
  static bool tell_progress(void* self, std::int64_t finished, std::int64_t samples) {
    const kernelc_options& relay = static_cast<Callbacks*>(self)->relay_;
    return relay.progress(relay.context, finished, samples);
  }
  static void tell_notice(void* self, std::int32_t kind, const char* text) noexcept {
    static_cast<Callbacks*>(self)->notify_(static_cast<Notice>(kind), text);
  }

  kernelc_options relay_{};
  std::function<void(Notice, std::string_view)> notify_;
};

/// A command as the C API takes it. The original must outlive this.
class CCommand {
 public:
  explicit CCommand(const Command& command)
      : callbacks(std::make_shared<Callbacks>(command)), settings_(command.settings) {
    callbacks->watcher.check_stop();
    command_.file = command.file.c_str();
    command_.model = command.model ? command.model->get() : nullptr;
    command_.settings = settings_.all.data();
    command_.setting_count = settings_.all.size();
    command_.cache_folder = command.cache_folder ? command.cache_folder->c_str() : nullptr;
    command_.holding = static_cast<std::int32_t>(command.holding);
    command_.uses_mpi = command.uses_mpi;
    callbacks->attach_to(command_);
    if (!command.table) return;
    // Even a table with no columns has an address.
    columns_.reserve(command.table->size() + 1);
    for (const TableColumn& column : *command.table) add(column);
    command_.columns = columns_.data();
    command_.column_count = columns_.size();
  }

  [[nodiscard]] const kernelc_command* get() const { return &command_; }

  std::shared_ptr<Callbacks> callbacks;

 private:
  void add(const TableColumn& column) {
    kernelc_column& described = columns_.emplace_back();
    described.is_index = column.is_index;
    if (const auto* numbers = std::get_if<Input>(&column.values)) {
      described.values = describe_input(*numbers);
      return;
    }
    const auto& [heading, cells] = std::get<TableColumn::Texts>(column.values);
    std::vector<const char*>& texts = texts_.emplace_back();
    texts.reserve(cells.size() + 1);
    for (const std::string& cell : cells) texts.push_back(cell.c_str());
    described.values.name = heading.c_str();
    described.values.rank = 1;
    described.values.shape[0] = std::ssize(cells);
    described.texts = texts.data();
  }

  CSettings settings_;
  std::vector<kernelc_column> columns_;
  std::deque<std::vector<const char*>> texts_;
  kernelc_command command_{};
};

inline std::string call_tool(auto tool, const Command& command) {
  const CCommand described(command);
  return described.callbacks->text_from(tool, described.get());
}

}  // namespace detail

/// A finished study. Copies share it. Where it needs results that are not held, it runs the samples again.
class Outcome {
 public:
  /// Takes over one from the C API.
  Outcome(kernelc_outcome* outcome, std::shared_ptr<detail::Callbacks> callbacks)
      : callbacks_(std::move(callbacks)), outcome_(outcome, kernelc_outcome_free) {}

  /// False on the ranks of MPI that only helped. Nothing else may be asked of those.
  explicit operator bool() const { return outcome_ != nullptr; }
  [[nodiscard]] const kernelc_outcome& get() const { return *outcome_; }
  [[nodiscard]] Results results() const { return Results({outcome_, outcome_->report}); }

  [[nodiscard]] std::string standard_output() const { return report(KERNELC_STANDARD_OUTPUT); }
  [[nodiscard]] std::string text_report() const { return report(KERNELC_TEXT_REPORT); }
  [[nodiscard]] std::string json_report() const { return report(KERNELC_JSON_REPORT); }
  [[nodiscard]] std::string statistics() const { return report(KERNELC_STATISTICS); }
  [[nodiscard]] std::string failure_notice() const { return report(KERNELC_FAILURE_NOTICE); }

  /// As SVG. The settings may be `keep` and `graph`.
  [[nodiscard]] std::string plot(const std::vector<Setting>& settings = {}) const {
    const detail::CSettings described(settings);
    return callbacks_->text_from(kernelc_outcome_plot, outcome_.get(), described.all.data(),
                                 described.all.size());
  }
  /// Why the sample in that row failed: the file, the line and the values.
  [[nodiscard]] std::string explain(std::int64_t row) const {
    return callbacks_->text_from(kernelc_outcome_explain, outcome_.get(), row);
  }
  /// What `--trace` writes for the sample in that row.
  [[nodiscard]] std::string trace(std::int64_t row) const {
    return callbacks_->text_from(kernelc_outcome_trace, outcome_.get(), row);
  }
  /// One result: for each sample, the times at which it saved that output.
  [[nodiscard]] Results times(const std::string& output) const {
    kernelc_report* times = nullptr;
    callbacks_->watcher.check(kernelc_outcome_times(outcome_.get(), output.c_str(), &times));
    return Results({times, kernelc_report_free});
  }

 private:
  [[nodiscard]] std::string report(std::int32_t which) const {
    return callbacks_->text_from(kernelc_outcome_report, outcome_.get(), which);
  }

  std::shared_ptr<detail::Callbacks> callbacks_;
  std::shared_ptr<kernelc_outcome> outcome_;
};

/// `kernelc run`
[[nodiscard]] inline Outcome run_study(const Command& command) {
  const detail::CCommand described(command);
  kernelc_outcome* outcome = nullptr;
  described.callbacks->watcher.check(kernelc_run_study(described.get(), &outcome));
  return {outcome, described.callbacks};
}

/// For a `Model::run` that is over, where `command` has its model, inputs, seed and first sample. The
/// report's arrays must outlive the outcome.
[[nodiscard]] inline Outcome review(const Command& command, const kernelc_report& report) {
  const detail::CCommand described(command);
  kernelc_outcome* outcome = nullptr;
  described.callbacks->watcher.check(kernelc_review(described.get(), &report, &outcome));
  return {outcome, described.callbacks};
}

/// The `stats` of the JSON report.
[[nodiscard]] inline std::string statistics(std::span<const kernelc_result> results) {
  return detail::Callbacks({}).text_from(kernelc_statistics, results.data(), results.size());
}

/// A study's inputs as arrays, and its model with the code that its settings need. Nothing is run.
[[nodiscard]] inline std::pair<Model, Results> read_inputs(const Command& command) {
  const detail::CCommand described(command);
  kernelc_model* model = nullptr;
  kernelc_report* inputs = nullptr;
  described.callbacks->watcher.check(kernelc_read_inputs(described.get(), &model, &inputs));
  return {Model(model), Results({inputs, kernelc_report_free})};
}

/// The other commands. Each gives what the command prints on standard output.
namespace commands {
inline std::string check(const Command& command) { return detail::call_tool(kernelc_check, command); }
inline std::string emit(const Command& command) { return detail::call_tool(kernelc_emit, command); }
inline std::string import_sbml(const Command& command) {
  return detail::call_tool(kernelc_import_sbml, command);
}
inline std::string build(const Command& command) { return detail::call_tool(kernelc_build, command); }
inline std::string sensitivity(const Command& command) {
  return detail::call_tool(kernelc_sensitivity, command);
}
inline std::string vjp(const Command& command) { return detail::call_tool(kernelc_vjp_command, command); }
inline std::string info(const Command& command = {}) { return detail::call_tool(kernelc_info, command); }
inline std::string cache_info(const Command& command = {}) {
  return detail::call_tool(kernelc_cache_info, command);
}
inline std::string cache_clear(const Command& command = {}) {
  return detail::call_tool(kernelc_cache_clear, command);
}
}  // namespace commands

}  // namespace kernelc::inline api

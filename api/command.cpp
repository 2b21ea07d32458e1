#include "api/command.hpp"

#include "api/requests.hpp"
#include "compiler/toolchain/nvrtc_places.hpp"
#include "study/files/unfinished.hpp"
#include "study/usage_error.hpp"

namespace kernelc::c_api {
namespace {

study::Warn as_warn(const kernelc_command& command, std::int32_t kind) {
  return [notify = command.notify, context = command.context, kind](std::string_view text) {
    if (notify != nullptr && !text.empty()) notify(context, kind, std::string(text).c_str());
  };
}

study::GivenColumn read_column(const kernelc_column& column) {
  require_unused(column.reserved);
  if (column.texts == nullptr) {
    NamedView numbers = read_input(column.values);
    if (numbers.values.on_device || numbers.values.shape.empty())
      throw Error("the column `" + numbers.name + "` must be on the host, with a value for each row");
    return {numbers.name, numbers.values, column.is_index};
  }
  if (column.values.rank != 1 || column.values.shape[0] < 0)
    throw Error("a column of text must have one axis");
  std::vector<std::string> cells;
  for (const char* text : std::span(column.texts, column.values.shape[0]))
    cells.emplace_back(non_null(text, "a cell of text"));
  return {non_null(column.values.name, "the heading of a column"), std::move(cells), column.is_index};
}

kernelc_error* call_tool(std::string (*tool)(const tools::Call&), const kernelc_command* command,
                         char** text) {
  return guarded_text(text, [&] { return tool(read_call(command)); });
}

}  // namespace

std::vector<study::GivenOption> read_settings(const kernelc_setting* settings, std::size_t count) {
  std::vector<study::GivenOption> options;
  for (const kernelc_setting& setting : listed(settings, count, "`settings`")) {
    study::GivenOption& option = options.emplace_back();
    option.key = non_null(setting.key, "the key of a setting");
    if (setting.array != nullptr) {
      option.array = read_input(*setting.array);
    } else {
      option.text = non_null(setting.value, "the value of a setting");
    }
  }
  return options;
}

tools::Call read_call(const kernelc_command* command) {
  const kernelc_command given = command != nullptr ? *command : kernelc_command{};
  require_unused(given.reserved);
  return {.file = given.file != nullptr ? given.file : "",
          .options = read_settings(given.settings, given.setting_count),
          .cache_folder = cache_folder_named(given.cache_folder),
          .listener = {as_progress(given.progress, given.context), as_warn(given, KERNELC_WARNING),
                       as_warn(given, KERNELC_DIAGNOSTICS)}};
}

study::Study read_study(const kernelc_command& command, const tools::Call& call) {
  if (command.model != nullptr && !call.file.empty())
    throw study::UsageError("give a file or a model, not both");
  study::Study read = make_study(call.file, call.options);
  if (command.model != nullptr) {
    if (!read.load.name.empty() || read.load.precision || read.load.isa)
      throw study::UsageError("`name`, `precision` and `isa` are chosen when a model is loaded");
    read.model = command.model->model;
  }
  read.load.cache_folder = call.cache_folder;
  if (command.columns != nullptr) read.inputs.table.emplace();
  for (const kernelc_column& column : listed(command.columns, command.column_count, "`columns`"))
    read.inputs.table->push_back(read_column(column));
  return read;
}

void give_text(const std::string& text, char** place) {
  *place = new char[text.size() + 1];
  std::copy_n(text.c_str(), text.size() + 1, *place);
}

}  // namespace kernelc::c_api

using namespace kernelc;
using namespace kernelc::c_api;

// NOLINTNEXTLINE(readability-non-const-parameter): it is freed.
void kernelc_text_free(char* text) { delete[] text; }

kernelc_error* kernelc_check(const kernelc_command* command, char** text) {
  return call_tool(tools::check, command, text);
}
kernelc_error* kernelc_emit(const kernelc_command* command, char** text) {
  return call_tool(tools::emit, command, text);
}
kernelc_error* kernelc_import_sbml(const kernelc_command* command, char** text) {
  return call_tool(tools::import_sbml, command, text);
}
kernelc_error* kernelc_build(const kernelc_command* command, char** text) {
  return call_tool(tools::build, command, text);
}
kernelc_error* kernelc_sensitivity(const kernelc_command* command, char** text) {
  return guarded_text(text, [&] {
    return tools::sensitivity(read_call(non_null(command, "the command")),
                              [&](const tools::Call& call) { return read_study(*command, call); });
  });
}
kernelc_error* kernelc_vjp_command(const kernelc_command* command, char** text) {
  return guarded_text(text, [&] {
    return tools::vjp(read_call(non_null(command, "the command")),
                      [&](const tools::Call& call) { return read_study(*command, call); });
  });
}
kernelc_error* kernelc_info(const kernelc_command* command, char** text) {
  return call_tool(tools::describe_machine, command, text);
}
kernelc_error* kernelc_cache_info(const kernelc_command* command, char** text) {
  return call_tool(tools::describe_cache, command, text);
}
kernelc_error* kernelc_cache_clear(const kernelc_command* command, char** text) {
  return call_tool(tools::clear_cache, command, text);
}

kernelc_error* kernelc_set_python_path(const char* folders) {
  return guarded([&] { set_python_path(non_null(folders, "the folders")); });
}

const char* kernelc_abandon() { return study::abandon_unfinished(); }

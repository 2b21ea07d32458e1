#include "python/commands.hpp"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <kernelc/commands.hpp>
#include <mutex>

#include "python/arrays.hpp"
#include "python/interrupt_check.hpp"
#include "python/text.hpp"

namespace kernelc::python {
namespace {

namespace nb = nanobind;
using namespace nb::literals;
using Owners = std::vector<std::shared_ptr<void>>;
/// The key, and then text in bytes, or else an input's name and its array.
using GivenSettings = std::vector<std::tuple<std::string, nb::bytes, std::optional<nb::object>>>;
/// The heading, an array or a list of strings, and whether it is a level of the index.
using GivenTable = std::vector<std::tuple<std::string, nb::object, bool>>;

std::vector<Setting> as_settings(const GivenSettings& given, Owners& owners) {
  std::vector<Setting> settings;
  for (const auto& [key, bytes, array] : given) {
    const std::string text(bytes.c_str(), bytes.size());
    settings.push_back(array ? Setting{key, as_input(text, *array, owners)} : Setting{key, text});
  }
  return settings;
}

std::vector<TableColumn> as_table(const GivenTable& given, Owners& owners) {
  std::vector<TableColumn> table;
  for (const auto& [heading, cells, is_index] : given) {
    if (nb::isinstance<nb::list>(cells)) {
      table.push_back({TableColumn::Texts{heading, nb::cast<std::vector<std::string>>(cells)}, is_index});
    } else {
      table.push_back({as_input(heading, cells, owners), is_index});
    }
  }
  return table;
}

/// The library's warnings, which come without the GIL.
class Notices {
 public:
  void add(Notice /*kind*/, std::string_view text) {
    const std::scoped_lock lock(mutex_);
    texts_.emplace_back(text);
  }

  nb::list take() {
    std::vector<std::string> texts;
    {
      const std::scoped_lock lock(mutex_);
      texts.swap(texts_);
    }
    nb::list taken;
    for (const std::string& text : texts) taken.append(as_text(text));
    return taken;
  }

 private:
  std::mutex mutex_;
  std::vector<std::string> texts_;
};

/// An outcome, whose calls can be interrupted as the run could.
struct HeldOutcome {
  nb::object text(const std::function<std::string(const Outcome&)>& make) const {
    return as_text(without_gil(*interrupt_check, [&] { return make(outcome); }));
  }

  std::shared_ptr<InterruptCheck> interrupt_check;
  std::shared_ptr<Notices> notices;
  Outcome outcome;
};

/// A command, with the arrays that it refers to. It serves one call.
class HeldCommand {
 public:
  HeldCommand(std::filesystem::path file, std::optional<Model> model, const GivenSettings& settings,
              const std::optional<GivenTable>& table, std::optional<std::filesystem::path> cache,
              bool holds_all, bool uses_mpi, nb::object progress)
      : interrupt_check_(std::make_shared<InterruptCheck>(std::move(progress))),
        command_{.file = std::move(file),
                 .model = std::move(model),
                 .settings = as_settings(settings, owners_),
                 .table = table ? std::optional(as_table(*table, owners_)) : std::nullopt,
                 .cache_folder = std::move(cache),
                 .holding = holds_all ? Holding::all : Holding::what_fits,
                 .uses_mpi = uses_mpi,
                 .progress = std::bind_front(&InterruptCheck::look, interrupt_check_),
                 .notify = std::bind_front(&Notices::add, notices_)} {}

  auto call(const auto& function) const {
    return without_gil(*interrupt_check_, [&] { return function(command_); });
  }

  [[nodiscard]] std::optional<HeldOutcome> run() const {
    const Outcome outcome = call(run_study);
    if (!outcome) return std::nullopt;
    interrupt_check_->tell(outcome.results().samples(), outcome.results().samples());
    return HeldOutcome{interrupt_check_, notices_, outcome};
  }

  [[nodiscard]] HeldOutcome review_run(const Results& results) const {
    return {interrupt_check_, notices_,
            call([&](const Command& command) { return review(command, results.report()); })};
  }

  [[nodiscard]] nb::list notices() const { return notices_->take(); }

 private:
  Owners owners_;
  std::shared_ptr<InterruptCheck> interrupt_check_;
  std::shared_ptr<Notices> notices_ = std::make_shared<Notices>();
  Command command_;
};

/// For each result its name, its array if it is held, and the names of its times and its length.
nb::list results_of(nb::pointer_and_handle<HeldOutcome> held) {
  const kernelc_outcome& outcome = held.p->outcome.get();
  nb::list results;
  for (std::size_t i = 0; i < outcome.report->result_count; ++i) {
    const kernelc_result& result = outcome.report->results[i];
    results.append(
        nb::make_tuple(as_text(result.name),
                       result.data != nullptr ? as_numpy(result, held.h, outcome.is_read_only) : nb::none(),
                       outcome.times_of[i] != nullptr ? as_text(outcome.times_of[i]) : nb::none(),
                       outcome.length_of[i] != nullptr ? as_text(outcome.length_of[i]) : nb::none()));
  }
  return results;
}

nb::object statistics_of(const std::vector<std::pair<std::string, nb::object>>& arrays) {
  Owners owners;
  std::deque<Output> outputs;
  std::vector<kernelc_result> results;
  for (const auto& [name, array] : arrays)
    results.push_back(detail::describe<kernelc_result>(outputs.emplace_back(as_output(name, array, owners))));
  InterruptCheck interrupt_check;
  return as_text(without_gil(interrupt_check, [&] { return statistics(results); }));
}

void bind_outcomes(nb::module_& module) {
  using Held = const HeldOutcome&;
  nb::class_<HeldOutcome>(module, "Outcome")
      .def("run", [](Held held) { return held.outcome.results(); })
      .def("results", results_of)
      .def("notices", [](Held held) { return held.notices->take(); })
      .def("statistics", [](Held held) { return held.text(&Outcome::statistics); })
      .def("text_report", [](Held held) { return held.text(&Outcome::text_report); })
      .def("json_report", [](Held held) { return held.text(&Outcome::json_report); })
      .def("plot",
           [](Held held, const GivenSettings& given) {
             Owners owners;
             const std::vector<Setting> settings = as_settings(given, owners);
             return held.text([&](const Outcome& outcome) { return outcome.plot(settings); });
           })
      .def("explain",
           [](Held held, std::int64_t row) {
             return held.text([&](const Outcome& outcome) { return outcome.explain(row); });
           })
      .def("trace",
           [](Held held, std::int64_t row) {
             return held.text([&](const Outcome& outcome) { return outcome.trace(row); });
           })
      .def("times", [](Held held, const std::string& output) {
        return without_gil(*held.interrupt_check, [&] { return held.outcome.times(output); });
      });
  module.def("statistics", statistics_of);
}

}  // namespace

void bind_commands(nb::module_& module) {
  bind_outcomes(module);
  const auto tool = [](std::string (*function)(const Command&)) {
    return [function](const HeldCommand& command) { return as_text(command.call(function)); };
  };
  nb::class_<HeldCommand>(module, "Command")
      .def(nb::init<std::filesystem::path, std::optional<Model>, const GivenSettings&,
                    const std::optional<GivenTable>&, std::optional<std::filesystem::path>, bool, bool,
                    nb::object>(),
           "file"_a, "model"_a.none(), "settings"_a, "table"_a.none(), "cache"_a.none(), "holds_all"_a,
           "uses_mpi"_a, "progress"_a.none())
      .def("notices", &HeldCommand::notices)
      .def("run", &HeldCommand::run)
      .def("review", &HeldCommand::review_run, nb::keep_alive<0, 2>())
      .def("read_inputs", [](const HeldCommand& command) { return command.call(read_inputs); })
      .def("check", tool(commands::check))
      .def("emit", tool(commands::emit))
      .def("import_sbml", tool(commands::import_sbml))
      .def("build", tool(commands::build))
      .def("sensitivity", tool(commands::sensitivity))
      .def("info", tool(commands::info))
      .def("cache_info", tool(commands::cache_info))
      .def("cache_clear", tool(commands::cache_clear));
}

}  // namespace kernelc::python

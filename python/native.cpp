// The module kernelc._native: the C++ API for the package's Python code. Its types are in
// kernelc/_native.pyi.

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <kernelc/commands.h>
#include <kernelc/kernelc.hpp>

#include "python/arrays.hpp"
#include "python/commands.hpp"
#include "python/interrupt_check.hpp"
#include "python/text.hpp"
#include "python/xla_call.hpp"
#include "python/xla_handlers.hpp"

namespace kernelc::python {
namespace {

namespace nb = nanobind;
using namespace nb::literals;
using NamedArrays = std::vector<std::pair<std::string, nb::object>>;

void raise_as(const char* type, std::string_view message) {
  while (message.ends_with('\n')) message.remove_suffix(1);
  PyErr_SetObject(nb::module_::import_("kernelc._errors").attr(type).ptr(), as_text(message).ptr());
}

void translate(const std::exception_ptr& thrown, void* /*unused*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const CompileError& error) {
    raise_as("CompileError", error.what());
  } catch (const Error& error) {
    raise_as("Error", error.what());
  }
}

/// A request, with the arrays that it refers to.
struct HeldRequest {
  HeldRequest(const NamedArrays& inputs, const NamedArrays& outputs,
              std::optional<std::vector<std::string>> keep, std::optional<std::int64_t> samples,
              std::uint64_t seed, std::int64_t first, int threads, int device, int mode,
              std::int64_t gpu_memory, std::uintptr_t stream, nb::object progress, bool fixed_tables,
              int sampling)
      : interrupt_check(std::move(progress)),
        request{.keep = std::move(keep),
                .samples = samples,
                .seed = seed,
                .first = first,
                .threads = threads,
                .device = Device{device},
                .mode = Mode{mode},
                .gpu_memory = gpu_memory,
                .stream = std::bit_cast<void*>(stream),
                .progress = std::bind_front(&InterruptCheck::look, &interrupt_check),
                .fixed_tables = fixed_tables,
                .sampling = Sampling{sampling}} {
    for (const auto& [name, array] : inputs) request.inputs.push_back(as_input(name, array, owners));
    for (const auto& [name, array] : outputs) request.outputs.push_back(as_output(name, array, owners));
  }

  InterruptCheck interrupt_check;
  std::vector<std::shared_ptr<void>> owners;
  Request request;
};

struct HeldPreparedRun {
  /// Says whether there is something to warn of.
  bool run() {
    const kernelc_report& report =
        *without_gil(held->interrupt_check, [&] { return &prepared.run().report(); });
    held->interrupt_check.tell(report.samples, report.samples);
    return report.failed > 0 || *report.gpu_passed_over != '\0';
  }

  std::shared_ptr<HeldRequest> held;
  PreparedRun prepared;
};

Results run_once(const Model& model, HeldRequest& held) {
  const Results results = without_gil(held.interrupt_check, [&] { return model.run(held.request); });
  held.interrupt_check.tell(results.samples(), results.samples());
  return results;
}

Results vjp(const Model& model, HeldRequest& held, const NamedArrays& cotangents) {
  std::vector<Input> weights;
  for (const auto& [name, array] : cotangents) weights.push_back(as_input(name, array, held.owners));
  const Results results = without_gil(held.interrupt_check, [&] { return model.vjp(held.request, weights); });
  held.interrupt_check.tell(results.samples(), results.samples());
  return results;
}

/// The name, type and shape of each result.
nb::list outline(const Model& model, HeldRequest& held) {
  const Results results = without_gil(held.interrupt_check, [&] { return model.outline(held.request); });
  nb::list listed;
  for (const kernelc_result& result : results.all()) {
    listed.append(nb::make_tuple(result.name, numpy_name(result.type),
                                 Shape(result.shape, result.shape + result.rank)));
  }
  return listed;
}

void compile_vjp(const Model& model, HeldRequest& held, const std::vector<std::string>& results) {
  without_gil(held.interrupt_check, [&] { model.compile_vjp(held.request, results); });
}

bool may_draw(const Model& model, HeldRequest& held) {
  return without_gil(held.interrupt_check, [&] { return model.may_draw(held.request); });
}

HeldPreparedRun prepare(const Model& model, const std::shared_ptr<HeldRequest>& held) {
  return {held, without_gil(held->interrupt_check, [&] { return model.prepare(held->request); })};
}

template <class Source>
Model make_model(Model (*make)(Source, const Options&), std::type_identity_t<Source> source,
                 Options options) {
  InterruptCheck interrupt_check;
  options.progress = std::bind_front(&InterruptCheck::look, &interrupt_check);
  return without_gil(interrupt_check, [&] { return make(source, options); });
}

nb::list as_list(std::span<const kernelc_variable> variables) {
  nb::list listed;
  for (const kernelc_variable& variable : variables) {
    listed.append(nb::make_tuple(variable.name, variable.alias, numpy_name(variable.type),
                                 Shape(variable.shape, variable.shape + variable.rank), variable.is_array,
                                 variable.is_required, variable.length != nullptr ? variable.length : ""));
  }
  return listed;
}

nb::dict arrays_of(nb::pointer_and_handle<Results> results, const nb::dict& but) {
  nb::dict arrays;
  for (const kernelc_result& result : results.p->all()) {
    if (!but.contains(result.name)) arrays[result.name] = as_numpy(result, results.h);
  }
  return arrays;
}

nb::object report_of(const Results& results) {
  const kernelc_report& report = results.report();
  const nb::dict counts;
  for (std::int32_t status = 0; kernelc_status_name(status) != nullptr; ++status) {
    if (report.status_counts[status] > 0) counts[kernelc_status_name(status)] = report.status_counts[status];
  }
  return nb::handle(reinterpret_cast<PyObject*>(&PyDict_Type))(
      "samples"_a = report.samples, "failed"_a = report.failed, "status"_a = counts, "steps"_a = report.steps,
      "rounds"_a = report.rounds, "lane_use"_a = report.lane_use, "threads"_a = report.threads,
      "device"_a = report.device, "mode"_a = report.mode, "seconds"_a = report.seconds,
      "stiff"_a = report.stiff, "unconverged"_a = report.unconverged);
}

void bind_runs(nb::module_& module) {
  nb::class_<HeldRequest>(module, "Request")
      .def(nb::init<const NamedArrays&, const NamedArrays&, std::optional<std::vector<std::string>>,
                    std::optional<std::int64_t>, std::uint64_t, std::int64_t, int, int, int, std::int64_t,
                    std::uintptr_t, nb::object, bool, int>(),
           "inputs"_a, "outputs"_a, "keep"_a.none(), "samples"_a.none(), "seed"_a, "first"_a, "threads"_a,
           "device"_a, "mode"_a, "gpu_memory"_a, "stream"_a, "progress"_a.none(), "fixed_tables"_a,
           "sampling"_a);
  nb::class_<Results>(module, "Results")
      .def_prop_ro("gpu_passed_over",
                   [](const Results& results) { return as_text(results.report().gpu_passed_over); })
      .def("arrays", arrays_of)
      .def("report", report_of);
  nb::class_<HeldPreparedRun>(module, "PreparedRun")
      .def("run", &HeldPreparedRun::run)
      .def("results", [](const HeldPreparedRun& run) { return run.prepared.results(); });
}

void bind_models(nb::module_& module) {
  nb::class_<Options>(module, "Options")
      .def(
          "__init__",
          [](Options* options, const std::string& name, const std::string& precision, const std::string& isa,
             const std::optional<std::filesystem::path>& cache) {
            new (options) Options{.name = name, .isa = isa, .cache_folder = cache};
            if (!precision.empty()) options->precision = precision == "f32" ? Precision::f32 : Precision::f64;
          },
          "name"_a, "precision"_a, "isa"_a, "cache"_a.none());
  nb::class_<Model>(module, "Model")
      .def_prop_ro("name", [](const Model& model) { return as_text(model.name()); })
      .def_prop_ro(
          "precision",
          [](const Model& model) { return model.description().precision == KERNELC_F32 ? "f32" : "f64"; })
      .def_prop_ro("warnings", [](const Model& model) { return as_text(model.warnings()); })
      .def("inputs", [](const Model& model) { return as_list(model.inputs()); })
      .def("results", [](const Model& model) { return as_list(model.results()); })
      .def("run", run_once)
      .def("vjp", vjp)
      .def("outline", outline)
      .def("compile_vjp", compile_vjp)
      .def("may_draw", may_draw)
      .def("prepare", prepare)
      .def("save", [](const Model& model) {
        const std::string saved = model.save();
        return nb::bytes(saved.data(), saved.size());
      });
  module.def("load", [](const std::filesystem::path& path, const Options& options) {
    return make_model(load, path, options);
  });
  module.def("compile", [](const std::string& text, const Options& options) {
    return make_model(compile, text, options);
  });
  module.def("restore", [](const nb::bytes& saved, const Options& options) {
    return make_model(restore, {saved.c_str(), saved.size()}, options);
  });
}

std::shared_ptr<XlaCall> make_xla_call(const std::string& key, const Model& model, const HeldRequest& held,
                                       XlaCall::Names names) {
  Request request = held.request;
  request.progress = {};
  for (Input& input : request.inputs) input = with_own_values(input);
  return publish(key, {model, std::move(request), std::move(names)});
}

void bind_xla(nb::module_& module) {
  using Names = std::vector<std::string>;
  const nb::class_<XlaCall> call(module, "XlaCall");
  module.def("xla_call", [](const std::string& key, const Model& model, const HeldRequest& held, Names inputs,
                            Names cotangents, Names outputs) {
    return make_xla_call(key, model, held, {std::move(inputs), std::move(cotangents), std::move(outputs)});
  });
  module.def("xla_handler",
             [](bool is_on_gpu) { return nb::capsule(reinterpret_cast<void*>(xla_handler(is_on_gpu))); });
}

}  // namespace
}  // namespace kernelc::python

NB_MODULE(_native, module) {
  // Objects that a program's own cycles keep until its end are not ours to print about.
  nanobind::set_leak_warnings(false);
  nanobind::register_exception_translator(kernelc::python::translate);
  module.def("version", kernelc_version);
  module.def("build_id", kernelc_build_id);
  module.def("set_python_path", [](const nanobind::bytes& folders) {
    kernelc::check(kernelc_set_python_path(folders.c_str()));
  });
  module.def("read_capsule", kernelc::python::read_capsule);
  kernelc::python::bind_runs(module);
  kernelc::python::bind_models(module);
  kernelc::python::bind_xla(module);
  kernelc::python::bind_commands(module);
}

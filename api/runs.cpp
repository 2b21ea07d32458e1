#include <atomic>

#include "api/report.hpp"
#include "api/requests.hpp"
#include "runtime/prepared_run.hpp"

using namespace kernelc;
using namespace kernelc::c_api;

// NOLINTNEXTLINE(readability-identifier-naming): the C API's name.
struct kernelc_prepared {
  kernelc_prepared(const Model& model, const RunRequest& request)
      : run(model.prepare(request)), report(request.outputs, run.result()) {}

  PreparedRun run;
  Report report;
  std::atomic_flag is_running;
};

const char* kernelc_status_name(std::int32_t status) {
  return status >= 0 && status < std::ssize(status_names) ? status_names.at(status).data() : nullptr;
}

kernelc_error* kernelc_run(const kernelc_model* model, const kernelc_request* request,
                           kernelc_report** report) {
  return guarded([&] {
    *non_null(report, "the place for the report") = nullptr;
    const RunRequest read = read_request(request);
    const std::optional<Model> variant = model_for_sampling(non_null(model, "the model")->model, request);
    *report = new OwningReport(read.outputs, (variant ? *variant : model->model).run(read));
  });
}

kernelc_error* kernelc_vjp(const kernelc_model* model, const kernelc_request* request,
                           const kernelc_input* cotangents, std::size_t cotangent_count,
                           kernelc_report** report) {
  return guarded([&] {
    *non_null(report, "the place for the report") = nullptr;
    const RunRequest read = read_request(request);
    std::vector<Input> weights;
    for (const kernelc_input& cotangent : listed(cotangents, cotangent_count, "`cotangents`"))
      weights.push_back(read_input(cotangent));
    const std::optional<Model> variant = model_for_sampling(non_null(model, "the model")->model, request);
    *report = new OwningReport(read.outputs, (variant ? *variant : model->model).vjp(read, weights));
  });
}

void kernelc_report_free(kernelc_report* report) { delete static_cast<OwningReport*>(report); }

kernelc_error* kernelc_prepare(const kernelc_model* model, const kernelc_request* request,
                               kernelc_prepared** prepared) {
  return guarded([&] {
    *non_null(prepared, "the place for the prepared run") = nullptr;
    const RunRequest read = read_request(request);
    const std::optional<Model> variant = model_for_sampling(non_null(model, "the model")->model, request);
    *prepared = new kernelc_prepared(variant ? *variant : model->model, read);
  });
}

kernelc_error* kernelc_run_prepared(kernelc_prepared* prepared) {
  kernelc_error* error = guarded([&] {
    if (non_null(prepared, "the prepared run")->is_running.test_and_set(std::memory_order_acquire))
      throw Error("this prepared run is running already; prepare one for each thread");
  });
  if (error != nullptr) return error;
  error = guarded([&] { prepared->report.update(prepared->run.run()); });
  prepared->is_running.clear(std::memory_order_release);
  return error;
}

const kernelc_report* kernelc_prepared_report(const kernelc_prepared* prepared) {
  return prepared != nullptr ? &prepared->report : nullptr;
}

void kernelc_prepared_free(kernelc_prepared* prepared) { delete prepared; }

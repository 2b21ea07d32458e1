// The C++20 API of kernelc. It is all in headers, over the C API, so the caller's compiler and standard
// library need not be those of libkernelc. Everything here throws `kernelc::Error`.
#pragma once

#include <filesystem>
#include <kernelc/request.hpp>
#include <span>
#include <string_view>

namespace kernelc::inline api {

/// A run's results and figures. Copies share them.
class Results {
 public:
  explicit Results(std::shared_ptr<const kernelc_report> report) : report_(std::move(report)) {}

  [[nodiscard]] const kernelc_report& report() const { return *report_; }
  [[nodiscard]] std::int64_t samples() const { return report_->samples; }
  /// A failed sample is not an error of the run: look here.
  [[nodiscard]] std::int64_t failed() const { return report_->failed; }
  [[nodiscard]] std::span<const kernelc_result> all() const {
    return {report_->results, report_->result_count};
  }

  [[nodiscard]] Output operator[](std::string_view name) const {
    for (const kernelc_result& result : all()) {
      if (result.name == name) return result;
    }
    throw Error("the run kept no result `" + std::string(name) + '`');
  }

  /// All of a result's elements, sample by sample. They last as long as this does.
  template <Number T>
  [[nodiscard]] std::span<const T> get(std::string_view name) const& {
    const Output result = (*this)[name];
    if (result.type != type_of<T>) throw Error("the result `" + result.name + "` has another type");
    if (result.data == nullptr && detail::element_count(result.shape) > 0)
      throw Error("the result `" + result.name + "` was not held");
    if (result.is_on_gpu) throw Error("the result `" + result.name + "` is on the GPU");
    return {static_cast<const T*>(result.data), detail::element_count(result.shape)};
  }
  template <Number T>
  void get(std::string_view name) const&& = delete;

 private:
  std::shared_ptr<const kernelc_report> report_;
};

/// A request that is checked and has its memory, for one thread at a time. It may outlive its model, but not
/// the arrays that it refers to.
class PreparedRun {
 public:
  /// Reads the values that the inputs have now, except that tables and splines stay as they were fitted.
  /// After an exception the results mean nothing, but another run may follow.
  const Results& run() {
    state_->watcher.check_stop();
    state_->watcher.check(kernelc_run_prepared(state_->prepared.get()));
    return results_;
  }
  /// Each run overwrites them, at the same addresses.
  [[nodiscard]] const Results& results() const { return results_; }

 private:
  friend class Model;

  struct State {
    State(const kernelc_model* model, Request wanted) : request(std::move(wanted)) {
      kernelc_prepared* made = nullptr;
      watcher.check(kernelc_prepare(model, detail::CRequest(request, watcher).get(), &made));
      prepared.reset(made);
    }

    Request request;
    detail::Watcher watcher{request.progress, request.stop};
    std::unique_ptr<kernelc_prepared, void (*)(kernelc_prepared*)> prepared{nullptr, kernelc_prepared_free};
  };

  explicit PreparedRun(const std::shared_ptr<State>& state)
      : state_(state), results_({state, kernelc_prepared_report(state->prepared.get())}) {}

  std::shared_ptr<State> state_;
  Results results_;
};

enum class Precision { f64 = KERNELC_F64, f32 = KERNELC_F32 };

struct Options {
  std::string name{};                    ///< which model or kernel, where the source has several
  std::optional<Precision> precision{};  ///< unset: f64, or a module's own
  std::string isa{};  ///< avx512, avx2, sse2 or neon; empty for $KERNELC_ISA or the widest here
  std::optional<std::filesystem::path> cache_folder{};  ///< unset: the usual one; empty: no cache
  Progress progress{};                                  ///< with 0 of 0, while compiling
  std::stop_token stop{};
};

/// A model or kernel that is ready to run, from any number of threads. Copies share it.
class Model {
 public:
  /// Takes over a model from the C API.
  explicit Model(kernelc_model* model) : model_(model, kernelc_model_free) {}

  [[nodiscard]] const kernelc_model* get() const { return model_.get(); }
  [[nodiscard]] const kernelc_description& description() const { return *kernelc_describe(model_.get()); }
  [[nodiscard]] std::string_view name() const { return description().name; }
  /// The compiler's, ready to print.
  [[nodiscard]] std::string_view warnings() const { return description().warnings; }
  [[nodiscard]] std::span<const kernelc_variable> inputs() const {
    return {description().inputs, description().input_count};
  }
  /// All that a run can keep.
  [[nodiscard]] std::span<const kernelc_variable> results() const {
    return {description().results, description().result_count};
  }

  /// Returns when the results are complete, on the GPU too.
  [[nodiscard]] Results run(const Request& request = {}) const {
    detail::Watcher watcher(request.progress, request.stop);
    watcher.check_stop();
    kernelc_report* report = nullptr;
    watcher.check(kernelc_run(model_.get(), detail::CRequest(request, watcher).get(), &report));
    return Results({report, kernelc_report_free});
  }

  /// The gradients of the sum, over all samples, of each cotangent times the result of its name. The
  /// request's `keep` and `outputs` name the inputs that they are by. Each has the shape that its input was
  /// given in.
  [[nodiscard]] Results vjp(const Request& request, const std::vector<Input>& cotangents) const {
    detail::Watcher watcher(request.progress, request.stop);
    watcher.check_stop();
    std::vector<kernelc_input> described;
    for (const Input& cotangent : cotangents) described.push_back(detail::describe_input(cotangent));
    kernelc_report* report = nullptr;
    watcher.check(kernelc_vjp(model_.get(), detail::CRequest(request, watcher).get(), described.data(),
                              described.size(), &report));
    return Results({report, kernelc_report_free});
  }

  /// Checks the request, and gives the types and shapes of its results, with no data. See `kernelc_outline`.
  [[nodiscard]] Results outline(const Request& request) const {
    detail::Watcher watcher(request.progress, request.stop);
    kernelc_report* report = nullptr;
    watcher.check(kernelc_outline(model_.get(), detail::CRequest(request, watcher).get(), &report));
    return Results({report, kernelc_report_free});
  }

  /// Checks and compiles what `vjp` needs for that request, with cotangents for the named results.
  void compile_vjp(const Request& request, const std::vector<std::string>& results) const {
    detail::Watcher watcher(request.progress, request.stop);
    std::vector<const char*> names(results.size());
    std::ranges::transform(results, names.begin(), [](const std::string& name) { return name.c_str(); });
    watcher.check(kernelc_compile_vjp(model_.get(), detail::CRequest(request, watcher).get(), names.data(),
                                      names.size()));
  }

  /// Whether a sample may make random draws, given the inputs that the request names.
  [[nodiscard]] bool may_draw(const Request& request = {}) const {
    detail::Watcher watcher(request.progress, request.stop);
    bool draws = true;
    watcher.check(kernelc_may_draw(model_.get(), detail::CRequest(request, watcher).get(), &draws));
    return draws;
  }

  [[nodiscard]] PreparedRun prepare(Request request) const {
    return PreparedRun(std::make_shared<PreparedRun::State>(model_.get(), std::move(request)));
  }

  /// What `restore` needs to make the same model in another process, with no other file.
  [[nodiscard]] std::string save() const {
    const void* bytes = nullptr;
    std::size_t size = 0;
    check(kernelc_save(model_.get(), &bytes, &size));
    return {static_cast<const char*>(bytes), size};
  }

 private:
  std::shared_ptr<kernelc_model> model_;
};

namespace detail {

Model make_model(const Options& options, auto make, auto... source) {
  kernelc_options described{};
  described.name = options.name.c_str();
  described.precision = options.precision ? static_cast<std::int32_t>(*options.precision) : 0;
  described.isa = options.isa.c_str();
  described.cache_folder = options.cache_folder ? options.cache_folder->c_str() : nullptr;
  Watcher watcher(options.progress, options.stop);
  watcher.attach_to(described);
  kernelc_model* model = nullptr;
  watcher.check(make(source..., &described, &model));
  return Model(model);
}

}  // namespace detail

/// From a .dsl file, through the cache, or from a module that `kernelc build` made.
[[nodiscard]] inline Model load(const std::filesystem::path& file, const Options& options = {}) {
  return detail::make_model(options, kernelc_load, file.c_str());
}

/// From source, through the cache. Its imports start from the current folder.
[[nodiscard]] inline Model compile(const std::string& source, const Options& options = {}) {
  if (source.find('\0') != std::string::npos) throw Error("the source holds a zero byte");
  return detail::make_model(options, kernelc_compile, source.c_str());
}

/// From the bytes of a module, or of `Model::save`.
[[nodiscard]] inline Model restore(std::string_view bytes, const Options& options = {}) {
  return detail::make_model(options, kernelc_restore, bytes.data(), bytes.size());
}

}  // namespace kernelc::inline api

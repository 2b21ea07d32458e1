#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "compiler/options.hpp"
#include "module/mode.hpp"
#include "module/stored_model.hpp"
#include "module/vectorisation.hpp"
#include "support/error.hpp"

namespace kernelc {

class FrontEnd;
struct SampleProgram;
namespace dsl {
class Sources;
}

enum class Listing { ir, cpp, assembly, cuda, ptx };

/// The GPU that PTX is listed for, unless another is named.
inline constexpr int default_architecture = 90;

/// The compiler as the runtime and the command line see it: one file with its imports, read once.
/// A model with errors throws `CompileError`; anything else that goes wrong throws `Error`.
class Compilation {
 public:
  Compilation(const std::filesystem::path& file, CompileOptions options);
  /// As if `file` held `text`.
  Compilation(const std::filesystem::path& file, std::string text, CompileOptions options);
  Compilation(const std::vector<SavedSource::File>& files, CompileOptions options);
  ~Compilation();

  /// Their variant is normalised.
  [[nodiscard]] const CompileOptions& options() const;
  [[nodiscard]] SavedSource source() const;
  [[nodiscard]] const dsl::Sources& sources() const;
  /// Another of the model's programs. Where the stiff method would make too large a
  /// program, it has the explicit one again, with no test.
  [[nodiscard]] static std::shared_ptr<Compilation> for_rerun(const SavedSource& source,
                                                              CompileOptions options, ProgramChoice program);

  /// Everything that the module depends on: sources, options, target, toolchain and kernelc's own build.
  [[nodiscard]] std::string fingerprint() const;

  /// Finds every error and warning, in the named model or else in all of them.
  void check();
  /// With its derivatives resolved, and before any other pass.
  [[nodiscard]] SampleProgram lower();
  /// Only PTX needs NVRTC, and depends on `architecture`.
  [[nodiscard]] std::string emit(Listing listing, int architecture = default_architecture,
                                 Vectorisation vectorisation = Vectorisation::across_samples);
  /// The IR after a pass on the way to `device`, or after the last. Throws `Error` if there is no such pass.
  [[nodiscard]] std::string emit_ir(Device device, const std::optional<std::string>& pass,
                                    Vectorisation vectorisation = Vectorisation::across_samples);
  /// What host code will take and give. It is quick beside `build`, which then need not repeat its work.
  [[nodiscard]] Description describe(Isa isa);
  /// Host code: a shared object's bytes.
  [[nodiscard]] std::string build(Isa isa, const Interruption& interruption = {},
                                  Vectorisation vectorisation = Vectorisation::across_samples);

  /// As `fingerprint` and `build`, for a GPU. They throw `Error` if no NVRTC suits the target.
  [[nodiscard]] std::string device_fingerprint(DeviceTarget target) const;
  [[nodiscard]] BuiltModule::Gpu build_device(DeviceTarget target, const Interruption& interruption = {});

  /// Host code for every CPU of this architecture, and device code for the given GPUs: of the model, and of
  /// each of the `variants`. Needs: this compilation is of the plain model, and no variant is for a replay.
  [[nodiscard]] BuiltModule build_module(std::span<const int> architectures,
                                         std::span<const Variant> variants = {});

  /// The warnings so far, rendered and ready to print.
  [[nodiscard]] std::string warnings() const;
  /// Carry warnings to another compilation with the same fingerprint, wherever its files are.
  [[nodiscard]] std::string save_warnings() const;
  void restore_warnings(std::string_view saved);

 private:
  [[nodiscard]] BuiltModule build_programs(std::span<const int> architectures);

  std::unique_ptr<FrontEnd> front_;
};

/// What `DeviceCode::loop_cubin` gives, which is the same for every model, and all that it depends on.
[[nodiscard]] std::string build_loop_condition(DeviceTarget target);
[[nodiscard]] std::string loop_condition_fingerprint(DeviceTarget target);

/// `1.2.3`
[[nodiscard]] std::string_view release();
/// A hash of the sources that this kernelc was built from.
[[nodiscard]] std::string_view build_id();

}  // namespace kernelc

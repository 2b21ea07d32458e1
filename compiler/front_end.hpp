#pragma once

#include <functional>
#include <optional>

#include "compiler/options.hpp"
#include "compiler/pipeline.hpp"
#include "compiler/sample_program.hpp"
#include "compiler/variant/added_syntax.hpp"
#include "dsl/check.hpp"
#include "module/mode.hpp"
#include "module/vectorisation.hpp"

namespace kernelc {

/// Takes a file and its imports as far as the IR, checking them when that is first needed. It throws as
/// `Compilation` does.
class FrontEnd {
 public:
  using Parse = std::function<dsl::Files(dsl::Sources&, dsl::Diagnostics&)>;

  FrontEnd(CompileOptions options, const Parse& parse);

  /// Their variant is normalised.
  [[nodiscard]] const CompileOptions& options() const { return options_; }
  [[nodiscard]] const dsl::Sources& sources() const { return sources_; }
  [[nodiscard]] const dsl::Files& files() const { return files_; }
  [[nodiscard]] dsl::Diagnostics& diagnostics() { return diagnostics_; }
  /// As last lowered.
  [[nodiscard]] bool may_turn_stiff() const { return may_turn_stiff_; }
  [[nodiscard]] bool may_outgrow_history() const { return may_outgrow_history_; }

  /// Lowers the named model, or else all of them, for their diagnostics.
  void check();
  /// The chosen model or kernel, as its variant, with its derivatives resolved.
  [[nodiscard]] SampleProgram lower(const PassObserver& observe = nullptr, Device device = Device::cpu);
  /// What the CPU's programs take and give. The next `for_cpu` goes on from the work that this has done.
  [[nodiscard]] const Description& describe(Isa isa, const PassObserver& observe = nullptr);
  [[nodiscard]] SampleProgram for_cpu(Isa isa, Vectorisation vectorisation,
                                      const PassObserver& observe = nullptr);
  [[nodiscard]] SampleProgram for_gpu(const PassObserver& observe = nullptr);

 private:
  using AnyUnit = std::variant<dsl::Model, dsl::Kernel>;

  void stop_at_errors() const;
  void forget_check();
  dsl::Program& program();
  const AnyUnit& chosen_unit();
  /// Gives `work`'s result, unless it reports an error.
  SampleProgram guarded(const AnyUnit& unit, const std::function<SampleProgram()>& work);
  SampleProgram lower_unit(const AnyUnit& unit, const Variant& variant, const PassObserver& observe);
  SampleProgram lower_variant(const PassObserver& observe);
  std::optional<SampleProgram> lower_if_small(const PassObserver& observe);

  CompileOptions options_;
  dsl::Sources sources_;
  dsl::Diagnostics diagnostics_;
  dsl::Files files_;
  KeepableNames keepable_;
  std::optional<variant::AddedSyntax> added_;
  std::optional<dsl::Program> checked_;
  std::optional<std::pair<Isa, SampleProgram>> settled_;
  dsl::AutoMethod auto_method_;
  Device device_ = Device::cpu;  ///< that is being lowered for
  bool may_turn_stiff_ = false;
  bool may_outgrow_history_ = false;
};

}  // namespace kernelc

#pragma once

#include "compiler/ir/interpreter.hpp"
#include "compiler/replay/program.hpp"

namespace kernelc::replay {

/// The first sample of a launch, whose tables have been filled, and which keeps `status`.
struct Sample {
  const Program& program;
  const abi::Launch& launch;
  Interruption interruption;
};

/// Interprets a sample one step at a time.
class Stepwise : public ir::Interpreter {
 public:
  Stepwise(const Sample& sample, const Form& form);

  void start();
  [[nodiscard]] bool goes_on() const { return get(loop_.parameters[0]).bits != 0; }
  void step();
  /// Gives the status, which may ask for a rerun.
  std::uint8_t finish();
  /// All of these in turn.
  std::uint8_t run_to_end();

  [[nodiscard]] Checkpoint save() const;
  void restore(const Checkpoint& checkpoint);

 protected:
  void assign(const ir::Values& to, const ir::Values& from) override;
  /// A value of any type.
  [[nodiscard]] double number(ir::Value value) const;

  const Sample& sample_;
  const Form& form_;

 private:
  const ir::Control& loop_;
  std::span<const ir::Value> start_;
  std::span<const ir::Value> finish_;
  std::int64_t next_interruption_ = 0;
};

}  // namespace kernelc::replay

#pragma once

#include "compiler/ir/evaluate.hpp"
#include "module/abi.hpp"
#include "module/description.hpp"

namespace kernelc::ir {

/// Runs one sample of a function, a node at a time: the referee for the passes and the back ends, and the
/// ground of a replay. Throws `std::logic_error` if a node reads what was never written or leaves an array.
class Interpreter {
 public:
  using Contents = std::vector<std::optional<Scalar>>;

  Interpreter(const Function& function, const Description& description, const abi::Launch& launch,
              MathsFamily family, std::int64_t row = 0, std::optional<int> task = {});
  virtual ~Interpreter() = default;
  Interpreter(const Interpreter&) = delete;
  Interpreter& operator=(const Interpreter&) = delete;

  void run(std::span<const Value> nodes);
  /// How many nodes have run.
  [[nodiscard]] std::int64_t work() const { return work_; }

 protected:
  virtual void execute(Value value);
  /// Hands values on to a control's results, or to its parameters, all at once.
  virtual void assign(const Values& to, const Values& from);
  virtual void see_note(const Node& /*note*/) {}
  [[nodiscard]] Scalar get(Value value) const;

  const Function& function_;
  const Description& description_;
  ValueMap<std::optional<Scalar>> values_;
  std::vector<Contents> buffers_;

 private:
  void access(Value value, const std::array<Scalar, 3>& operands);
  void repeat(const Control& control, std::int64_t first, std::int64_t end);
  /// Whether an iteration follows from the carried values alone, and changes nothing else.
  [[nodiscard]] bool is_self_contained(const Control& loop) const;
  [[nodiscard]] abi::Count& shared_word(std::int64_t word) const;
  [[nodiscard]] Scalar read(std::int64_t which, std::int64_t element) const;
  [[nodiscard]] Scalar interval(std::int64_t table, double x, std::int64_t count) const;
  void fill(std::int64_t table, std::int64_t element, Scalar value) const;
  [[nodiscard]] std::int64_t place_in_result(const ResultInfo& info, std::int64_t element) const;
  [[nodiscard]] Scalar recall(std::int64_t which, std::int64_t element) const;
  void write(std::int64_t which, std::int64_t element, Scalar value) const;

  const abi::Launch& launch_;
  MathsFamily family_;
  std::int64_t row_;
  std::optional<int> task_;
  std::int64_t work_ = 0;
  std::vector<Scalar> handed_on_;
};

/// Runs all the samples of a launch.
void interpret(const Function& function, const Description& description, const abi::Launch& launch,
               MathsFamily family);

/// Likewise, in place of `abi::Module::prepare`.
void interpret_task(const Function& function, const Description& description, const abi::Launch& launch,
                    MathsFamily family, int task);

}  // namespace kernelc::ir

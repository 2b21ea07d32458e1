#pragma once

#include <map>
#include <unordered_map>

#include "compiler/ir/builder.hpp"

namespace kernelc::lower {

/// A node of straight-line arithmetic on reals, or one of its leaves.
struct Formula {
  using Id = std::uint32_t;
  enum class Kind : std::uint8_t {
    constant,
    element,  ///< of `buffer`, which has not changed since it was read
    steady,   ///< a value from outside every region, such as a param
    varied,   ///< likewise, with derivatives
    local,    ///< any other value that is taken as it stands
    operation,
    sum,  ///< of the operands, each times its coefficient, from first to last
  };

  Kind kind = Kind::constant;
  ir::Op op = ir::Op::constant;
  ir::Type type = ir::Type::none;
  /// The bits of a constant, the position of an element, a value's number, or an operation's `immediate`.
  std::int64_t number = 0;
  ir::BufferId buffer = 0;
  std::vector<Id> operands;
  std::vector<double> coefficients;

  auto operator<=>(const Formula&) const = default;
};

/// The arithmetic behind some values of the builder's innermost region, as a graph in which equal formulas
/// are one. Operands come before their users.
class Formulas {
 public:
  using Id = Formula::Id;

  Formulas(const ir::Builder& build, ir::Type real);

  Id of(ir::Value value);
  /// Turns the chains of additions that differ too much to share a loop into sums. A chain is taken if it is
  /// long, or is one of the `results` but for a steady factor.
  void find_sums(const std::vector<Id>& results);

  [[nodiscard]] const Formula& operator[](Id id) const { return all_[id]; }
  [[nodiscard]] Id size() const { return static_cast<Id>(all_.size()); }

 private:
  Id add(Formula formula);
  Id constant(double number);
  [[nodiscard]] Formula leaf(ir::Value value);
  [[nodiscard]] bool is_arithmetic(ir::Value value);
  [[nodiscard]] bool is_varied(ir::Value value);
  [[nodiscard]] bool is_addition(Id id) const;
  [[nodiscard]] Id without_steady_factors(Id id) const;
  [[nodiscard]] std::optional<std::size_t> earlier_terms(Id addition) const;
  [[nodiscard]] Formula as_sum(Id addition, const std::vector<bool>& ends_chain) const;

  const ir::Builder& build_;
  ir::Type real_;
  std::vector<Formula> all_;
  /// Equal for formulas that differ only in their leaves' numbers.
  std::vector<std::uint64_t> outlines_;
  std::vector<std::size_t> additions_;  ///< in the chain that ends with each
  std::map<Formula, Id> ids_;
  std::unordered_map<ir::Value, Id> of_values_;
  std::unordered_map<ir::Value, bool> is_arithmetic_;
  std::unordered_map<ir::Value, bool> is_varied_;
  std::unordered_map<ir::BufferId, ir::Value> last_stores_;
  Id one_;
};

}  // namespace kernelc::lower

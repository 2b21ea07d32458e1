#pragma once

#include <fmt/format.h>

#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "compiler/ir/phases.hpp"
#include "compiler/print/outlining.hpp"
#include "compiler/sample_program.hpp"

namespace kernelc::print {

[[nodiscard]] std::string literal(ir::Type type, ir::Scalar value);
/// The type of an element of an input or a result.
[[nodiscard]] std::string_view storage_name(DType type);

/// Prints a run's `prepare`, and a sample's `start`, `step` and `finish` as C++: the names, control flow and
/// expressions that all targets share. A target adds where values are stored. Of the user's text, only
/// letters and digits of names reach the source.
class Printer {
 public:
  Printer(const SampleProgram& program, Device device);
  virtual ~Printer() = default;
  Printer(const Printer&) = delete;
  Printer& operator=(const Printer&) = delete;

 protected:
  using Body = std::function<void()>;

  [[nodiscard]] virtual std::string type_of(ir::Value value) const;
  /// `value`, in the form that `user` needs.
  [[nodiscard]] virtual std::string use_for(ir::Value value, ir::Value user) const;
  /// A target overrides this for all that touches memory or a library, and whatever it spells its own way.
  [[nodiscard]] virtual std::string expression(ir::Value value);
  /// What stands before each counted loop.
  virtual void print_loop_hint() {}

  /// The function for `prepare`, `start` or `finish`, whose `body` prints these `nodes`.
  virtual void print_phase(std::string_view prefix, std::string_view phase, std::string_view parameters,
                           const ir::Region& nodes, const Body& body);
  /// The whole function, which `print_phases` would otherwise print like the others.
  virtual void print_step(std::string_view prefix, std::string_view parameters);

  /// Defines a function that is never inlined. `head` runs from its type to its parameters.
  virtual void print_apart(std::string_view head, const Body& body) = 0;

  /// Any outlined functions of its body come before it, with the same parameters.
  void print_function(std::string_view prefix, std::string_view function_name, std::string_view parameters,
                      const Body& body);
  virtual void print(const ir::Region& region);
  void print_node(ir::Value value);
  /// Prints `count` statements that share no variable, by loops or in outlined functions if they are many.
  void print_each(std::size_t count, const std::function<void(std::size_t)>& statement);
  /// Has `place` name memory for each value that one outlined function passes on to another.
  void place_passed_values(const std::function<std::string(ir::Value)>& place);
  /// The statements of a step.
  void print_whole_step();
  /// Prints nothing for a buffer that is no table.
  void print_table(std::string_view qualifiers, ir::BufferId id, ir::Type type);
  /// Each is `prefix phase(parameters)`, and finds the `Carried` in `c`. `prepare` also takes the `task`.
  void print_phases(std::string_view prefix, std::string_view parameters);
  [[nodiscard]] std::string take_text() { return std::move(text_); }
  /// A measure of the time to compile all that has been printed.
  [[nodiscard]] std::size_t operations_printed() const { return operations_; }

  template <class... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    text_.append(2 * depth_, ' ');
    fmt::format_to(std::back_inserter(text_), format, std::forward<Arguments>(arguments)...);
    text_ += '\n';
  }
  void block(std::string_view opening, const Body& body, std::string_view closing = "}");

  [[nodiscard]] std::string name(ir::Value value) const;
  /// A value's name or its place in memory, or a constant's literal.
  [[nodiscard]] std::string use(ir::Value value) const;
  [[nodiscard]] std::string operand(ir::Value user, std::size_t position) const;
  /// `callee` applied to the operands of `value`.
  [[nodiscard]] std::string call(std::string_view callee, ir::Value value) const;

  /// The typed address of an array's or a table's first element.
  [[nodiscard]] std::string array(std::int64_t input) const;
  /// Elements for one sample.
  template <class Info>
  [[nodiscard]] static std::int64_t stored_size(const Info& info) {
    return element_count(info.shape) * parts_of(info.type);
  }

  [[nodiscard]] std::string result_array(std::int64_t result) const;
  /// The elements from one sample's result to the next one's. It is 0 if they are ragged, since positions
  /// then count from the start of all.
  [[nodiscard]] std::string result_size(const ResultInfo& result) const;

  /// What a `Carried` holds besides the row and the arrays.
  [[nodiscard]] ir::Values fields() const;
  [[nodiscard]] std::string field(ir::Value value) const;
  /// The arrays that outlive a phase, or those that do not.
  [[nodiscard]] std::vector<ir::BufferId> arrays(bool carried) const;

  const ir::Function& function;
  const Description& description;
  const ir::Phases phases;
  const ir::Control& steps;
  const bool is_outlined;
  /// What stands for each value that lies in memory.
  std::unordered_map<ir::Value, std::string> places;
  /// The fields that are elements of arrays, and have no name of their own.
  std::unordered_map<ir::Value, std::string> fields_in_arrays;

 private:
  [[nodiscard]] std::string declaration(ir::Value value) const;
  void print_outlined(const Body& body);
  void recall(const ir::Values& values, const ir::Values& fields);
  void recall_kept();
  void carry_on(const ir::Values& values);
  void assign(const ir::Values& targets, const ir::Values& values);
  void print_control(ir::Value value);

  Device device_;
  Outlining outlining_;
  int outlined_count_ = 0;
  /// Of the function that is being printed: its parameters, and the text that comes before it.
  std::string parameters_;
  std::string preceding_;
  std::string text_;
  std::size_t depth_ = 0;
  std::size_t operations_ = 0;
};

}  // namespace kernelc::print

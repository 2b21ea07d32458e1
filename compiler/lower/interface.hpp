#pragma once

#include "compiler/lower/evaluator.hpp"

namespace kernelc::lower {

/// Reads a model's or a kernel's inputs and writes its results, adding each to the description.
class Interface {
 public:
  using Fallback = std::function<Elements()>;

  /// An element such as `x[0]` among the unit's declared names is an input of its own.
  Interface(const dsl::Unit& unit, Lowering& lowering, Flow& flow);

  /// Gives the named sizes their values, and the `array`s and params that have those.
  void bind_arrays(Environment& environment);
  /// These give the input's data where the run has some, and else the fallback.
  Tensor read(InputInfo info, ir::Type type, const Fallback& fallback);
  Tensor read_variable(const dsl::Variable& variable, InputInfo::Kind kind, const Fallback& fallback);
  Tensor read_key(const std::string& key, ir::Type type, const Shape& shape, const Fallback& fallback);
  /// For a model that has no `t1`. The run must give one, unless the last of `solve.times` can stand for it.
  Value read_end_time(Value t0);
  /// Whether the run has data for the key that was read last.
  Value key_is_given() { return build_.access(Op::given, ir::Type::boolean, last_key_); }

  /// What was worked out after a fault is no answer, so it is shown as missing.
  Elements unless_failed(Value fault, const Tensor& value);
  void write(const std::string& name, ir::Type type, const Shape& shape, const Elements& elements);
  void write(const std::string& name, const Tensor& value) {
    write(name, value.type, value.shape, tensors_.elements(value));
  }
  /// Gives a result its place in the description, ahead of its values.
  void declare(const std::string& name, ir::Type type, const Shape& shape,
               ResultInfo::Kind kind = ResultInfo::Kind::always);
  /// Whether the run keeps a result that has been declared.
  Value is_kept(const std::string& name) {
    return build_.access(Op::is_kept, ir::Type::boolean, results_.at(name));
  }
  void write_element(const std::string& name, Value position, Value value);
  /// After a fault, it is missing.
  void write_output(const dsl::Variable& output, const Tensor& value, Value fault);
  /// The sample's lengths, and the params that have named sizes. Most are results only if a run asks.
  void write_data(const Environment& environment, const std::set<const dsl::Variable*>& by_default = {});
  void write_param(const dsl::Variable& param, const Tensor& value);
  void write_status(Value status);

 private:
  Rows read_size(const dsl::Variable& size);
  Tensor read_array(const dsl::ArrayInput& array);
  /// Runs the loop only if the run keeps one of the results that it writes.
  void write_rows(const std::vector<std::string>& names, const Flow::Action& loop);
  Elements data_of(std::int64_t input, ir::Type type);
  [[nodiscard]] bool is_wrt(std::int64_t input) const;
  /// An element of such an input, whether it was given or not.
  Value marked(std::int64_t input, Value position, Value value);
  Value with_own_tangent(Value mark);
  void overrule_elements(const InputInfo& whole, const Place& place);
  [[nodiscard]] InputInfo key_info(const std::string& key) const;
  Value farthest_time(Value t0);
  /// Gives the elements at these positions a direction each.
  Tensor varied(const Tensor& value, const std::map<std::int64_t, std::int64_t>& direction_at);
  void declare(ResultInfo info);

  const dsl::Unit& unit_;
  Lowering& lowering_;
  ir::Builder& build_;
  Flow& flow_;
  Tensors tensors_;
  std::multimap<std::string_view, std::string> element_inputs_;  ///< by the name of the whole
  std::optional<Tensor> times_;
  std::int64_t last_key_ = 0;
  std::int64_t tangents_seeded_ = 0;
  std::map<std::string, std::int64_t> results_;
};

}  // namespace kernelc::lower

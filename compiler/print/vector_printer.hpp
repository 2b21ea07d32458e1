#pragma once

#include <map>

#include "compiler/print/host_printer.hpp"
#include "compiler/print/overlay.hpp"
#include "compiler/print/printer.hpp"

namespace kernelc::print {

/// What the CPU's two printers share: a `varying` value is a vector, in the words of `lanes.inc`, and any
/// other is a scalar. Each printer says what the lanes stand for, and how they reach memory.
class VectorPrinter : public Printer {
 public:
  /// Needs: only control that all lanes share.
  VectorPrinter(const SampleProgram& program, ir::ValueMap<bool> varying_values);

 protected:
  [[nodiscard]] static std::string vector_name(ir::Type type);
  [[nodiscard]] std::string type_of(ir::Value value) const override;
  /// A vector in any case.
  [[nodiscard]] std::string on_lanes(ir::Value value) const;
  [[nodiscard]] std::string use_for(ir::Value value, ir::Value user) const override;
  [[nodiscard]] std::string expression(ir::Value value) override;
  void print_apart(std::string_view head, const Body& body) override;
  /// Likewise, but it is no reason for the source to take only a few passes.
  void print_in_any_part(std::string_view head, const Body& body);

  [[nodiscard]] std::string buffer(ir::BufferId id) const;
  void declare_fields();
  /// What stands before the name of an array of that type.
  [[nodiscard]] virtual std::string array_element(ir::Type type) const = 0;
  /// Those of a `Carried`, or of a `Scratch`.
  void declare_arrays(bool carried);
  void print_tables();
  /// The type of an element in memory.
  [[nodiscard]] static std::string_view stored_name(const ir::Buffer& buffer);
  /// What `Scratch` holds besides buffers: where each table was last read, and what outlined functions pass
  /// on.
  void declare_scratch_values();
  /// With the text, the maths functions and the parts filled in.
  [[nodiscard]] HostProgram take_program();

  const ir::ValueMap<bool> varying;
  const Overlay overlay;

 private:
  [[nodiscard]] bool is_narrow(ir::Value condition) const;
  std::size_t maths_slot(std::string_view name, ir::Type type);

  const ir::ValueMap<bool> only_selects_;
  bool takes_few_passes_ = false;
  std::vector<std::size_t> sizes_apart_;  ///< the operations of each function that may go in any part
  /// How many values of each type go from one outlined function to another.
  std::map<std::string, int> passed_;
  std::map<std::string, int> kept_;  ///< likewise, from the start to a later phase
  std::vector<MathsImport> maths_;
};

}  // namespace kernelc::print

#pragma once

#include <memory>

#include "compiler/lower/source_map.hpp"
#include "compiler/lower/tensor.hpp"

namespace kernelc::lower {

/// For a replay, says where in the source each node comes from, and adds notes of values. Otherwise this does
/// nothing. It makes no arithmetic of its own, which could change how the rest is rounded.
class Probes {
  /// What lowering is inside.
  struct Context {
    ir::Origin origin;
    std::vector<std::pair<const dsl::Variable*, Value>> loops;
    std::optional<dsl::Span> call;
    bool is_in_library = false;
  };

 public:
  /// Lasts while the nodes in question are made.
  class [[nodiscard]] Scope {
   public:
    Scope() = default;
    Scope(Probes& probes, Context inner) : probes_(&probes), outer_(probes.enter(std::move(inner))) {}
    ~Scope() {
      if (probes_ != nullptr) probes_->enter(std::move(outer_));
    }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    Probes* probes_ = nullptr;
    Context outer_;
  };

  /// `replayed` is null unless this is for a replay.
  Probes(ir::Builder& build, const dsl::Unit* replayed);

  /// Null, likewise.
  [[nodiscard]] SourceMap* map() const { return map_.get(); }
  [[nodiscard]] std::shared_ptr<const SourceMap> finish(const FaultSites& faults);

  /// `values` are those of the first operands, or of their elements at `position`.
  Scope at(const dsl::Expr& expr, std::span<const dsl::Expr* const> operands, std::span<const Value> values,
           Value position = Value::none);
  /// A sum or the like takes in a term.
  Scope at_term(dsl::Span span, Value total, Value term);
  Scope at_subscript(dsl::Span span, const dsl::Subscript& subscript, Value start, Value end, Value length);
  Scope at_lengths(dsl::Span span, Value one, Value other);
  /// Loops have used up their iterations. `condition` is that of a `while`, or none.
  Scope at_limit(dsl::Span span, Value condition, Value limit);
  /// All that the library does counts as the user's call.
  Scope in_call(const dsl::Expr& expr, const dsl::Call& call, const std::vector<Tensor>& arguments);
  /// Gives that call a variable of the library's as its only operand.
  Scope showing(const dsl::Expr& variable, Value value);
  Scope in_loop(const dsl::Variable& index, Value value);

  void note(Note note, std::int64_t position, Value value);
  void note(Note note, Tensors& tensors, std::span<const Tensor> vectors);

 private:
  using Operands = std::vector<std::pair<Site::Operand, Value>>;

  [[nodiscard]] bool is_off() const { return !map_ || context_.is_in_library; }
  /// Gives the one that it replaces.
  Context enter(Context context);
  [[nodiscard]] Context at_site(dsl::Span span, Operands operands);

  ir::Builder& build_;
  std::shared_ptr<SourceMap> map_;
  Context context_;
};

}  // namespace kernelc::lower

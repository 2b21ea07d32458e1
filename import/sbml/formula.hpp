#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace kernelc::sbml {

/// How tightly a formula holds together, in the order of the language's operators.
enum class Binding {
  conditional,
  disjunction,
  conjunction,
  negation,
  comparison,
  sum,
  product,
  sign,
  power,
  atom
};

/// An expression of the language. SBML mixes numbers and truth values freely, so each operation converts its
/// operands to the kind that it takes.
class Formula {
 public:
  enum class Form { literal, name, time, prefix, infix, call, conditional, delay, list, element };

  struct Node {
    Form form;
    std::string text;  ///< the literal, the name, the operator or the function
    std::vector<Formula> operands;
    Binding binding = Binding::atom;
    bool is_truth = false;
  };

  explicit Formula(Node node) : node_(std::make_shared<const Node>(std::move(node))) {}
  /// Needs: it is finite.
  [[nodiscard]] static Formula number(double value);
  [[nodiscard]] static Formula truth(bool value);
  /// Text that stands for the same everywhere, such as `pi` or a function's parameter.
  [[nodiscard]] static Formula literal(std::string text) { return Formula({Form::literal, std::move(text)}); }
  /// What a declaration of the model stands for.
  [[nodiscard]] static Formula name(std::string text) { return Formula({Form::name, std::move(text)}); }
  [[nodiscard]] static Formula time() { return Formula({Form::time, "t"}); }

  const Node* operator->() const { return node_.get(); }
  /// Whether both are the very same node.
  bool operator==(const Formula&) const = default;
  [[nodiscard]] bool is(std::string_view literal) const {
    return node_->form == Form::literal && node_->text == literal;
  }

  [[nodiscard]] Formula as_number() const;
  [[nodiscard]] Formula as_truth() const;
  /// Itself, if no operand changes.
  [[nodiscard]] Formula with_operands(const std::function<Formula(const Formula&)>& changed) const;
  /// Visits each node once.
  void for_each_part(const std::function<void(const Formula&)>& visit) const;
  /// In brackets, if it binds more loosely than `least`. Throws `Error` if it outgrows a source file.
  [[nodiscard]] std::string text(Binding least = Binding::conditional) const;

 private:
  std::shared_ptr<const Node> node_;
};

/// With backticks, if it is a reserved word.
[[nodiscard]] std::string spelled(std::string_view name);

Formula operator-(const Formula& value);
Formula operator+(const Formula& left, const Formula& right);
Formula operator-(const Formula& left, const Formula& right);
Formula operator*(const Formula& left, const Formula& right);
Formula operator/(const Formula& left, const Formula& right);
Formula operator!(const Formula& condition);
Formula operator&&(const Formula& left, const Formula& right);
Formula operator||(const Formula& left, const Formula& right);
[[nodiscard]] Formula power(const Formula& base, const Formula& exponent);
[[nodiscard]] Formula compare(std::string symbol, const Formula& left, const Formula& right);
[[nodiscard]] Formula choose(const Formula& condition, const Formula& chosen, const Formula& otherwise);
[[nodiscard]] Formula call(std::string function, std::vector<Formula> arguments, bool gives_truth = false);
[[nodiscard]] Formula delay(const Formula& value, const Formula& lag);
[[nodiscard]] Formula list(std::vector<Formula> elements);
[[nodiscard]] Formula element(const Formula& array, const Formula& index);
/// `total + term` or `total - term`, where a total of 0 is left out.
[[nodiscard]] Formula accumulate(const Formula& total, const Formula& term, bool subtracts = false);
/// `factor * value`, where a factor of 1 is left out.
[[nodiscard]] Formula scaled(const Formula& factor, const Formula& value);

}  // namespace kernelc::sbml

#include "compiler/ir/listing.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "dsl/operation.hpp"

namespace kernelc::ir {
namespace {

std::string literal(Type type, Scalar value) {
  if (type == Type::boolean) return value.bits != 0 ? "true" : "false";
  if (type == Type::f32) return fmt::format("{:#}", static_cast<float>(value.real()));
  return type == Type::f64 ? fmt::format("{:#}", value.real()) : std::to_string(value.bits);
}

class Lister {
 public:
  Lister(const Function& function, const dsl::Sources& sources) : function_(function), sources_(sources) {}

  std::string run() {
    for (std::size_t i = 0; i < function_.buffers.size(); ++i) {
      const Buffer& buffer = function_.buffers[i];
      std::vector<std::string> contents;
      for (const Scalar value : buffer.contents) contents.push_back(literal(buffer.type, value));
      line(fmt::format("buffer #{}: {}[{}]{}{}", i, name_of(buffer.type), buffer.size,
                       contents.empty() ? "" : " = ", fmt::join(contents, ", ")));
    }
    for (const Value value : function_.body.nodes) list(value);
    return std::move(text_);
  }

 private:
  void line(const std::string& content) { text_ += std::string(2 * depth_, ' ') + content + '\n'; }

  [[nodiscard]] std::string name(Value value) const {
    if (const std::optional<Scalar> known = function_.constant(value))
      return literal(function_[value].type, *known);
    const std::string& label = function_.labels[value].name;
    return fmt::format("%{}{}{}", label, label.empty() ? "" : ".", static_cast<std::uint32_t>(value));
  }

  [[nodiscard]] std::string names(std::span<const Value> values) const {
    std::string text;
    for (const Value value : values) text += (text.empty() ? "" : ", ") + name(value);
    return text;
  }

  std::string origin(Value value) {
    const std::optional<dsl::Span>& span = function_.labels[value].span;
    if (!span) return "";
    const auto [place, is_new] = places_.try_emplace(*span);
    if (is_new) place->second = "   ; " + sources_.place(*span);
    return place->second;
  }

  void list(Value value) {
    const Node& node = function_[value];
    if (is_control(node.op)) return list_control(value);
    std::string text(node.op == Op::maths ? name_of(static_cast<dsl::Maths>(node.immediate))
                                          : info(node.op).name);
    if ((node.op >= Op::given && node.op <= Op::random) || node.op == Op::demand || node.op == Op::vary ||
        node.op == Op::derivative || node.op == Op::wrt)
      text += fmt::format(" #{}", node.immediate);
    if (!node.operands().empty()) text += ' ' + names(node.operands());
    line(node.type == Type::none
             ? text
             : fmt::format("{}: {} = {}{}", name(value), name_of(node.type), text, origin(value)));
  }

  void list_control(Value value) {
    const Node& node = function_[value];
    const Control& control = function_.control(value);
    std::string header = control.results.empty() ? "" : names(control.results) + " = ";
    if (node.op == Op::branch) {
      header += "if " + name(node[0]);
    } else {
      header += node.op == Op::steps
                    ? "steps"
                    : fmt::format("for {} in {}..{}", name(control.index), name(node[0]), name(node[1]));
      header += fmt::format(" carrying {} from {}", names(control.parameters), names(control.initial));
    }
    line(header + " {");
    list_region(control.body);
    if (node.op == Op::branch) {
      line("} else {");
      list_region(control.otherwise);
    }
    line("}");
  }

  void list_region(const Region& region) {
    ++depth_;
    for (const Value value : region.nodes) list(value);
    if (!region.yields.empty()) line("yield " + names(region.yields));
    --depth_;
  }

  const Function& function_;
  const dsl::Sources& sources_;
  std::map<dsl::Span, std::string> places_;
  std::string text_;
  std::size_t depth_ = 0;
};

}  // namespace

std::string to_listing(const Function& function, const dsl::Sources& sources) {
  return Lister(function, sources).run();
}

}  // namespace kernelc::ir

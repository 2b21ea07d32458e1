#include "compiler/replay/operands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

namespace kernelc::replay {
namespace {

using Operand = lower::Site::Operand;

bool is_part_of_name(char byte) {
  return std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '_' || (byte & 0x80) != 0;
}

bool is_name(std::string_view text) {
  return !text.empty() && std::isdigit(static_cast<unsigned char>(text[0])) == 0 && text != "nan" &&
         text != "inf" && std::ranges::all_of(text, is_part_of_name);
}

bool mentions(std::string_view text, std::string_view name) {
  for (std::size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
    const std::size_t end = at + name.size();
    if ((at == 0 || !is_part_of_name(text[at - 1])) && (end == text.size() || !is_part_of_name(text[end])))
      return true;
  }
  return false;
}

class OperandReader {
 public:
  OperandReader(const Program& program, const ir::ValueMap<std::optional<ir::Scalar>>& values)
      : function_(program.annotated.function),
        sites_(program.map->sites),
        quoter_(program.compilation->sources()),
        values_(values) {}

  Operands run(const ir::Origin& origin) {
    read(origin, 0);
    return std::move(found_);
  }

 private:
  static constexpr int deepest = 8;
  static constexpr std::size_t most_shown = 6;

  void read(const ir::Origin& origin, int depth) {
    const lower::Site& site = sites_[*origin.site];
    const std::string whole = quoter_.text(site.span);
    std::optional<std::int64_t> element;
    std::span<const ir::Value> rest = origin.operands;
    for (const Operand& operand : site.operands) {
      const std::span parts = rest.first(operand.is_complex ? 2 : 1);
      rest = rest.subspan(parts.size());
      if (!std::ranges::all_of(parts,
                               [&](ir::Value part) { return part != ir::Value::none && values_[part]; }))
        continue;
      switch (operand.kind) {
        case Operand::Kind::position: element = values_[parts[0]]->bits; break;
        case Operand::Kind::index:
          if (depth == 0 && mentions(whole, operand.name)) show(std::string(operand.name), parts);
          break;
        case Operand::Kind::other:
          if (depth == 0) show(std::string(operand.name), parts);
          break;
        case Operand::Kind::array: read_expression(operand, parts, whole, element, depth); break;
        case Operand::Kind::expression: read_expression(operand, parts, whole, std::nullopt, depth); break;
      }
    }
    if (depth == 0) found_.element = element;
  }

  void read_expression(const Operand& operand, std::span<const ir::Value> parts, const std::string& whole,
                       std::optional<std::int64_t> element, int depth) {
    if (!quoter_.is_users(operand.span)) return;
    const std::string text = operand.name.empty() ? quoter_.text(operand.span) : std::string(operand.name);
    if (is_name(text)) return show(element ? element_name(text, operand.shape, *element) : text, parts);
    if (std::ranges::all_of(parts, [&](ir::Value part) { return function_.constant(part).has_value(); })) {
      const bool is_spoiled = is_real(function_[parts[0]].type) && !std::isfinite(values_[parts[0]]->real());
      if (is_spoiled && text != "nan" && text != "inf") show(text, parts);
      return;
    }
    // An equal value may have been made first somewhere else, of other names.
    const ir::Origin& inner = function_.origins[parts[0]];
    const bool has_operands =
        inner.site && quoter_.text(sites_[*inner.site].span) == text && !sites_[*inner.site].operands.empty();
    if (text != whole && (depth == 0 || !has_operands)) show(text, parts);
    if (has_operands && depth < deepest) read(inner, depth + 1);
  }

  void show(const std::string& name, std::span<const ir::Value> parts) {
    const ir::Type type = function_[parts[0]].type;
    if (type == ir::Type::boolean || found_.shown.size() == most_shown) return;
    const auto real = [&](ir::Value part) {
      return brief_operand(values_[part]->real(), type == ir::Type::f32);
    };
    std::string value = is_real(type) ? real(parts[0]) : std::to_string(values_[parts[0]]->bits);
    if (parts.size() == 2)
      value += fmt::format("{}{}i", values_[parts[1]]->real() < 0 ? "" : "+", real(parts[1]));
    const std::string shown = fmt::format("{} = {}", name, value);
    if (std::ranges::count(found_.shown, shown) > 0) return;
    found_.shown.push_back(shown);
    found_.values.insert(found_.values.end(), parts.begin(), parts.end());
  }

  const ir::Function& function_;
  const std::vector<lower::Site>& sites_;
  Quoter quoter_;
  const ir::ValueMap<std::optional<ir::Scalar>>& values_;
  Operands found_;
};

}  // namespace

Operands read_operands(const Program& program, const ir::Origin& origin,
                       const ir::ValueMap<std::optional<ir::Scalar>>& values) {
  return OperandReader(program, values).run(origin);
}

}  // namespace kernelc::replay

#include "import/sbml/writer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "dsl/limits.hpp"
#include "import/sbml/dynamics.hpp"

namespace kernelc::sbml {
namespace {

/// `S.amount` or `S.concentration`, which is there only to be kept.
bool is_conversion(const Declaration& declaration) {
  return declaration.kind == Declaration::Kind::let && declaration.name.find('.') != std::string::npos;
}

class Writer {
 public:
  Writer(const System& system, Names& names)
      : system_(system), declarations_(system.declarations), names_(names) {}

  std::string body() {
    const std::vector<const Declaration*> order = declarations_.in_order();
    // The behaviour comes first, since it shows which of the values that are missing are needed.
    std::vector<std::string> paragraphs = {"", reactions(), equations()};
    for (const System::Action& action : system_.actions) paragraphs.push_back(when(action));
    for (const Declaration* declaration : order) {
      if (declaration->value && !is_conversion(*declaration)) written_.push_back(*declaration->value);
    }
    const std::set<std::string> needed = declarations_.needed_by(written_);
    std::string conversions;
    for (const Declaration* declaration : order) {
      (is_conversion(*declaration) ? conversions : paragraphs[0]) +=
          declare(*declaration, needed.contains(declaration->name));
    }
    const std::int64_t states = std::ranges::count(order, Declaration::Kind::state, &Declaration::kind);
    if (states == 0)
      paragraphs.push_back(
          fmt::format("  state {0} = t  # a model needs a state\n  {0}' = 1\n", names_.fresh("clock")));
    paragraphs.push_back(conversions);
    paragraphs.push_back(solve_block(states));
    std::erase(paragraphs, "");
    return fmt::to_string(fmt::join(paragraphs, "\n"));
  }

 private:
  std::string text(const Formula& formula, Binding least = Binding::conditional) {
    written_.push_back(formula);
    return declarations_.with_history(formula).text(least);
  }

  static std::string line(std::string_view code, std::string_view comment = "") {
    return comment.empty() ? fmt::format("  {}\n", code) : fmt::format("  {}  # {}\n", code, comment);
  }

  std::string declare(const Declaration& declaration, bool is_needed) {
    using enum Declaration::Kind;
    const std::string name = spelled(declaration.name);
    if (declaration.kind == let)
      return line(fmt::format("let {} = {}", name, text(*declaration.value)), declaration.comment);
    const bool is_param =
        declaration.kind == constant && declarations_.is_fixed(Formula::name(declaration.name));
    const std::string_view keyword = declaration.kind == state ? "state" : "var";
    const std::string head = fmt::format("{} {}", is_param ? "param" : keyword, name);
    if (!declaration.value) return declare_without_value(declaration, head, is_needed);
    const Formula value = declarations_.at_start(*declaration.value);
    if (const Declaration* guess = declarations_.guess_in(value); guess != nullptr && !declaration.is_guess) {
      refuse(declaration.element,
             fmt::format("starts from the value of `{}`, which an algebraic rule determines only later",
                         guess->name));
    }
    return line(head + " = " + value.text(), declaration.comment);
  }

  // A comparison would hide a NaN. A state that starts as one fails its sample, so only it can do without a
  // `param` that the run must give.
  std::string declare_without_value(const Declaration& declaration, const std::string& head, bool is_needed) {
    constexpr std::string_view comment = "the model gives it no value";
    if (!is_needed || declaration.kind == Declaration::Kind::state)
      return line(head + " = " + names_.constant("nan").text(), comment);
    if (declaration.kind == Declaration::Kind::constant) return line(head, comment);
    const std::string input = names_.fresh(declaration.element.getId() + "_initial");
    return line("param " + input, comment) + line(head + " = " + input);
  }

  [[nodiscard]] std::string solve_block(std::int64_t states) const {
    std::vector<std::string_view> keys;
    // Published networks are nearly all stiff, and `auto` would compile and try an explicit method first.
    if (!system_.reactions.empty() && states <= dsl::limits::stiff_states)
      keys.emplace_back("method = rodas5p");
    if (!system_.actions.empty() || !system_.constraints.empty()) keys.emplace_back("saved = after");
    return keys.empty() ? "" : line(fmt::format("solve {{ {} }}", fmt::join(keys, "; ")));
  }

  std::string side(const std::vector<System::Share>& shares, bool shows_volumes) {
    std::vector<std::string> terms;
    for (const auto& [coefficient, state, volume] : shares) {
      std::string& term = terms.emplace_back(spelled(state));
      if (!coefficient.is("1")) term.insert(0, text(coefficient, Binding::product) + " * ");
      if (shows_volumes && !volume.is("1")) term += " / " + text(volume);
    }
    return fmt::to_string(fmt::join(terms, " + "));
  }

  std::string reactions() {
    std::string lines;
    for (const auto& [reactants, products, rate] : system_.reactions) {
      const Formula& volume = (reactants.empty() ? products : reactants).front().volume;
      const auto is_elsewhere = [&](const System::Share& share) {
        return share.volume->text != volume->text;
      };
      const bool crosses =
          std::ranges::any_of(reactants, is_elsewhere) || std::ranges::any_of(products, is_elsewhere);
      lines +=
          line(fmt::format("reaction {}{}-> {}: {}", side(reactants, crosses), reactants.empty() ? "" : " ",
                           side(products, crosses), text(crosses ? rate : rate / volume)));
    }
    return lines;
  }

  std::string equations() {
    std::string lines;
    for (const auto& [state, rate] : system_.equations)
      lines += line(fmt::format("{}' = {}", spelled(state), text(rate)));
    for (const Formula& residual : system_.constraints) lines += line("0 = " + text(residual));
    return lines;
  }

  std::string assignment(const System::Assignment& own) {
    return spelled(own.name) + " = " + text(own.value);
  }

  std::string when(const System::Action& action) {
    std::string head = "when " + text(action.condition, Binding::disjunction);
    if (action.fires_at_start) head += " from t0";
    if (action.delay) head += " after " + text(*action.delay, Binding::sum);
    if (action.priority) head += " priority " + text(*action.priority, Binding::sum);
    if (!action.is_persistent) head += " not persistent";
    for (const System::Assignment& capture : action.captures)
      head += (&capture == action.captures.data() ? " with " : ", ") + assignment(capture);
    std::string lines = line(head + " {", action.comment);
    for (const System::Assignment& own : action.lets) lines += line("  let " + assignment(own));
    for (const System::Assignment& own : action.assignments) lines += line("  " + assignment(own));
    if (action.fails) lines += line("  fail");
    return lines + line("}");
  }

  const System& system_;
  const Declarations& declarations_;
  Names& names_;
  std::vector<Formula> written_;
};

}  // namespace

std::string write_source(const Model& model, const System& system, Names& names) {
  const std::string body = Writer(system, names).body();
  const std::string title = title_of(model);
  std::string text = fmt::format("# {}{}Imported from SBML Level {} Version {}.\n", title,
                                 title.empty() ? "" : "\n# ", model.getLevel(), model.getVersion());
  for (const std::string& warning : names.warnings()) text += fmt::format("# Note that {}.\n", warning);
  text += '\n';
  for (const auto& [hidden, name] : names.stand_ins()) text += fmt::format("const {} = {}\n", name, hidden);
  for (const std::string& function : system.functions) text += function + '\n';
  if (!text.ends_with("\n\n")) text += '\n';
  const bool has_id = model.isSetId() && SyntaxChecker::isValidSBMLSId(model.getId());
  return text + fmt::format("model {} {{\n{}}}\n", has_id ? spelled(model.getId()) : "imported", body);
}

}  // namespace kernelc::sbml

#include "dsl/diagnostics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>

namespace kernelc::dsl {
namespace {

constexpr std::size_t most_shown = 30;
constexpr std::size_t context_bytes = 100;

// Control characters would disturb the terminal; a tab keeps the caret aligned only as a space.
std::string printable(std::string_view text) {
  std::string result(text);
  std::ranges::replace_if(result, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  return result;
}

// A message may quote a name or a type of any length.
std::string abridged(const std::string& text) {
  constexpr std::size_t kept_at_each_end = 400;
  if (text.size() <= 2 * kept_at_each_end) return printable(text);
  std::size_t head = kept_at_each_end;
  std::size_t tail = text.size() - kept_at_each_end;
  while (head > 0 && is_continuation_byte(text[head])) --head;
  while (tail < text.size() && is_continuation_byte(text[tail])) ++tail;
  return printable(text.substr(0, head) + "..." + text.substr(tail));
}

// fmt pads by display width, which is what a caret under wide characters needs.
std::size_t display_width(const std::string& text) {
  const std::size_t field = 2 * text.size() + 1;
  return field - (fmt::formatted_size("{:<{}}", text, field) - text.size());
}

std::string excerpt(const Sources& sources, Span span) {
  const Location location = sources.locate(span);
  const std::string_view line = location.line_text;
  const std::size_t begin = std::min(location.offset_in_line, line.size());
  std::size_t left = begin - std::min(begin, context_bytes);
  std::size_t right = std::min(line.size(), begin + context_bytes);
  while (left > 0 && is_continuation_byte(line[left])) --left;
  while (right < line.size() && is_continuation_byte(line[right])) ++right;

  const std::string lead = (left > 0 ? "..." : "") + printable(line.substr(left, begin - left));
  const std::string rest = printable(line.substr(begin, right - begin));
  const std::size_t carets = std::max<std::size_t>(1, display_width(rest.substr(0, span.end - span.begin)));
  const std::string number = fmt::format("{:>5}", location.line);
  return fmt::format("{} | {}{}{}\n{} | {}{}\n", number, lead, rest, right < line.size() ? "..." : "",
                     std::string(number.size(), ' '), std::string(display_width(lead), ' '),
                     std::string(carets, '^'));
}

std::string render_one(const Sources& sources, const Diagnostic& diagnostic) {
  std::string text = fmt::format("{}: {}: {} [{}]\n", sources.place(diagnostic.span),
                                 diagnostic.severity == Severity::error ? "error" : "warning",
                                 abridged(diagnostic.message), diagnostic.code);
  text += excerpt(sources, diagnostic.span);
  if (diagnostic.note) {
    text += fmt::format("  note: {} at {}\n", diagnostic.note->text, sources.place(diagnostic.note->span));
  }
  if (!diagnostic.hint.empty()) text += fmt::format("  hint: {}\n", abridged(diagnostic.hint));
  return text;
}

}  // namespace

void Diagnostics::report(Diagnostic diagnostic) { all_.push_back(std::move(diagnostic)); }

bool Diagnostics::has_errors(std::size_t skipped) const {
  return std::ranges::any_of(std::span(all_).subspan(skipped),
                             [](const Diagnostic& one) { return one.severity == Severity::error; });
}

std::string Diagnostics::render(const Sources& sources) const {
  // A function's body is checked once for each use, and would repeat itself.
  std::set<std::pair<Span, std::string_view>> seen;
  std::vector<const Diagnostic*> distinct;
  for (const Diagnostic& one : all_) {
    if (seen.emplace(one.span, one.code).second) distinct.push_back(&one);
  }
  std::ranges::sort(distinct, {}, [](const Diagnostic* one) { return std::pair(one->span, one); });

  std::string text;
  for (std::size_t i = 0; i < std::min(distinct.size(), most_shown); ++i)
    text += render_one(sources, *distinct[i]);
  if (distinct.size() > most_shown) text += fmt::format("... and {} more\n", distinct.size() - most_shown);
  return text;
}

}  // namespace kernelc::dsl

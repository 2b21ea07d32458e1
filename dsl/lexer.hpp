#pragma once

#include <string_view>
#include <vector>

#include "dsl/diagnostics.hpp"
#include "dsl/source.hpp"

namespace kernelc::dsl {

struct Token {
  enum class Kind {
    name,
    keyword,
    number,
    string,
    symbol,
    invalid,  ///< already reported
    end,
  };

  Kind kind = Kind::end;
  std::string_view text;
  Span span;
  /// Line breaks are not tokens: whether one ends a statement is for the parser to say.
  bool starts_line = false;

  [[nodiscard]] bool is(std::string_view spelling) const {
    return (kind == Kind::keyword || kind == Kind::symbol) && text == spelling;
  }
};

/// The last token is always `end`.
[[nodiscard]] std::vector<Token> tokenize(const Sources& sources, FileId file, Diagnostics& diagnostics);

}  // namespace kernelc::dsl

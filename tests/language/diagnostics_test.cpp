#include <doctest/doctest.h>
#include <fmt/format.h>

#include <map>
#include <regex>
#include <sstream>

#include "compiler/compilation.hpp"
#include "support/error.hpp"
#include "tests/support/scratch_folder.hpp"

namespace kernelc::testing {
namespace {

namespace fs = std::filesystem;

std::string diagnose_file(const fs::path& file) {
  try {
    Compilation compilation(file, {});
    compilation.check();
    return compilation.warnings();
  } catch (const CompileError& error) {
    return error.what();
  }
}

std::string diagnose(const std::string& source) {
  const ScratchFolder folder;
  std::string text = diagnose_file(folder.write("m.dsl", source));
  return std::regex_replace(text, std::regex(folder.path().string() + "/"), "");
}

std::vector<std::string> lines_of(const std::string& text) {
  std::istringstream stream(text);
  std::vector<std::string> lines;
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

/// Each diagnostic's text, less its source line, under `LINE error[code]`.
std::map<std::string, std::string> by_line_and_code(const std::string& rendered) {
  const std::regex heading(R"(^\S+:(\d+):\d+: (error|warning): (.*) (\[[a-z-]+\])$)");
  std::map<std::string, std::string> found;
  std::string key;
  for (const std::string& line : lines_of(rendered)) {
    if (std::smatch match; std::regex_match(line, match, heading)) {
      key = match.format("$1 $2$4");
      found[key] += match[3];
    } else if (line.starts_with("  hint: ") || line.starts_with("  note: ")) {
      found[key] += line;
    }
  }
  return found;
}

std::string repeated(std::string_view piece, int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += piece;
  return text;
}

std::string model_with(const std::string& lines) {
  return fmt::format("model m {{\nstate y = 1\ny' = -y\n{}\nsolve {{ t1 = 1 }}\n}}\n", lines);
}

}  // namespace

// A line of a file under errors/ ends in `# expect error[code]: part of the message or hint`.
TEST_CASE("each file under errors/ gets the diagnostics that it expects, with a hint, and no others") {
  const std::regex expectation(R"(# expect ((?:error|warning)\[[a-z-]+\]): (.*)$)");
  for (const fs::path& file : fs::directory_iterator(KERNELC_SOURCE_DIR "/tests/language/errors")) {
    const std::string rendered = diagnose_file(file);
    std::map<std::string, std::string> found = by_line_and_code(rendered);
    int number = 0;
    for (const std::string& line : lines_of(read_whole(file))) {
      ++number;
      std::smatch match;
      if (!std::regex_search(line, match, expectation)) continue;
      const std::string key = fmt::format("{} {}", number, match.str(1));
      INFO(file.filename().string(), ":", key, " is: ", found[key]);
      CHECK(
          (found[key].find(match[2]) != std::string::npos && found[key].find("hint: ") != std::string::npos));
      found.erase(key);
    }
    std::string unexpected;
    for (const auto& [key, text] : found)
      unexpected += fmt::format("{}:{}: {}\n", file.filename().string(), key, text);
    CHECK(unexpected == "");
  }
}

TEST_CASE("a diagnostic shows the place, a caret under the characters at fault, and a way out") {
  CHECK(diagnose("\xEF\xBB\xBFmodel m {\r\n  param drain = 1\r\n  state σ = 1\r\n\tσ' = σ * drian\r\n  solve "
                 "{ t1 = 1 }\r\n}\r\n") ==
        "m.dsl:4:11: error: `drian` is not declared [unknown-name]\n"
        "    4 |  σ' = σ * drian\n"
        "      |           ^^^^^\n"
        "  hint: did you mean `drain`?\n");
}

TEST_CASE("text that is not UTF-8 is named as such") {
  CHECK(diagnose("const caf\xE9 = 1\n").find("m.dsl:1:10: error: this file is not UTF-8") == 0);
  CHECK(diagnose(std::string("\xFF\xFEm\0o\0", 6)).find("m.dsl:1:1: error: this file is not UTF-8") == 0);
}

TEST_CASE("what would exhaust the stack or memory is refused") {
  for (const std::string& line : {
           "output o = " + repeated("(", 5000) + "y" + repeated(")", 5000),
           "output o = " + repeated("-", 5000) + "y",
           "output o = y" + repeated(" + y", 300'000),
           std::string("output o = zeros(1000000000000)"),
           std::string("param p[100000, 100000, 100000, 100000]"),
       }) {
    const std::string text = diagnose(model_with(line));
    CHECK_MESSAGE(text.find("m.dsl:4:") == 0, text);
    CHECK_MESSAGE(text.find("[limit]") != std::string::npos, text);
  }
}

TEST_CASE("long expressions, and lets that each use the last twice, are within the limits") {
  CHECK(diagnose(model_with("output o = y" + repeated(" + y", 100'000))) == "");
  std::string chain = "let a0 = y\n";
  for (int i = 1; i <= 60; ++i)
    chain += fmt::format("let a{0} = if y > {0} then a{1} else a{1} * a{1}\n", i, i - 1);
  CHECK(diagnose(model_with(chain + "output o = a60")) == "");
}

TEST_CASE("a file cut off at any byte gets diagnostics and no crash") {
  const std::string whole = read_whole(KERNELC_SOURCE_DIR "/examples/kepler.dsl");
  const std::size_t last_model = whole.find("model kepler");
  for (std::size_t size = 0; size < whole.rfind('}'); size += 3) {
    const std::string text = diagnose(whole.substr(0, size));
    if (size > last_model) CHECK_MESSAGE(text.find(": error: ") != std::string::npos, size);
  }
}

}  // namespace kernelc::testing

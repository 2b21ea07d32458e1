#include "study/tables/csv_splitter.hpp"

#include <algorithm>
#include <new>
#include <utility>

namespace kernelc::study {
namespace {

constexpr unsigned char lenient = CSV_REPALL_NL | CSV_EMPTY_IS_NULL;
// Or else `"5" nail` would stay open, and swallow the rows below it.
constexpr unsigned char strict = lenient | CSV_STRICT;

}  // namespace

CsvSplitter::CsvSplitter(char separator) : separator_(separator) {
  csv_init(&parser_, strict);
  csv_set_delim(&parser_, separator);
  csv_set_blk_size(&parser_, 4096);
}

CsvSplitter::~CsvSplitter() { csv_free(&parser_); }

CsvSplitter::Outcome CsvSplitter::split(std::string_view line) {
  std::string spaced;
  if (separator_ == blanks) {
    std::ranges::replace_copy(line, std::back_inserter(spaced), '\t', ' ');
    line = spaced;
  }
  has_row_ended_ = false;
  while (line.remove_prefix(feed(line)), !line.empty()) {
    if (csv_error(&parser_) != CSV_EPARSE) throw std::bad_alloc();
    if (parser_.quoted != 0) return Outcome::text_after_quote;
    // A quote within a plain cell, as in `5" nail`, is only a character.
    csv_set_opts(&parser_, lenient);
    line.remove_prefix(feed(line.substr(0, 1)));
    csv_set_opts(&parser_, strict);
  }
  feed("\n");
  if (!has_row_ended_) return Outcome::in_quotes;
  if (count_ == 0) add_cell("", 0);
  cells_.resize(std::exchange(count_, 0));
  return Outcome::row;
}

std::size_t CsvSplitter::feed(std::string_view text) {
  if (text.empty()) return 0;
  const auto on_cell = [](void* cell, std::size_t size, void* self) {
    static_cast<CsvSplitter*>(self)->add_cell(static_cast<const char*>(cell), size);
  };
  const auto on_row = [](int, void* self) { static_cast<CsvSplitter*>(self)->has_row_ended_ = true; };
  return csv_parse(&parser_, &text.front(), text.size(), on_cell, on_row, this);
}

void CsvSplitter::add_cell(const char* text, std::size_t size) {
  if (text == nullptr && separator_ == blanks) return;
  if (count_ == cells_.size()) cells_.emplace_back();
  cells_[count_++].assign(text == nullptr ? "" : text, size);
}

}  // namespace kernelc::study

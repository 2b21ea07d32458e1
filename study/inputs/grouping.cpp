#include "study/inputs/grouping.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "study/inputs/input_names.hpp"
#include "study/tables/labels.hpp"
#include "study/text/characters.hpp"
#include "study/text/literal.hpp"
#include "study/text/numbers.hpp"
#include "study/text/utf32.hpp"
#include "study/text/wording.hpp"
#include "support/nearest_name.hpp"

namespace kernelc::study {
namespace {

using Bytes = std::span<const std::byte>;

/// Adjacent rows of one sample.
struct Stretch {
  std::int64_t sample = 0;
  std::int64_t first = 0;
  std::int64_t rows = 0;
};

std::string text_of_cell(Bytes cell, DType type, bool is_text) {
  if (is_text) return std::string(trim(text_in(cell)));
  Array values(type, {std::ssize(cell) / bytes_of(type, {})});
  std::ranges::copy(cell, values.bytes().begin());
  std::string text;
  for (std::size_t i = 0; i < values.size(); ++i) append_element(text += i > 0 ? " " : "", values, i);
  return text;
}

bool is_column_of_entries(const GivenInput& input) {
  const auto* rows = std::get_if<StoredArray>(&input.values);
  return input.info->has_rows() && rows != nullptr && rows->shape.size() == input.info->shape.size();
}

/// The values of the column of `--by`, in the order that they come.
class SampleNames {
 public:
  explicit SampleNames(std::string heading) : heading_(std::move(heading)) {}

  std::vector<Stretch> find_stretches(const Label& column, const Table& table) {
    if (!column.column.is_text && !column.column.shape.empty())
      throw Error(
          fmt::format("{}: for --by, {} must have one value in each row", table.origin, cite(heading_)));
    has_text_ |= column.column.is_text;
    std::vector<Stretch> stretches;
    std::vector<std::byte> previous;
    column.rows.for_each_row([&](std::int64_t row, Bytes cell) {
      if (row == 0 || !std::ranges::equal(cell, previous)) {
        previous.assign(cell.begin(), cell.end());
        stretches.push_back(
            {sample_named(text_of_cell(cell, column.column.type, column.column.is_text), table, row), row});
      }
      ++stretches.back().rows;
    });
    return stretches;
  }

  [[nodiscard]] std::int64_t count() const { return std::ssize(names_); }
  [[nodiscard]] std::string mention(std::int64_t sample) const {
    return fmt::format("{} {}", printable(heading_), cite(*names_[sample]));
  }

  [[nodiscard]] Label as_label() const {
    LabelCollector collector(heading_, 0, has_text_, false);
    for (const std::string* name : names_) collector.add(*name, {heading_});
    return collector.finish();
  }

 private:
  std::int64_t sample_named(const std::string& name, const Table& table, std::int64_t row) {
    if (name.empty() || name == "." || name == "NA" || name == "nan") {
      throw Error(
          fmt::format("{}, {}: {} is missing, so the row belongs to no sample; fill it in, or delete the row",
                      table.origin, table.place_of(row), cite(heading_)));
    }
    const auto [found, is_new] = samples_.try_emplace(name, count());
    if (is_new) names_.push_back(&found->first);
    return found->second;
  }

  std::string heading_;
  std::unordered_map<std::string, std::int64_t> samples_;
  std::vector<const std::string*> names_;
  bool has_text_ = false;
};

/// Brings the rows of one table into the order of their samples.
class TableGrouping {
 public:
  /// With no `names`, there is one sample.
  TableGrouping(Table& table, std::vector<Stretch> stretches, const SampleNames* names,
                const Description& model)
      : table_(table),
        stretches_(std::move(stretches)),
        names_(names),
        model_(model),
        is_in_order_(std::ranges::is_sorted(stretches_, {}, &Stretch::sample)),
        lengths_(DType::i64, {names != nullptr ? names->count() : 1}) {
    std::ranges::sort(stretches_, {},
                      [](const Stretch& stretch) { return std::pair(stretch.sample, stretch.first); });
    std::ranges::fill(lengths(), 0);
    for (const Stretch& stretch : stretches_) {
      lengths()[stretch.sample] += stretch.rows;
      rows_ += stretch.rows;
    }
  }

  void run() {
    std::set<const InputInfo*> sizes;
    for (GivenInput& input : table_.inputs) {
      auto* rows = std::get_if<StoredArray>(&input.values);
      if (rows == nullptr) continue;
      require_a_cell_in_each_row(*rows, input.info->name);
      if (!is_column_of_entries(input)) {
        *rows = one_for_each_sample(*rows, input.info->name);
      } else if (const InputInfo* length = model_.input_of_size(InputInfo::Kind::length, input.info->shape)) {
        *rows = in_order_of_samples(std::move(*rows));
        sizes.insert(length);
      } else {
        *rows = with_equal_lengths(in_order_of_samples(std::move(*rows)), *input.info);
      }
    }
    for (const InputInfo* length : sizes)
      table_.inputs.push_back({length, StoredArray::copy_of(lengths_), table_.origin});
    for (Label& label : table_.labels) group_label(label, sizes.empty() ? nullptr : *sizes.begin());
  }

 private:
  [[nodiscard]] std::span<std::int64_t> lengths() { return lengths_.elements<std::int64_t>(); }
  [[nodiscard]] std::string mention(std::int64_t sample) const {
    return names_ != nullptr ? names_->mention(sample) : "the one sample";
  }

  void require_a_cell_in_each_row(const StoredArray& column, const std::string& name) const {
    if (column.shape[0] == rows_) return;
    throw Error(fmt::format("{}: {} has {}, but the column of --by has {}", table_.origin, cite(name),
                            count_of(column.shape[0], "row"), with_separators(rows_)));
  }

  /// A column whose samples are mixed is held whole, and any other a block at a time.
  void for_each_stretch(const StoredArray& column,
                        const std::function<void(const Stretch&, Bytes)>& take) const {
    const std::int64_t width = column.row_bytes();
    std::vector<std::byte> block;
    std::int64_t begin = 0;
    std::int64_t end = 0;
    for (const Stretch& stretch : stretches_) {
      if (stretch.first + stretch.rows > end) {
        begin = is_in_order_ ? stretch.first : 0;
        end = is_in_order_
                  ? std::min(rows_, begin + stretch.rows + (1 << 20) / std::max<std::int64_t>(width, 1))
                  : rows_;
        block.resize((end - begin) * width);
        column.read_rows(begin, block);
      }
      take(stretch, Bytes(block).subspan((stretch.first - begin) * width, stretch.rows * width));
    }
  }

  [[nodiscard]] StoredArray in_order_of_samples(StoredArray column) const {
    if (is_in_order_) return column;
    StoredArray sorted{column.type, column.shape};
    for_each_stretch(column, [&](const Stretch&, Bytes rows) { sorted.bytes.append(rows); });
    return sorted;
  }

  /// Where a sample's rows first disagree.
  struct Difference {
    std::int64_t sample;
    std::array<std::int64_t, 2> rows;
    std::array<std::vector<std::byte>, 2> cells;
  };

  /// Gives each sample's first cell, unless another differs from it.
  [[nodiscard]] std::variant<StoredArray, Difference> first_cells(const StoredArray& column) const {
    StoredArray cells{column.type, with_sample_axis(0, without_sample_axis(column.shape))};
    const std::int64_t width = column.row_bytes();
    Difference latest{.sample = -1};
    bool differs = false;
    for_each_stretch(column, [&](const Stretch& stretch, Bytes rows) {
      if (!differs && stretch.sample != latest.sample) {
        latest = {stretch.sample, {stretch.first}, {{{rows.begin(), rows.begin() + width}}}};
        cells.bytes.append(latest.cells[0]);
        ++cells.shape[0];
      }
      for (std::int64_t row = 0; row < stretch.rows && !differs; ++row) {
        const Bytes cell = rows.subspan(row * width, width);
        differs = !std::ranges::equal(cell, latest.cells[0]);
        latest.rows[1] = stretch.first + row;
        if (differs) latest.cells[1].assign(cell.begin(), cell.end());
      }
    });
    if (differs) return latest;
    return cells;
  }

  [[nodiscard]] std::string describe(const Difference& difference, const std::string& name, DType type,
                                     bool is_text) const {
    const auto& [sample, rows, cells] = difference;
    return fmt::format("{}, {}: {} is {} here, but {} in {}, and both rows are of {}", table_.origin,
                       table_.place_of(rows[1]), cite(name), cite(text_of_cell(cells[1], type, is_text)),
                       cite(text_of_cell(cells[0], type, is_text)), table_.place_of(rows[0]),
                       mention(sample));
  }

  void require_every_sample(const std::string& name) {
    const auto absent = std::ranges::find(lengths(), 0);
    if (absent == lengths().end()) return;
    throw Error(fmt::format("{}: it gives {}, but has no row for {}", table_.origin, cite(name),
                            mention(absent - lengths().begin())));
  }

  [[nodiscard]] StoredArray one_for_each_sample(const StoredArray& column, const std::string& name) {
    require_every_sample(name);
    auto cells = first_cells(column);
    if (const auto* difference = std::get_if<Difference>(&cells)) {
      throw Error(
          fmt::format("{}\n  hint: `{}` has one value for each sample; for one in each row, declare it as "
                      "`param {}[n]`{}",
                      describe(*difference, name, column.type, false), name, name,
                      names_ != nullptr ? "" : ". For several samples, name their column with --by"));
    }
    return std::get<StoredArray>(std::move(cells));
  }

  [[nodiscard]] StoredArray with_equal_lengths(StoredArray entries, const InputInfo& input) {
    const auto change = std::ranges::adjacent_find(lengths(), std::not_equal_to());
    if (change != lengths().end()) {
      const std::int64_t sample = change - lengths().begin();
      throw Error(fmt::format(
          "{}: {} has {} and {} has {}, but `{}` is also the size of an `array`, which all samples share",
          table_.origin, mention(sample), count_of(change[0], "row"), mention(sample + 1), change[1],
          model_.sizes[size_named_by(input.shape[0])]));
    }
    entries.shape[0] = lengths().empty() ? 0 : lengths()[0];
    entries.shape = with_sample_axis(std::ssize(lengths()), entries.shape);
    return entries;
  }

  /// One that differs within a sample is copied to each of its entries.
  void group_label(Label& label, const InputInfo* length) {
    const Column& column = label.column;
    require_a_cell_in_each_row(label.rows, column.name);
    auto cells = first_cells(label.rows);
    const auto* difference = std::get_if<Difference>(&cells);
    if (length != nullptr && (difference != nullptr || std::ranges::count(lengths(), 0) > 0)) {
      label.rows = in_order_of_samples(std::move(label.rows));
      label.column.size = length->name;
      return;
    }
    if (difference != nullptr)
      throw Error(describe(*difference, column.name, column.type, column.is_text) +
                  ", so --keep has no one value to copy");
    require_every_sample(column.name);
    label.rows = std::get<StoredArray>(std::move(cells));
  }

  Table& table_;
  std::vector<Stretch> stretches_;
  const SampleNames* names_;
  const Description& model_;
  bool is_in_order_;
  Array lengths_;
  std::int64_t rows_ = 0;
};

bool has_a_row_for_each(const Table& table) {
  return !table.labels.empty() || std::ranges::any_of(table.inputs, [](const GivenInput& input) {
    return std::holds_alternative<StoredArray>(input.values);
  });
}

// A column that was passed over may be the one that tells the samples apart.
void group_as_one_sample(Table& table, const Description& model) {
  const auto entries = std::ranges::find_if(table.inputs, is_column_of_entries);
  if (entries == table.inputs.end() || table.holds_arrays) return;
  for (const std::string& heading : table.findings.ignored) {
    if (heading.empty() || is_result(model, heading)) continue;
    throw Omission(
        fmt::format("{}: `{}` takes the rows of one sample, but the table also has {}; name the "
                    "column that tells the samples apart or, if all rows are one sample, keep or delete it",
                    table.origin, entries->info->name, cite(heading)),
        "--by " + for_shell(printable(heading)));
  }
  // Any number of samples can share these as they are.
  if (table.labels.empty() && std::ranges::all_of(table.inputs, is_column_of_entries)) return;
  const std::int64_t rows = std::get<StoredArray>(entries->values).shape[0];
  TableGrouping(table, rows > 0 ? std::vector{Stretch{.rows = rows}} : std::vector<Stretch>(), nullptr, model)
      .run();
}

}  // namespace

void group_rows(std::vector<Table>& tables, const std::optional<std::string>& by, const Description& model) {
  if (!by) {
    for (Table& table : tables) group_as_one_sample(table, model);
    return;
  }
  SampleNames names(*by);
  std::vector<std::pair<Table*, std::vector<Stretch>>> grouped;
  for (Table& table : tables) {
    const auto column =
        std::ranges::find(table.labels, *by, [](const Label& label) { return label.column.name; });
    if (column != table.labels.end()) {
      grouped.emplace_back(&table, names.find_stretches(*column, table));
      table.labels.erase(column);
    } else if (has_a_row_for_each(table)) {
      throw Error(fmt::format("--by: {} has no column {}; {}", table.origin, cite(*by),
                              suggestion(*by, table.findings.other_headings)));
    }
  }
  if (grouped.empty())
    throw Error(fmt::format("--by: no table has a column {}; give one with --in", cite(*by)));
  for (auto& [table, stretches] : grouped) TableGrouping(*table, std::move(stretches), &names, model).run();
  tables.emplace(tables.begin())->labels.push_back(names.as_label());
}

}  // namespace kernelc::study

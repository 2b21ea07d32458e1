#include "compiler/replay/trace.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "compiler/replay/wording.hpp"

namespace kernelc::replay {
namespace {

struct Column {
  std::string heading;
  Note note;
  std::size_t position;
};

/// In the order of their declarations.
std::vector<Column> columns_of(const lower::SourceMap& map) {
  std::vector<Column> columns;
  std::size_t states = 0;
  std::size_t vars = 0;
  for (const dsl::Variable* variable : map.model != nullptr ? map.model->states_and_vars : map.vars) {
    const bool is_var = std::ranges::count(map.vars, variable) > 0;
    const dsl::Type& type = variable->type;
    const std::vector<const char*> parts =
        type.kind == dsl::Kind::complex ? std::vector{".re", ".im"} : std::vector{""};
    for (std::int64_t i = 0; i < type.size(); ++i) {
      for (const char* part : parts) {
        const std::string name = element_name(variable->name, type.shape, i) + part;
        columns.push_back({type.shape.size() > 1 ? '"' + name + '"' : name, is_var ? Note::vars : Note::state,
                           is_var ? vars++ : states++});
      }
    }
  }
  return columns;
}

struct Cell {
  ir::Type type = ir::Type::none;  ///< for an empty one
  ir::Scalar value;
};

void append(std::string& text, const Cell& cell) {
  const auto out = std::back_inserter(text);
  if (is_real(cell.type) && std::isnan(cell.value.real())) {
    text += "nan";
  } else if (cell.type == ir::Type::f64) {
    fmt::format_to(out, FMT_COMPILE("{}"), cell.value.real());
  } else if (cell.type == ir::Type::f32) {
    fmt::format_to(out, FMT_COMPILE("{}"), static_cast<float>(cell.value.real()));
  } else if (cell.type == ir::Type::i64) {
    fmt::format_to(out, FMT_COMPILE("{}"), cell.value.bits);
  } else if (cell.type == ir::Type::boolean) {
    text += cell.value.bits != 0 ? "true" : "false";
  }
  text += ',';
}

/// A row shows where the sample stands afterwards. That is known only once the next begins, since an accepted
/// step may yet end at a root, or be retraced.
class Tracer : public Stepwise {
 public:
  Tracer(const Sample& sample, bool are_discarded, const TextSink& write)
      : Stepwise(sample, sample.program.exact),
        map_(*sample.program.map),
        columns_(columns_of(map_)),
        are_discarded_(are_discarded),
        write_(write) {
    if (map_.model == nullptr) return;
    const Quoter quoter(sample.program.compilation->sources());
    for (const dsl::Action& action : map_.model->actions) {
      actions_.push_back(
          fmt::format("{} (line {})", action.condition != nullptr ? "when" : "at", quoter.line(action.span)));
    }
    for (const lower::SourceMap::Switch& one : map_.switches)
      switches_.push_back(one.span ? fmt::format("switch (line {})", quoter.line(*one.span)) : "switch");
  }

  void run() {
    start();
    for (std::int64_t iteration = 1; goes_on(); ++iteration) {
      step();
      if (map_.model != nullptr) continue;
      append(text_, {ir::Type::i64, {iteration}});
      end_line();
    }
    finish();
    if (are_discarded_) begin_row({.outcome = "turned stiff"});
    end_row();
    if (!text_.empty()) write_(text_);
  }

 private:
  struct Row {
    Cell step;
    Cell error;
    std::string_view outcome;
  };

  Cell& latest(Note note, std::size_t position = 0) {
    std::vector<Cell>& cells = cells_.at(static_cast<std::size_t>(note));
    if (position >= cells.size()) cells.resize(position + 1);
    return cells[position];
  }

  void see_note(const ir::Node& node) override {
    const auto note = static_cast<Note>(node.immediate);
    const auto position = static_cast<std::size_t>(get(node[0]).bits);
    const Cell cell{function_[node[1]].type, get(node[1])};
    const Cell before = std::exchange(latest(note, position), cell);
    if (note == Note::action) begin_row({.outcome = actions_[cell.value.bits]});
    if (note == Note::switches && before.type != ir::Type::none && before.value.bits != cell.value.bits)
      begin_row({.outcome = switches_[position]});
    if (note == Note::is_accepted) see_verdict(cell.value.bits != 0);
  }

  void see_verdict(bool is_accepted) {
    const bool is_counted = latest(Note::is_counted).value.bits != 0;
    if (!is_counted && latest(Note::is_blocked).value.bits == 0) return;
    Row row{latest(Note::next_time), latest(Note::error),
            is_counted && is_accepted ? "accepted" : "rejected"};
    row.step.value = ir::Scalar::of(row.step.value.real() - latest(Note::time).value.real());
    if (are_discarded_) row.outcome = "discarded";
    begin_row(row);
  }

  void begin_row(const Row& row) {
    end_row();
    row_ = row;
  }

  void end_row() {
    if (!row_) return;
    for (const Cell& cell : {latest(Note::time), row_->step, row_->error}) append(text_, cell);
    fmt::format_to(std::back_inserter(text_), "{},{},", row_->outcome, map_.method);
    end_line();
  }

  void end_line() {
    constexpr std::size_t bytes_at_a_time = 1 << 16;
    for (const Column& column : columns_) append(text_, latest(column.note, column.position));
    text_.back() = '\n';
    if (text_.size() < bytes_at_a_time) return;
    write_(text_);
    text_.clear();
  }

  const lower::SourceMap& map_;
  std::vector<Column> columns_;
  bool are_discarded_;
  const TextSink& write_;
  std::vector<std::string> actions_;
  std::vector<std::string> switches_;
  std::array<std::vector<Cell>, lower::note_count> cells_;
  std::optional<Row> row_;
  std::string text_;
};

}  // namespace

void write_trace_header(const Program& program, const TextSink& write) {
  const lower::SourceMap& map = *program.map;
  if (map.model == nullptr && program.exact.function.control(program.exact.steps).body.nodes.empty()) {
    throw Error(
        fmt::format("the kernel `{}` has no steps to trace; those of a kernel are the iterations of its "
                    "first `while` that is outside any block",
                    program.description.name));
  }
  const std::vector<Column> columns = columns_of(map);
  std::vector<std::string> headings = {"t", "step", "error", "outcome", "method"};
  if (map.model == nullptr) headings = {"iteration"};
  for (std::string& heading : headings) {
    if (std::ranges::count(columns, heading, &Column::heading) > 0) heading.insert(0, "solve.");
  }
  for (const Column& column : columns) headings.push_back(column.heading);
  write(fmt::format("{}\n", fmt::join(headings, ",")));
}

void write_trace_rows(const Sample& sample, bool are_discarded, const TextSink& write) {
  Tracer(sample, are_discarded, write).run();
}

}  // namespace kernelc::replay

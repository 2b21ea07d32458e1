#include "cli/files/csv_writer.hpp"

#include <vector>

#include "cli/sample_axis.hpp"
#include "cli/text/element_name.hpp"
#include "cli/text/numbers.hpp"
#include "module/status.hpp"

namespace kernelc::cli {
namespace {

struct Column {
  const Array* array;
  std::int64_t position;  ///< within one sample
  std::int64_t stride;
  Part part;
};

void append_cell(std::string& line, const Column& column, std::int64_t sample) {
  const Array& array = *column.array;
  const std::size_t index = sample * column.stride + column.position;
  if (array.type() == DType::u8) {
    line += status_names.at(array.elements<std::uint8_t>()[index]);
  } else {
    append_element(line, array, index, column.part);
  }
}

}  // namespace

void write_csv(AtomicFile& file, std::span<const NamedArray> arrays) {
  std::string line;
  const auto end_line = [&] {
    line.back() = '\n';
    file.write(line);
    line.clear();
  };

  std::vector<Column> columns;
  for (const auto& [name, values] : arrays) {
    const Shape shape = without_sample_axis(values.shape());
    const std::int64_t elements = element_count(shape);
    const char* const quote = shape.size() > 1 ? "\"" : "";  // `m[0,1]` holds a comma
    for (std::int64_t position = 0; position < elements; ++position) {
      for (const Part part : column_parts(values.type())) {
        columns.push_back({&values, position, elements, part});
        line += quote + element_name(name, shape, position, part) + quote + ',';
      }
    }
  }
  if (columns.empty()) return;
  end_line();

  const std::int64_t samples = arrays.front().values.shape().front();
  for (std::int64_t sample = 0; sample < samples; ++sample) {
    for (const Column& column : columns) {
      append_cell(line, column, sample);
      line += ',';
    }
    end_line();
  }
}

}  // namespace kernelc::cli

#include "study/results/result_file.hpp"

#include "study/files/csv_writer.hpp"
#include "study/files/npz_writer.hpp"
#include "support/free_memory.hpp"

namespace kernelc::study {

ResultFile::ResultFile(const Destination& destination, std::span<const Column> columns, std::int64_t samples)
    : file_(destination.path), is_csv_(destination.format == Destination::Format::csv) {
  if (is_csv_) {
    write_csv_header(file_, columns);
    return;
  }
  double bytes = 0;
  for (const Column& column : columns)
    bytes += bytes_needed(column.type, with_sample_axis(samples, column.shape));
  require_memory(bytes, "a .npz file of all the results", "`--out DIR/` writes results as they come");
  for (const Column& column : columns)
    whole_.push_back({column.name, Array(column.type, with_sample_axis(samples, column.shape))});
}

void ResultFile::take(const Batch& batch) {
  if (is_csv_) return write_csv_rows(file_, batch);
  for (std::size_t i = 0; i < whole_.size(); ++i) {
    Array& values = whole_[i].values;
    const std::int64_t start = batch.first * bytes_of(values.type(), without_sample_axis(values.shape()));
    std::ranges::copy(batch.bytes(i), values.bytes().begin() + start);
  }
}

void ResultFile::commit() {
  if (!is_csv_) write_npz(file_, whole_);
  file_.commit();
}

}  // namespace kernelc::study

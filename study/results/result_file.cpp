#include "study/results/result_file.hpp"

#include "study/files/npy_header.hpp"
#include "study/files/npz_writer.hpp"

namespace kernelc::study {

ResultFile::ResultFile(const Destination& destination, std::span<const Column> columns, const Array* times)
    : file_(destination.path), columns_(columns), times_(times) {
  if (destination.format == Destination::Format::csv) csv_.emplace(file_, columns, times);
}

void ResultFile::take(const Batch& batch) {
  if (csv_) csv_->take(batch);
}

void ResultFile::commit(const HeldResults* results) {
  if (!csv_) {
    std::vector<NpzMember> members;
    for (const View& values : results->views()) {
      const Column& column = columns_[members.size()];
      const std::int64_t rows = values.shape[0];
      members.push_back(
          {column.name, npy_header(column, rows), std::span(values.data, rows * column.row_bytes())});
    }
    if (times_ != nullptr)
      members.push_back({"t", npy_header(times_->type(), times_->shape()), times_->bytes()});
    write_npz(file_, members);
  }
  file_.commit();
}

}  // namespace kernelc::study

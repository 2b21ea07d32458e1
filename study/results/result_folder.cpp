#include "study/results/result_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <fstream>

#include "study/files/npy_header.hpp"
#include "study/files/unfinished.hpp"
#include "study/results/folder_names.hpp"
#include "study/results/padding.hpp"
#include "support/whole_numbers.hpp"

namespace kernelc::study {
namespace {

namespace fs = std::filesystem;

constexpr int folder_format = 1;

bool make_folder(const fs::path& path) {
  std::error_code error;
  const bool is_new = !fs::exists(path, error);
  fs::create_directories(path, error);
  if (error) throw Error(fmt::format("cannot make the folder {}: {}", path.string(), error.message()));
  return is_new;
}

RunRecord read_record(const fs::path& file) {
  RunRecord record = RunRecord::parse(std::ifstream(file), nullptr, false);
  if (record.is_object() && record["format"].is_number() && record["format"] > folder_format)
    throw Error(fmt::format("{} is in a newer format; upgrade kernelc", file.string()));
  if (!record.is_object() || !record["done"].is_object() || !record["device"].is_string() ||
      !record["isa"].is_string() || !has_only_whole_numbers(record["done"]))
    throw Error(fmt::format("{} is damaged, or is not kernelc's", file.string()));
  return record;
}

std::span<const std::byte> as_bytes(const std::string& text) { return std::as_bytes(std::span(text)); }

}  // namespace

ResultFolder::ResultFolder(fs::path path, bool resumes)
    : path_(std::move(path)), was_made_(make_folder(path_)), folder_(path_, O_RDONLY | O_DIRECTORY) {
  if (!folder_.try_lock()) throw Error(fmt::format("another run is writing to {}", path_.string()));
  const bool is_unfinished = fs::exists(path_ / unfinished_record);
  is_finished_ = !is_unfinished && fs::exists(path_ / finished_record);
  if (!is_unfinished && !is_finished_) return;
  if (!resumes) {
    throw Error(fmt::format("{} holds {} run\n  hint: {}, or remove the folder to start again",
                            path_.string(), is_finished_ ? "a finished" : "an unfinished",
                            is_finished_ ? "choose another" : "add --resume to finish it"));
  }
  record_ = read_record(path_ / (is_finished_ ? finished_record : unfinished_record));
}

ResultFolder::~ResultFolder() {
  say_on_signal(nullptr);
  std::error_code is_not_empty;
  if (was_made_) fs::remove(path_, is_not_empty);
}

fs::path ResultFolder::partial(const std::string& name) const { return path_ / partial_array(name); }
fs::path ResultFolder::whole(const std::string& name) const { return path_ / whole_array(name); }

std::int64_t ResultFolder::open(const RunRecord& run, std::span<const Column> columns, const Array* times,
                                const TakeBatch& take) {
  times_ = times;
  if (!record_) start(run, columns);
  try {
    if (const std::optional<std::string> change = difference(*record_, run)) refuse_to_resume(*change);
    const RunRecord& done = record_->at("done");
    rows_ = done.at("samples");
    effort_ = {.steps = done.at("steps"),
               .stiff_samples = done.at("stiff_samples"),
               .turned_stiff = done.value("turned_stiff", std::int64_t{0})};
    if (rows_ < 0 || rows_ > run["samples"] || (is_finished_ && rows_ != run["samples"]))
      refuse_to_resume("its record is damaged");
    for (const Column& column : columns) open_file(column, rows_ == 0 && !is_finished_);
    read_back(columns, take);
  } catch (const RunRecord::exception&) {
    refuse_to_resume("its record is damaged");
  }
  if (!is_finished_) say_on_signal("the same command with --resume finishes the run");
  return rows_;
}

void ResultFolder::start(const RunRecord& run, std::span<const Column> columns) {
  const auto require_new = [this](const std::string& name) {
    if (fs::exists(whole(name)))
      throw Error(fmt::format("{} exists already; choose another folder", whole(name).string()));
  };
  for (const Column& column : columns) require_new(column.name);
  if (times_ != nullptr) require_new("t");
  record_ = run;
  (*record_)["format"] = folder_format;
  save_progress();
}

void ResultFolder::open_file(const Column& column, bool is_empty) {
  // A run that was ended as it finished has renamed some.
  const bool is_renamed =
      is_finished_ || (!is_empty && !fs::exists(partial(column.name)) && fs::exists(whole(column.name)));
  const int flags = is_finished_ ? O_RDONLY : O_RDWR | (is_empty ? O_CREAT | O_TRUNC : 0);
  File& file =
      files_.emplace_back(File{column, npy_header(column, (*record_)["samples"]),
                               PlacedFile(is_renamed ? whole(column.name) : partial(column.name), flags)});
  if (is_finished_) {
    std::string header(file.header.size(), '\0');
    file.data.read(0, std::as_writable_bytes(std::span(header)));
    if (header != file.header ||
        fs::file_size(whole(file.column.name)) != header.size() + rows_ * file.column.row_bytes())
      refuse_to_resume(fmt::format("the file of `{}` has been changed", file.column.name));
    return;
  }
  if (!file.data.try_lock())
    throw Error(fmt::format("this file system takes {} for another result's file, whose name differs in case",
                            partial(column.name).string()));
  file.data.write(0, as_bytes(file.header));
}

void ResultFolder::read_back(std::span<const Column> columns, const TakeBatch& take) {
  std::int64_t row_bytes = 0;
  for (const File& file : files_) row_bytes += file.column.row_bytes();
  const std::int64_t step = std::min(rows_, 1 + (4 << 20) / row_bytes);
  BatchMemory memory(columns, step);
  std::vector<std::byte> bytes;
  for (std::int64_t first = 0; first < rows_; first += step) {
    const std::int64_t rows = std::min(step, rows_ - first);
    for (std::size_t i = 0; i < files_.size(); ++i) {
      File& file = files_[i];
      bytes.resize(rows * file.column.row_bytes());
      file.data.read(std::ssize(file.header) + first * file.column.row_bytes(), bytes);
      file.checksum.add(bytes);
      copy_without_padding(file.column, first, bytes, memory.arrays[i]);
      const auto is_no_status = [](std::byte code) {
        return static_cast<std::size_t>(code) >= status_names.size();
      };
      if (columns[i].name == "status" && std::ranges::any_of(bytes, is_no_status))
        refuse_to_resume("the file of `status` is damaged");
    }
    take(memory.batch(first, rows, first == 0 ? effort_ : Effort{}));
  }
  for (const File& file : files_) {
    if (rows_ > 0 && (*record_)["done"].at("checksums").at(file.column.name) != file.checksum.text())
      refuse_to_resume(fmt::format("the file of `{}` is damaged", file.column.name));
  }
}

std::int64_t ResultFolder::room_lacking() const {
  double needed = 0;
  for (const File& file : files_)
    needed += static_cast<double>(file.column.row_bytes()) *
              static_cast<double>((*record_)["samples"].get<std::int64_t>() - rows_);
  std::error_code unknown;
  return static_cast<std::int64_t>(
      std::clamp(needed - static_cast<double>(fs::space(path_, unknown).available), 0.0, 0x1p62));
}

void ResultFolder::take(const Batch& batch) {
  if (batch.rows == 0) return;
  try {
    for (std::size_t i = 0; i < files_.size(); ++i) {
      File& file = files_[i];
      for_each_padded(batch, i, file.column, [&](std::int64_t first, std::span<const std::byte> rows) {
        file.data.write(std::ssize(file.header) + first * file.column.row_bytes(), rows);
        file.checksum.add(rows);
      });
    }
    rows_ += batch.rows;
    effort_.add(batch.effort);
    if (Clock::now() >= next_save_) save_progress();
  } catch (const Error& error) {
    throw Error(fmt::format(
        "{}\n  hint: once that is mended, the same command with --resume finishes the run", error.what()));
  }
}

// Waiting for the disk takes at most about a fifth of the time.
void ResultFolder::save_progress() {
  const Clock::time_point began = Clock::now();
  RunRecord done = {{"samples", rows_},
                    {"steps", effort_.steps},
                    {"stiff_samples", effort_.stiff_samples},
                    {"turned_stiff", effort_.turned_stiff}};
  for (File& file : files_) {
    file.data.sync();
    done["checksums"][file.column.name] = file.checksum.text();
  }
  (*record_)["done"] = done;
  write_record();
  next_save_ =
      Clock::now() + std::clamp<Clock::duration>(4 * (Clock::now() - began), std::chrono::milliseconds(100),
                                                 std::chrono::seconds(30));
}

void ResultFolder::write_record() {
  const fs::path next = path_ / next_record;
  PlacedFile file(next, O_WRONLY | O_CREAT | O_TRUNC);
  file.write(0, as_bytes(to_text(*record_)));
  file.sync();
  fs::rename(next, path_ / unfinished_record);
  folder_.sync();
}

void ResultFolder::write_times() {
  const std::string header = npy_header(times_->type(), times_->shape());
  PlacedFile file(partial("t"), O_WRONLY | O_CREAT | O_TRUNC);
  file.write(0, as_bytes(header));
  file.write(std::ssize(header), times_->bytes());
  file.sync();
  fs::rename(partial("t"), whole("t"));
}

void ResultFolder::finish() {
  if (is_finished_ && times_ != nullptr && !fs::exists(whole("t"))) write_times();
  if (is_finished_) return;
  for (File& file : files_) file.data.resize(std::ssize(file.header) + rows_ * file.column.row_bytes());
  save_progress();
  if (times_ != nullptr) write_times();
  for (const File& file : files_) {
    if (fs::exists(partial(file.column.name))) fs::rename(partial(file.column.name), whole(file.column.name));
  }
  folder_.sync();
  fs::rename(path_ / unfinished_record, path_ / finished_record);
  folder_.sync();
  is_finished_ = true;
  say_on_signal(nullptr);
}

void ResultFolder::refuse_to_resume(std::string_view cause) const {
  throw Error(
      fmt::format("cannot resume {}: {}\n  hint: its {} says what ran; to start again, choose another folder",
                  path_.string(), cause, is_finished_ ? finished_record : unfinished_record));
}

}  // namespace kernelc::study

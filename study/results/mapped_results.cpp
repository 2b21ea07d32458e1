#include "study/results/mapped_results.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "study/files/npy_header.hpp"
#include "study/results/folder_names.hpp"
#include "support/error.hpp"

namespace kernelc::study {
namespace {

std::byte* map_file(const std::filesystem::path& path, std::size_t size) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  void* start = file < 0 ? MAP_FAILED : mmap(nullptr, size, PROT_READ, MAP_SHARED, file, 0);
  const int cause = errno;
  if (file >= 0) close(file);
  if (start == MAP_FAILED)
    throw Error(fmt::format("cannot read {}: {}", path.string(), std::strerror(cause)));
  return static_cast<std::byte*>(start);
}

}  // namespace

MappedResults::MappedResults(const std::filesystem::path& folder, std::span<const Column> columns,
                             std::int64_t samples) {
  for (const Column& column : columns) {
    const std::size_t header = npy_header(column, samples).size();
    const std::size_t size = header + samples * column.row_bytes();
    files_.emplace_back(map_file(folder / whole_array(column.name), size), Unmap{size});
    views_.emplace_back(files_.back().get() + header, as_element(column.type),
                        with_sample_axis(samples, column.shape));
  }
}

void MappedResults::Unmap::operator()(std::byte* start) const { munmap(start, size); }

void MappedResults::release_memory() const {
  for (const auto& file : files_) madvise(file.get(), file.get_deleter().size, MADV_DONTNEED);
}

}  // namespace kernelc::study

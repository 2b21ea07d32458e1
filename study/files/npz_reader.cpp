#include "study/files/npz_reader.hpp"

#include <fmt/format.h>
#include <zip.h>

#include "study/files/input_file.hpp"
#include "study/text/wording.hpp"
#include "support/error.hpp"

namespace kernelc::study {
namespace {

zip_t* open_archive(const std::filesystem::path& path) {
  int code = 0;
  if (zip_t* archive = zip_open(path.c_str(), ZIP_RDONLY, &code)) return archive;

  // The system explains a missing or forbidden file better than libzip does.
  std::byte first{};
  if (InputFile(path).read({&first, 1}) == 0)
    throw Error(fmt::format("{}: the file is empty", path.string()));
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  const std::string cause = zip_error_strerror(&error);
  zip_error_fini(&error);
  throw Error(fmt::format("{}: the file is cut short, damaged or not a .npz ({})", path.string(), cause));
}

}  // namespace

NpzReader::NpzReader(std::filesystem::path path)
    : path_(std::move(path)), archive_(open_archive(path_), zip_discard) {
  const zip_int64_t members = zip_get_num_entries(archive_.get(), 0);
  for (zip_int64_t member = 0; member < members; ++member) {
    const char* stored = zip_get_name(archive_.get(), member, 0);
    if (stored == nullptr) throw Error(fmt::format("{}: {}", path_.string(), zip_strerror(archive_.get())));
    std::string_view name = stored;
    if (name.ends_with(".npy")) name.remove_suffix(4);
    names_.emplace_back(name);
  }
}

NpyReader NpzReader::open(std::size_t member) const {
  const std::string origin = fmt::format("{}: array {}", path_.string(), cite(names_[member]));
  zip_file_t* const opened = zip_fopen_index(archive_.get(), member, 0);
  if (opened == nullptr)
    throw Error(fmt::format("{} cannot be read ({})", origin, zip_strerror(archive_.get())));

  const auto source = [origin,
                       file = std::shared_ptr<zip_file_t>(opened, zip_fclose)](std::span<std::byte> buffer) {
    std::size_t filled = 0;
    while (filled < buffer.size()) {
      const zip_int64_t count = zip_fread(file.get(), buffer.data() + filled, buffer.size() - filled);
      if (count < 0) throw Error(fmt::format("{} is damaged ({})", origin, zip_file_strerror(file.get())));
      if (count == 0) break;
      filled += count;
    }
    return filled;
  };
  return {source, origin};
}

}  // namespace kernelc::study
